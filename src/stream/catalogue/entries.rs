//! The catalogue: each published stream's shape, change points, citation and download.

use std::io;
use std::path::Path;

use smile_learn::internal::did_you_mean;

use crate::checksum;
use crate::stream::error::SourceError;
use crate::stream::{DataError, SUITE, Scale};
use crate::words::quote;

#[derive(Debug, PartialEq)]
pub(crate) struct Entry {
    pub name: &'static str,
    pub rows: usize,
    pub features: usize,
    pub classes: usize,
    /// The known change points. There are none where the drift is continuous or unknown.
    pub change_points: &'static [usize],
    /// The default scaling, which is the one that published results used.
    pub scale: Scale,
    pub citation: &'static str,
    /// Where a person can get the stream.
    pub home: &'static str,
    pub download: Option<Download>,
}

/// The file that a catalogue stream is pinned to by its checksum.
#[derive(Debug, PartialEq)]
pub(crate) struct Download {
    pub url: &'static str,
    /// The file's extension in the cache and on a mirror. A download is decompressed unless this
    /// ends in `gz`, and `bytes` and `checksum` describe the file that is kept.
    pub extension: &'static str,
    pub bytes: Option<u64>,
    pub checksum: Checksum,
}

/// A file's checksum, of the kind that its publisher gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Checksum {
    Sha256(&'static str),
    Md5(&'static str),
}

impl Checksum {
    pub(crate) fn expected(self) -> &'static str {
        let (Self::Sha256(digits) | Self::Md5(digits)) = self;
        digits
    }

    /// Computes the same kind of checksum for the file at `path`.
    pub(super) fn of_file(self, path: &Path) -> io::Result<String> {
        match self {
            Self::Sha256(_) => checksum::of_file(path),
            Self::Md5(_) => checksum::of_file_by::<md5::Md5>(path),
        }
    }
}

impl Entry {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        CATALOGUE.iter().find(|entry| entry.name == name)
    }

    /// Like [`Entry::named`], but an unknown name is an error that suggests the right one.
    pub(crate) fn find(name: &str) -> Result<&'static Self, DataError> {
        Self::named(name).ok_or_else(|| {
            if SUITE.contains(&name) {
                let message = "this stream is generated and needs no file; use it by its name";
                return SourceError::new(message).in_source(name);
            }
            let hint = did_you_mean(name, CATALOGUE.iter().map(|entry| entry.name).chain(SUITE));
            SourceError::new(format!("no such stream is in the catalogue; {hint}"))
                .in_source(quote(name))
        })
    }

    pub(super) fn pinned_to(sha256: &str) -> Option<&'static Self> {
        CATALOGUE.iter().find(|entry| entry.sha256() == Some(sha256))
    }

    pub(crate) fn sha256(&self) -> Option<&'static str> {
        let Checksum::Sha256(digits) = self.download.as_ref()?.checksum else { return None };
        Some(digits)
    }

    pub(crate) fn is_pinned_file(&self, path: &Path) -> bool {
        self.download.as_ref().is_some_and(|Download { checksum, .. }| {
            checksum.of_file(path).is_ok_and(|found| found == checksum.expected())
        })
    }
}

const INSECTS: Entry = Entry {
    name: "",
    rows: 0,
    features: 33,
    classes: 6,
    change_points: &[],
    scale: Scale::MinMax,
    citation: "Souza, dos Reis, Maletzke and Batista 2020, doi:10.1007/s10618-020-00698-5",
    home: "https://sites.google.com/view/uspdsrepository",
    download: None,
};

macro_rules! on_drive {
    ($id:literal, $bytes:literal, $sha256:literal) => {
        Some(Download {
            // At drive.google.com, a large file gets a page about virus scans.
            url: concat!(
                "https://drive.usercontent.google.com/download?id=",
                $id,
                "&export=download&confirm=t"
            ),
            extension: "csv",
            bytes: Some($bytes),
            checksum: Checksum::Sha256($sha256),
        })
    };
}

/// The entry for a stream that needs no scaling and has no known change points.
const fn unscaled(
    name: &'static str,
    [rows, features, classes]: [usize; 3],
    citation: &'static str,
    download: Download,
) -> Entry {
    let home = download.url;
    let download = Some(download);
    let change_points = &[];
    let scale = Scale::None;
    Entry { name, rows, features, classes, change_points, scale, citation, home, download }
}

pub(crate) static CATALOGUE: [Entry; 12] = [
    Entry {
        name: "insects-abrupt",
        rows: 52_848,
        change_points: &[14_352, 19_500, 33_240, 38_682, 39_510],
        download: on_drive!(
            "1WQoIuuVgiuXfzv4kvao6XuLQG37V923O",
            14_151_769,
            "f368a6f4b7f28ce2e9aa0a9e542e1f6924999cae3e8607f0637549798cb7b94a"
        ),
        ..INSECTS
    },
    Entry {
        name: "insects-gradual",
        rows: 24_150,
        change_points: &[14_028],
        download: on_drive!(
            "1fepYkDxwMbuoRUaG_fsymSzkuapS4vJp",
            6_474_831,
            "69128fe3743645e6ac04727603d22a71e6a5d4611b2b4c6b342959d642f48c0b"
        ),
        ..INSECTS
    },
    Entry {
        name: "insects-incremental",
        rows: 57_018,
        download: on_drive!(
            "1tKQ2KL4m-ACHCVKUDLFPrM4cyhioiOpu",
            15_258_997,
            "0f2a87e7f1bf9a2ede162deff83dec21fa39a3bdd1d3311c93301fea5c088a34"
        ),
        ..INSECTS
    },
    Entry {
        name: "insects-incremental-abrupt",
        rows: 79_986,
        change_points: &[26_568, 53_364],
        download: on_drive!(
            "1-J5WIBN8_F_tomdcrOaiLCxk9nzxtFsf",
            21_421_452,
            "c1cd19d429844349009311fa372ee700d5bf0e21545fb61d0d3fba724123188b"
        ),
        ..INSECTS
    },
    Entry {
        name: "insects-incremental-reoccurring",
        rows: 79_986,
        change_points: &[26_568, 53_364],
        download: on_drive!(
            "1mSKTSsxzYMjdV005AJqrcMGajuu7dUfW",
            21_433_047,
            "f267c0fb1f4e1d68967e2a694305146425181c19a7d3c282b67b252b98407c7a"
        ),
        ..INSECTS
    },
    Entry { name: "insects-out-of-control", rows: 905_145, classes: 24, ..INSECTS },
    unscaled(
        "electricity",
        [45_312, 8, 2],
        "Harries 1999, SPLICE-2 comparative evaluation: electricity pricing",
        Download {
            url: "https://maxhalford.github.io/files/datasets/electricity.zip",
            extension: "csv",
            bytes: Some(3_091_689),
            checksum: Checksum::Sha256(
                "c10a416790ef8ab96089e5adfd2febb7c9cec72bd80dfecb2342f2283b86b88a",
            ),
        },
    ),
    unscaled(
        "noaa",
        [18_159, 8, 2],
        "Elwell and Polikar 2011",
        Download {
            url: "https://raw.githubusercontent.com/scikit-multiflow/streaming-datasets/\
                  f1eb9f068c3450233721c3beac6fb0e880e9e7d7/weather.csv",
            extension: "csv",
            bytes: Some(772_138),
            checksum: Checksum::Sha256(
                "3c38f05bdc5c4cb115f122414c66976e3662c875d96d7199d9e47fc46aff150e",
            ),
        },
    ),
    unscaled(
        "airlines",
        [539_383, 7, 2],
        "Ikonomovska 2009, the airline data set",
        Download {
            url: "https://openml.org/data/v1/download/66526/airlines.arff",
            extension: "arff",
            bytes: None,
            checksum: Checksum::Sha256(
                "c7683a90b40c2cabb1ddc950413da8efa231c058327b8c95511c40af13516c14",
            ),
        },
    ),
    unscaled(
        "covertype",
        [581_012, 54, 7],
        "Blackard and Dean, in the UCI repository",
        Download {
            url: "https://ndownloader.figshare.com/files/5976039",
            extension: "csv.gz",
            bytes: None,
            checksum: Checksum::Sha256(
                "614360d0257557dd1792834a85a1cdebfadc3c4f30b011d56afee7ffb5b15771",
            ),
        },
    ),
    unscaled(
        "kdd99",
        [494_021, 41, 23],
        "the KDD Cup 1999, whose 10% file this is",
        Download {
            url: "https://ndownloader.figshare.com/files/5976042",
            extension: "csv.gz",
            bytes: None,
            checksum: Checksum::Sha256(
                "8045aca0d84e70e622d1148d7df782496f6333bf6eb979a1b0837c42a9fd9561",
            ),
        },
    ),
    unscaled(
        "poker",
        [829_201, 10, 10],
        "Cattral, Oppacher and Deugo 2002; this is the version known as poker-lsn",
        Download {
            url: "https://openml.org/data/v1/download/2423/pokerhand.arff",
            extension: "arff",
            bytes: None,
            checksum: Checksum::Md5("21773aa4931b1815ee7eaa7aaf4c7ac1"),
        },
    ),
];

//! `smile data`: the catalogue of published streams, and the synthetic suite.

use std::path::{Path, PathBuf};

use super::columns::aligned;
use super::context::FLAGS;
use super::progress::Progress;
use super::read_options::DownloadOptions;
use super::{CommandResult, Context, Status, print};
use crate::planner;
use crate::stream::{CATALOGUE, DataCache, Entry, Generator, SUITE, SUITE_CITATION, Scale};

const EXAMPLES: &str = "\
Examples:
  smile data list
  smile data fetch insects-gradual electricity
  smile data import insects-abrupt INSECTS-abrupt_balanced_norm.arff";

/// List, download or import the published streams
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show each stream's shape and credit, and whether it is on this machine
    List {
        /// Print a line of JSON for each stream, with its addresses, checksum and credit
        #[arg(long)]
        json: bool,
    },
    /// Download streams into the user's cache
    Fetch {
        /// The streams, by their names in `smile data list`
        #[arg(required_unless_present = "all", value_name = "NAME")]
        names: Vec<String>,

        /// Fetch every stream that has an address
        #[arg(long, conflicts_with = "names")]
        all: bool,

        /// Download even if there is a copy, and replace the one in the cache
        #[arg(long)]
        force: bool,

        #[command(flatten)]
        download: DownloadOptions,
    },
    /// Copy a stream that you already have into the cache, after checking its shape
    Import {
        /// The stream's name in `smile data list`
        name: String,

        /// Your copy of the stream
        file: PathBuf,
    },
}

pub(super) fn run(args: &Args, context: &Context) -> CommandResult {
    let local = DataCache::new(context.data_dir.clone(), None, true, FLAGS);
    let suite = || SUITE.into_iter().map(Generator::parse).collect::<Result<Vec<_>, _>>();
    match &args.action {
        Action::List { json: false } => print::out(listing(&suite()?, &local))?,
        Action::List { json: true } => {
            for entry in CATALOGUE.iter() {
                print::out(as_json(entry, &local))?;
            }
            for stream in &suite()? {
                print::out(generated_as_json(stream, &local))?;
            }
        }
        Action::Fetch { names, all, force, download } => {
            let (generated, names): (Vec<&str>, Vec<&str>) =
                names.iter().map(String::as_str).partition(|name| SUITE.contains(name));
            let mut entries = names.into_iter().map(Entry::find).collect::<Result<Vec<_>, _>>()?;
            for name in generated {
                print::out(format!("{name} is generated, and needs no download"))?;
            }
            if *all {
                entries.extend(CATALOGUE.iter().filter(|entry| entry.has_address()));
            }
            return fetch_all(&entries, &download.options(context).cache(), *force);
        }
        Action::Import { name, file } => {
            let imported = local.import(Entry::find(name)?, file)?;
            let verdict = match imported.is_pinned {
                true => "it is the pinned file",
                false => "it has the right shape, but is not a pinned file",
            };
            print::out(format!("imported {name} as {}: {verdict}", imported.path.display()))?;
            warn_if_hidden(&local, name, &imported.path);
        }
    }
    Ok(Status::Done)
}

fn listing(suite: &[Generator], cache: &DataCache) -> String {
    let row = |name: &str, shape: [usize; 3], points: &[usize], absent: &str| {
        let [rows, features, classes] = shape.map(|count| count.to_string());
        let points: Vec<String> = points.iter().map(usize::to_string).collect();
        let file = cache.find(name).map_or(absent.to_owned(), |path| path.display().to_string());
        [name.to_owned(), rows, features, classes, points.join(" "), file]
    };
    let published = CATALOGUE.iter().map(|entry| {
        let absent = if entry.has_address() { "to fetch" } else { "to import" };
        row(&entry.name, [entry.rows, entry.features, entry.classes], &entry.change_points, absent)
    });
    let generated = suite.iter().map(|stream| {
        let outline = stream.outline();
        let shape = [outline.rows, outline.features, outline.classes];
        row(stream.name(), shape, &outline.change_points, "generated")
    });
    let headings = ["name", ">rows", ">features", ">classes", "change points", "file"];
    let mut text = aligned(&headings, published.chain(generated)) + "\n";
    for family in CATALOGUE.chunk_by(|one, next| one.citation == next.citation) {
        let names = match family {
            [first, .., last] => format!("{} to {}", first.name, last.name),
            _ => family[0].name.clone(),
        };
        text += &format!("\n{}", family[0].credit(&names));
    }
    text += &format!("\nFor the generated streams, cite {SUITE_CITATION}");
    text + &format!("\nThe cache is {}", cache.folder().display())
}

fn as_json(entry: &Entry, cache: &DataCache) -> serde_json::Value {
    let first_file = entry.files.first();
    serde_json::json!({
        "name": entry.name,
        "rows": entry.rows,
        "features": entry.features,
        "classes": entry.classes,
        "change_points": entry.change_points,
        "scale": entry.scale,
        "citation": entry.citation,
        "terms": entry.terms,
        "addresses": Vec::from_iter(entry.addresses()),
        "url": entry.addresses().flat_map(|address| &address.urls).next(),
        "sha256": first_file.and_then(|file| file.sha256()),
        "checksum": first_file.map(|file| file.checksum.expected()),
        "file": cache.find(&entry.name).map(|path| path.display().to_string()),
        "generator": null,
    })
}

fn generated_as_json(stream: &Generator, cache: &DataCache) -> serde_json::Value {
    let outline = stream.outline();
    serde_json::json!({
        "name": stream.name(),
        "rows": outline.rows,
        "features": outline.features,
        "classes": outline.classes,
        "change_points": outline.change_points,
        "scale": Scale::None,
        "citation": SUITE_CITATION,
        "terms": null,
        "addresses": [],
        "url": null,
        "sha256": null,
        "checksum": null,
        "file": cache.find(stream.name()).map(|path| path.display().to_string()),
        "generator": stream.brief(),
    })
}

/// Downloads the streams. One that fails does not stop the others.
fn fetch_all(entries: &[&Entry], cache: &DataCache, force: bool) -> CommandResult {
    let mut status = Status::Done;
    for entry in entries {
        let copy = cache.find(&entry.name).filter(|_| !force);
        match copy.map_or_else(|| planner::download(cache, entry, &mut Progress::default()), Ok) {
            Ok(path) => {
                print::out(format!("{} is at {}", entry.name, path.display()))?;
                if entry.has_address() && entry.pinned_file(&path).is_none() {
                    print::warning("that is not the pinned file; --force downloads it");
                }
                warn_if_hidden(cache, &entry.name, &path);
            }
            Err(error) => {
                print::error(error);
                status = Status::BadInput;
            }
        }
    }
    Ok(status)
}

/// Warns if the name leads to another file than the one at `path`.
fn warn_if_hidden(cache: &DataCache, name: &str, path: &Path) {
    if let Some(first) = cache.find(name).filter(|first| first != path) {
        print::warning(format!("runs will use {}, which is found first", first.display()));
    }
}

use super::*;
use crate::setting::Positive;

const FEATURES: &str = "0.5 6\n1.5 8\n2.5 6\n3.5 4\n";

fn load_both(features: &str, labels: &str, limit: Option<u64>) -> Result<Dataset, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, labels).unwrap();
    load_with(features, |request| {
        request.options.reading.labels = Some(file.path().to_owned());
        request.options.limit = limit.map(Positive);
    })
}

#[test]
fn labels_in_a_second_file_are_joined_row_by_row() {
    for labels in [
        "wood ant\nhoney bee\nwood ant\nwood ant\n",
        "species\r\nwood ant\r\n\"honey bee\"\r\nwood ant\r\nwood ant\r\n\r\n",
        "1\n0\n1.0\n1",
        "y\n+1\n-1\n+1\n+1\n",
        ",0\n0,1\n1,0\n2,1\n3,1\n",
        "label,id\n1,7\n0,8\n1,9\n1,10\n",
    ] {
        let dataset = load_both(FEATURES, labels, None).unwrap();
        assert_eq!(
            cells(&dataset),
            ["0.5 6 > 1", "1.5 8 > 0", "2.5 6 > 1", "3.5 4 > 1"],
            "{labels}"
        );
        assert_eq!(dataset.warnings().len(), usize::from(labels.contains(',')), "{labels}");
    }
}

#[test]
fn a_row_with_no_label_is_left_out_and_the_limit_comes_before_the_numbering() {
    let dataset = load_both(FEATURES, "7\n?\n9\n2\n", Some(2)).unwrap();
    assert_eq!(cells(&dataset), ["0.5 6 > 0", "2.5 6 > 1"]);
    assert_eq!(*dataset.source_rows().unwrap(), [1, 3]);
}

#[test]
fn files_of_different_lengths_are_refused_even_with_a_limit() {
    for limit in [None, Some(2)] {
        let refusal = |labels| load_both(FEATURES, labels, limit).unwrap_err();
        assert!(refusal("0\n1\n0\n1\n1\n").contains("has 5 labels, and the table has 4 rows"));
        assert!(refusal("0\n1\n0\n").contains("has 3 labels"));
    }
}

#[test]
fn the_checksum_covers_both_files() {
    let checksum =
        |features, labels| load_both(features, labels, None).unwrap().sha256().to_owned();
    let one = checksum(FEATURES, "0\n1\n0\n1\n");
    assert_eq!(one, checksum(FEATURES, "0\n1\n0\n1\n"));
    assert_ne!(one, checksum(FEATURES, "0\n1\n1\n1\n"));
    assert_ne!(one, checksum(&FEATURES.replace('4', "5"), "0\n1\n0\n1\n"));
}

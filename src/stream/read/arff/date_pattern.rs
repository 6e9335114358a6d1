//! The pattern of an ARFF `date` attribute, which is written for Java's `SimpleDateFormat`.

/// The same pattern for strftime, or `None` if the dates are ISO 8601. A field that has no
/// counterpart stays as it is, so that no cell fits and the message shows it.
pub(super) fn to_strftime(java: &str) -> Option<String> {
    let mut pattern = String::new();
    for (at, part) in java.split('\'').enumerate() {
        let is_quoted = at % 2 == 1;
        for run in Vec::from_iter(part.chars()).chunk_by(|a, b| a == b) {
            let literal = String::from_iter(run).replace('%', "%%");
            pattern += field(run[0], run.len()).filter(|_| !is_quoted).unwrap_or(&literal);
        }
    }
    // ISO 8601 also allows a `Z` in place of an offset, as Java's `X` does and strftime does not.
    let time = pattern.strip_prefix("%Y-%m-%d").and_then(|rest| rest.strip_prefix(['T', ' ']));
    let is_iso = time.is_some_and(|time| time.starts_with("%H:%M") && !time.contains(' '));
    (!pattern.is_empty() && !is_iso).then_some(pattern)
}

fn field(letter: char, count: usize) -> Option<&'static str> {
    Some(match (letter, count) {
        ('y', 2) => "%y",
        ('y', _) => "%Y",
        ('M', 1 | 2) => "%m",
        ('M', 3) => "%b",
        ('M', _) => "%B",
        ('d', _) => "%d",
        ('D', _) => "%j",
        ('E', 1..=3) => "%a",
        ('E', _) => "%A",
        ('H', _) => "%H",
        ('h', _) => "%I",
        ('a', _) => "%p",
        ('m', _) => "%M",
        ('s', _) => "%S",
        ('S', 3) => "%f",
        ('X', 3) => "%:z",
        ('X' | 'Z', _) => "%z",
        _ => return None,
    })
}

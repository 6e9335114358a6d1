//! The options that a user hands on to `sbatch`.

/// Joins each option and its value into one word, however they were written: `--account=lab`,
/// `--account lab`, `-A lab`, or one after the other.
pub(super) fn joined(given: &[String]) -> Vec<String> {
    let mut options: Vec<String> = Vec::new();
    for text in given.iter().map(|text| text.trim_start()) {
        let spaced = text.split_once(' ').filter(|(name, _)| lacks_value(name));
        match (spaced, options.last_mut()) {
            (Some((name, value)), _) => options.push(with_value(name, value.trim_start())),
            (_, Some(last)) if !text.starts_with('-') && lacks_value(last) => {
                *last = with_value(last, text);
            }
            _ => options.push(text.to_owned()),
        }
    }
    options
}

fn lacks_value(option: &str) -> bool {
    match option.strip_prefix("--") {
        Some(long) => !long.contains('='),
        None => option.starts_with('-') && option.len() == 2,
    }
}

fn with_value(name: &str, value: &str) -> String {
    let sign = if name.starts_with("--") { "=" } else { "" };
    format!("{name}{sign}{value}")
}

/// Whether an option is `--array`. `sbatch` accepts any unambiguous prefix of a long option.
pub(super) fn is_array(option: &str) -> bool {
    let name = option.split_once('=').map_or(option, |(name, _)| name);
    option.starts_with("-a") || (name.starts_with("--ar") && "--array".starts_with(name))
}

//! Which column is the target, and how each of the others is to be read.

use smile_learn::internal::did_you_mean;

use super::names::is_target_name;
use crate::stream::Reading;
use crate::stream::error::{SourceError, quote_some};
use crate::words::{Wording, quote};

/// A column as its format declares it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Declaration {
    /// The name is empty where the file gives none.
    pub name: String,
    pub kind: Kind,
    pub role: Role,
    /// Whether the user gave the column its type.
    pub is_typed: bool,
    /// The strftime pattern that the file declares for a column of dates.
    pub time_format: Option<String>,
}

impl Declaration {
    pub(super) fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.to_owned(), kind, role: Role::Any, is_typed: false, time_format: None }
    }
}

/// A column's name in messages and results. An unnamed column is called by its position.
pub(super) fn shown_name(name: String, position: usize) -> String {
    if name.is_empty() { format!("column {}", position + 1) } else { name }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Any,
    /// The column is the target, unless the user names another.
    Target,
    /// The column is left out for this reason, unless the user gives it a type.
    Excluded(&'static str),
    /// The column can be neither a feature nor the target, for this reason.
    Unusable(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// The type is inferred from the cells.
    Unknown,
    /// The type is inferred, and the column may be only an index of row names or numbers.
    MaybeIndex,
    /// The type is inferred, and the column may be blank, as between two blocks of a spreadsheet.
    MaybeBlank,
    Numeric,
    /// The cells are texts, which may turn out to be identifiers or dates.
    Text,
    /// The cells are categories, whatever they look like.
    Nominal,
    /// The file declares these categories, in this order.
    Listed(Vec<String>),
}

/// Why a column is the target.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::stream) enum Choice {
    /// The user or the file says so.
    #[default]
    Stated,
    /// It is the only column that is named `class`, `target` or `label`.
    Named,
    Last,
}

pub(super) const IGNORED: &str = "ignored on request";
pub(super) const ROW_TIMES: &str = "it says when each row arrives";
pub(super) const LABEL_TIMES: &str = "it says when each label arrives";
const NOT_IN_STREAM: &str = "the catalogue leaves it out";
/// The reasons for which the user has had a column left out, by a setting or by a stream's name.
pub(super) const REQUESTED: [&str; 4] = [IGNORED, NOT_IN_STREAM, ROW_TIMES, LABEL_TIMES];
pub(super) const INDEX: &str = "an exported row index";
pub(super) const DATES: &str = "dates or times";
pub(super) const STRING_ATTRIBUTE: &str = "a string attribute";

/// Applies the catalogue's target, types and exclusions as if the file had declared them, so that
/// the user's settings override them column by column. A name that no column has is skipped.
pub(super) fn apply_preset(columns: &mut [Declaration], preset: &Reading) {
    for Declaration { name, kind, role, is_typed, .. } in columns {
        let is_in = |names: &[String]| names.iter().any(|it| it.eq_ignore_ascii_case(name));
        if is_in(preset.target.as_slice()) {
            *role = Role::Target;
        } else if is_in(&preset.ignore) && *role == Role::Any {
            *role = Role::Excluded(NOT_IN_STREAM);
        } else if is_in(&preset.nominal) {
            *kind = Kind::Nominal;
            *is_typed = true;
        } else if is_in(&preset.numeric) {
            *kind = Kind::Numeric;
            *is_typed = true;
        }
    }
}

/// Applies the user's types and exclusions to `columns`.
pub(super) fn assign(
    columns: &mut [Declaration],
    reading: &Reading,
    wording: Wording,
) -> Result<(), SourceError> {
    let mut options = vec![None; columns.len()];
    let lists =
        [("ignore", &reading.ignore), ("nominal", &reading.nominal), ("numeric", &reading.numeric)];
    for (option, wanted) in
        lists.iter().flat_map(|&(option, list)| list.iter().map(move |one| (option, one)))
    {
        let setting = wording.setting(option);
        for index in find_each(columns, wanted, &setting)? {
            let Declaration { name, kind, role, is_typed, .. } = &mut columns[index];
            *is_typed = true;
            let refuse = |message: String| Err(SourceError::new(message).in_column(name));
            if let Some(other) = options[index].replace(option).filter(|&other| other != option) {
                let other = wording.setting(other);
                return refuse(format!("it is given to {other} and to {setting}; keep one"));
            }
            match (option, &*kind, *role) {
                ("ignore", ..) => *role = Role::Unusable(IGNORED),
                (.., Role::Unusable(reason)) => {
                    return refuse(format!(
                        "it cannot be {option} ({reason}); take it out of {setting}"
                    ));
                }
                ("nominal", Kind::Listed(_), _) => {}
                ("nominal", ..) => *kind = Kind::Nominal,
                _ => *kind = Kind::Numeric,
            }
            if let Role::Excluded(_) = role {
                *role = Role::Any;
            }
        }
    }
    Ok(())
}

/// Returns the target's position, and the reason for it.
pub(super) fn target(
    columns: &[Declaration],
    wanted: Option<&str>,
    wording: Wording,
) -> Result<(usize, Choice), SourceError> {
    let setting = wording.setting("target");
    let is_excluded = |role| match role {
        Role::Unusable(reason) => REQUESTED.contains(&reason),
        other => matches!(other, Role::Excluded(INDEX | NOT_IN_STREAM)),
    };
    let usable = (0..columns.len()).filter(|&at| !is_excluded(columns[at].role));
    let named: Vec<usize> =
        usable.clone().filter(|&at| is_target_name(&columns[at].name)).collect();
    let declared = columns.iter().position(|column| column.role == Role::Target);
    let (position, choice) = match (wanted, declared, &named[..], usable.clone().next_back()) {
        (Some(wanted), ..) => (find(columns, wanted, &setting)?, Choice::Stated),
        (_, Some(position), ..) => (position, Choice::Stated),
        (_, _, &[position], _) => (position, Choice::Named),
        (.., Some(last)) => (last, Choice::Last),
        _ => return Err(SourceError::new("no column is left to read")),
    };
    if let Role::Unusable(reason) = columns[position].role {
        let message = format!("it cannot be the target ({reason}); name another with {setting}");
        return Err(SourceError::new(message).in_column(&columns[position].name));
    }
    Ok((position, choice))
}

/// Finds the column `wanted`. If there is none, `wanted` may list several with commas between them.
fn find_each(
    columns: &[Declaration],
    wanted: &str,
    setting: &str,
) -> Result<Vec<usize>, SourceError> {
    match find(columns, wanted, setting) {
        Err(_) if wanted.contains(',') => {
            wanted.split(',').map(|one| find(columns, one, setting)).collect()
        }
        found => Ok(vec![found?]),
    }
}

/// Finds one column by its exact name, or else by its name in any case, or else by its position.
pub(super) fn find(
    columns: &[Declaration],
    wanted: &str,
    setting: &str,
) -> Result<usize, SourceError> {
    let wanted = wanted.trim();
    let width = columns.len();
    let matching = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..width).filter(|&index| test(&columns[index].name)).collect()
    };
    let mut found = matching(&|name| name == wanted);
    if found.is_empty() {
        found = matching(&|name| name.to_lowercase() == wanted.to_lowercase());
    }
    let hint = match (found.as_slice(), wanted.parse::<isize>()) {
        (&[index], _) => return Ok(index),
        ([], Ok(position)) if (1..=width).contains(&position.unsigned_abs()) => {
            let steps = position.unsigned_abs();
            return Ok(if position > 0 { steps - 1 } else { width - steps });
        }
        ([], Ok(_)) => format!("positions run from 1 to {width}, or from -1 for the last"),
        ([], Err(_)) if columns.iter().all(|column| column.name.is_empty()) => {
            format!("the file has no header, so give a position from 1 to {width}")
        }
        ([], Err(_)) => {
            let names = || columns.iter().map(|column| column.name.as_str());
            let plain = names().filter(|name| name.len() < 60 && !name.contains(char::is_control));
            let hint = did_you_mean(wanted, plain);
            if hint.ends_with("`?") {
                hint
            } else {
                format!("the columns are {}", quote_some(names()))
            }
        }
        _ => format!("{} columns have that name, so give a position", found.len()),
    };
    Err(SourceError::new(format!("{setting} {} does not name one column; {hint}", quote(wanted))))
}

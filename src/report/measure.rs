//! What a table's numbers measure, and how they are formatted.

use crate::metric::{MetricInfo, Unit};

#[derive(Clone, Debug)]
pub(crate) struct Measure {
    /// The name that stands for the measure in file names and exported rows.
    pub(super) key: String,
    pub(super) label: String,
    pub(super) lower_is_better: bool,
    unit: &'static str,
    /// The factor from a stored number to the unit shown.
    pub(super) factor: f64,
    /// The decimals to show. `None` means three significant digits, which suit numbers of any size.
    pub(super) decimals: Option<usize>,
}

impl From<&MetricInfo> for Measure {
    fn from(metric: &MetricInfo) -> Self {
        let (unit, factor, decimals) = match metric.unit {
            Unit::Plain => ("", 1.0, Some(4)),
            Unit::Fraction => ("%", 100.0, Some(2)),
            Unit::Rows => ("rows", 1.0, Some(0)),
            Unit::Seconds => ("s", 1.0, None),
            Unit::Bytes => ("kB", 1e-3, None),
        };
        let (key, label) = (metric.name.clone(), metric.label.clone());
        Self { key, label, lower_is_better: metric.lower_is_better(), unit, factor, decimals }
    }
}

impl Measure {
    /// A measure for imported numbers. They keep their own decimals if they have up to six, and are
    /// otherwise rounded to four.
    pub(super) fn plain(label: &str, values: &[f64]) -> Self {
        let exact = |decimals: usize| {
            values.iter().all(|value| format!("{value:.decimals$}").parse() == Ok(*value))
        };
        let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let decimals = (0..=6).find(|&decimals| exact(decimals)).unwrap_or(4);
        Self {
            key: label.to_lowercase(),
            label: label.to_owned(),
            lower_is_better: false,
            unit: "",
            factor: 1.0,
            decimals: (0.01..1e9).contains(&largest).then_some(decimals),
        }
    }

    /// The label with its unit.
    pub(super) fn title(&self) -> String {
        match self.unit {
            "" => self.label.clone(),
            unit => format!("{} ({unit})", self.label),
        }
    }

    /// The title of an axis of differences between scores.
    pub(super) fn difference_title(&self) -> String {
        let unit = if self.is_percent() { "points" } else { self.unit };
        Self { label: format!("Δ {}", self.label), unit, ..self.clone() }.title()
    }

    /// Which way the scores improve, as a clause.
    pub(super) fn direction(&self) -> &'static str {
        if self.lower_is_better { "lower is better" } else { "higher is better" }
    }

    /// The label with the direction, for a caption.
    pub(super) fn directed_label(&self) -> String {
        format!("{} ({})", self.label, self.direction())
    }

    pub(super) fn is_percent(&self) -> bool {
        self.unit == "%"
    }

    pub(super) fn show(&self, value: f64) -> String {
        let shown = value * self.factor;
        self.decimals.map_or_else(|| significant(shown), |decimals| fixed(shown, decimals))
    }

    /// Formats a mean, which may need more decimals than the numbers that it came from.
    pub(super) fn show_mean(&self, value: f64) -> String {
        Self { decimals: self.decimals.map(|decimals| decimals.max(2)), ..self.clone() }.show(value)
    }

    pub(super) fn show_signed(&self, value: f64) -> String {
        let shown = self.show(value);
        let positive = shown.parse().is_ok_and(|number: f64| number > 0.0);
        if positive { format!("+{shown}") } else { shown }
    }

    /// Formats a difference with its unit, for a sentence.
    pub(super) fn amount(&self, difference: f64) -> String {
        let number = significant(difference * self.factor);
        let number = number.parse().map_or(number, |rounded: f64| short(rounded));
        match self.unit {
            "" => number,
            "%" if number == "1" => "1 point".to_owned(),
            "%" => format!("{number} points"),
            unit => format!("{number} {unit}"),
        }
    }
}

/// Formats a number with so many decimals, and never as `-0.00`. A half rounds away from zero, even
/// if its binary value is slightly less than a half.
pub(super) fn fixed(value: f64, decimals: usize) -> String {
    let shown = format!("{:.decimals$}", value * (1.0 + 4.0 * f64::EPSILON));
    if shown.parse() == Ok(0.0) { shown.replace('-', "") } else { shown }
}

fn is_plain(value: f64) -> bool {
    value == 0.0 || (1e-4..1e9).contains(&value.abs())
}

/// Formats a number with three significant digits, but keeps every digit of a large whole part.
pub(super) fn significant(value: f64) -> String {
    match value {
        0.0 => "0".to_owned(),
        _ if is_plain(value) => fixed(value, (2.0 - libm::log10(value.abs()).floor()) as usize),
        _ => format!("{value:.2e}"),
    }
}

/// Formats a number with the fewest digits that parse back to it.
pub(super) fn short(value: f64) -> String {
    if is_plain(value) { format!("{value}") } else { format!("{value:e}") }
}

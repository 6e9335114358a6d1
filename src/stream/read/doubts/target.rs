//! Signs that the wrong column was guessed to be the target.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::stream::error::{self, quote_some};
use crate::stream::read::column::Column;
use crate::stream::read::inference::{ENOUGH_ROWS, FEW_VALUES};
use crate::stream::read::names::{Likeness, Name};
use crate::stream::read::roles::{Choice, Kind};
use crate::stream::table::Table;
use crate::words::{Value, Wording, counted, is_among, quote};

/// A column with more distinct whole numbers than this more likely holds counts than classes.
const FEW_CLASSES: usize = 10;

/// Adds a doubt about a guessed target, or else a warning about features that are named like labels.
/// The columns' ranges must be filled in.
pub(in crate::stream::read) fn about_target(
    table: &mut Table,
    features: &[Column],
    target: &Column,
    wording: Wording,
) {
    let guess = Guess::new(table, features, target);
    let ignore = wording.setting("ignore");
    let others = |labels: &[usize]| {
        format!(
            "the target is {}, and these features look like labels too: {}",
            quote(&target.name),
            quote_some(labels.iter().map(|&at| features[at].name.as_str()))
        )
    };
    let confirm = wording.set_to("target", Value::Text(&target.reference()));
    let rivals = guess.rivals();
    if let Some(&first) = rivals.first() {
        let other = wording.set_to("target", Value::Text(&features[first].reference()));
        table.info.doubts.push(format!(
            "{}; say which is the class, as with {other} or {confirm}, and leave the other labels \
             out with {ignore}",
            others(&rivals)
        ));
    } else if let Some(reason) = guess.flaw() {
        table.info.doubts.push(format!(
            "the last column, {}, is taken as the target, but {reason}; name the column of classes \
             with {}, or confirm this one with {confirm}",
            quote(&target.name),
            wording.setting("target")
        ));
    } else {
        let mut labels = guess.named_like_labels(Likeness::Strong);
        labels.retain(|&at| !features[at].is_typed);
        if !labels.is_empty() {
            table.info.warnings.push(format!("{}; {ignore} leaves them out", others(&labels)));
        }
    }
}

/// A table and the column that was taken as its target.
struct Guess<'a> {
    table: &'a Table,
    features: &'a [Column],
    target: &'a Column,
    name: Name<'a>,
    /// The features' names.
    names: Vec<Name<'a>>,
    /// The classes, if all are numbers.
    numbers: Option<Vec<f64>>,
}

impl<'a> Guess<'a> {
    fn new(table: &'a Table, features: &'a [Column], target: &'a Column) -> Self {
        let number = |label: &String| label.replace(',', ".").parse().ok();
        Self {
            table,
            features,
            target,
            name: Name::new(&target.name),
            names: features.iter().map(|column| Name::new(&column.name)).collect(),
            numbers: table.classes.iter().map(number).collect(),
        }
    }

    /// Whether nothing but its place speaks for the target, and there are enough rows to judge it.
    fn is_blind(&self) -> bool {
        self.table.info.target_choice == Choice::Last
            && self.name.likeness_as_last() == Likeness::None
            && !self.target.is_typed
            && self.table.labels.len() >= ENOUGH_ROWS
    }

    /// The features that are as likely to be the class as the guessed target is.
    fn rivals(&self) -> Vec<usize> {
        let last = self.features.len() - 1;
        let is_last = self.features[last].position < self.target.position;
        let is_first = self.features[0].position > self.target.position;
        let rivals = match self.table.info.target_choice {
            Choice::Stated => return Vec::new(),
            Choice::Named if is_last => return Vec::new(),
            // Amid the features, `class` may be the class of a ticket or a car.
            Choice::Named
                if !is_first
                    && self.target.name.eq_ignore_ascii_case("class")
                    && self.names[last].likeness_as_last() > Likeness::None
                    && self.codes(last) == Some(2) =>
            {
                vec![last]
            }
            Choice::Named => self.named_like_labels(Likeness::Strong),
            // The message about a quantity says more.
            Choice::Last if self.is_blind() && self.quantity().is_some() => return Vec::new(),
            Choice::Last => {
                self.named_like_labels(self.name.likeness_as_last().max(Likeness::Faint))
            }
        };
        if rivals.is_empty() && self.is_blind() { self.label_flags().collect() } else { rivals }
    }

    fn named_like_labels(&self, least: Likeness) -> Vec<usize> {
        let is_label = |&at: &usize| match self.names[at]
            .likeness(self.features.iter().map(|column| &*column.name))
        {
            likeness if likeness < least => false,
            Likeness::Exact => true,
            _ => self.codes(at).is_some(),
        };
        (0..self.features.len()).filter(is_label).collect()
    }

    /// The flags that stand between a table's measurements and a binary target, if they seem to be
    /// labels too.
    fn label_flags(&self) -> Range<usize> {
        let end = self.features.len();
        let is_flag = |&at: &usize| self.is_like_target(at) && self.codes(at) == Some(2);
        let start = (0..end).rfind(|at| !is_flag(at)).map_or(0, |at| at + 1);
        if self.table.classes.len() != 2
            || start == 0
            || start == end
            || !(0..start).all(|at| self.is_measurement(at))
            || self.names[start..].iter().any(Name::is_trait)
        {
            return 0..0;
        }
        let rows = self.table.labels.len() as f64;
        let is_set = |value: f64| value == self.table.columns[start].max.unwrap_or(1.0);
        let set_flags = || {
            let rows = self.table.values.chunks(end);
            rows.map(|row| row[start..].iter().filter(|&&value| is_set(value)).count())
        };
        let is_one_hot =
            set_flags().zip(&*self.table.labels).all(|(set, &y)| set + y as usize == 1);
        let are_labels = if end - start > 1 {
            // Flags that exclude each other are the dummies of one feature.
            set_flags().any(|set| set > 1)
        } else {
            // One flag is a label only if it behaves like an event: it lasts, or both are rare.
            let share = set_flags().sum::<usize>() as f64 / rows;
            let switches = set_flags().zip(set_flags().skip(1)).filter(|(a, b)| a != b).count();
            let target_share = self.table.class_counts()[1] as f64 / rows;
            (switches as f64) < rows * share * (1.0 - share) / 2.0 || share.max(target_share) < 0.15
        };
        if is_one_hot || are_labels { start..end } else { 0..0 }
    }

    /// Why the last column does not look like a class, if it does not.
    fn flaw(&self) -> Option<String> {
        let Table { labels, classes, info, .. } = self.table;
        if !self.is_blind() {
            return None;
        }
        let is_split = |class: &String| {
            is_among(&class.to_lowercase(), "train training test val valid validation dev")
        };
        if let [only] = &classes[..] {
            Some(format!("every row has the class {}", quote(only)))
        } else if let Some(reason) = self.quantity() {
            Some(reason)
        } else if self.name.is_bookkeeping() {
            Some("its name is not that of a class".to_owned())
        } else if classes.iter().filter(|class| is_split(class)).count() > 1 {
            Some("it splits the rows for training and testing".to_owned())
        } else if info.unlabelled_rows > labels.len() {
            Some(format!("it is empty in {}", counted(info.unlabelled_rows, "row")))
        } else if self.ends_a_series() {
            let neighbour = quote(&self.features[self.features.len() - 1].name);
            Some(format!("it looks like one more feature after {neighbour}"))
        } else {
            None
        }
    }

    /// Whether the target continues a series of features that does not include the first column.
    fn ends_a_series(&self) -> bool {
        let last = self.features.len() - 1;
        let by_name = self.name.shares_stem(&self.names[last])
            && !self.name.shares_stem(&self.names[0])
            && (0..last).any(|at| self.codes(at).is_some());
        let by_values = last > 3
            && (1..last).all(|at| self.is_like_target(at))
            && !self.is_like_target(0)
            && !self.table.columns[0].is_numeric()
            && !self.names[0].is_trait();
        self.is_like_target(last) && (by_name || by_values)
    }

    /// Describes a target whose classes look like the values of a count or a measurement.
    fn quantity(&self) -> Option<String> {
        let is_nominal = matches!(self.target.kind, Kind::Listed(_) | Kind::Nominal);
        let numbers = self.numbers.as_ref().filter(|all| all.len() > 2 && !is_nominal)?;
        let count = numbers.len();
        let span = numbers[count - 1] - numbers[0];
        let has_fractions = numbers.iter().any(|number| number.fract() != 0.0);
        let is_suspect = count > FEW_CLASSES
            || has_fractions
            || span >= 2.0 * count as f64
            || self.is_like_target(self.features.len() - 1);
        let looks =
            format!("with {count} different numbers it looks like a count or a measurement");
        match self.likelier_class().filter(|_| is_suspect) {
            Some(at) => Some(format!(
                "{looks}, and {} like the class",
                error::column(&self.features[at].name)
            )),
            None => (count > FEW_VALUES && span >= count as f64).then_some(looks),
        }
    }

    /// The one feature that stands out as a possible class.
    fn likelier_class(&self) -> Option<usize> {
        let is_candidate =
            |&at: &usize| self.codes(at).is_some_and(|codes| (2..=100).contains(&codes));
        let candidates = Vec::from_iter((0..self.features.len()).filter(is_candidate));
        let is_nominal = |&at: &usize| !self.table.columns[at].is_numeric();
        let nominal = Vec::from_iter(candidates.iter().copied().filter(is_nominal));
        match (&nominal[..], &candidates[..]) {
            (&[only], _) | (_, &[only]) => Some(only),
            (_, &[0, ..]) if self.codes(0) < Some(self.table.classes.len()) => Some(0),
            _ => None,
        }
    }

    /// Whether a feature has the target's classes as its categories, or their range as its own.
    fn is_like_target(&self, at: usize) -> bool {
        let column = &self.table.columns[at];
        let ends = |all: &Vec<f64>| (all.first().copied(), all.last().copied());
        column.categories == self.table.classes
            || self.numbers.as_ref().map(ends) == Some((column.min, column.max))
    }

    /// How many values a feature has, if they are categories or a few whole numbers.
    fn codes(&self, at: usize) -> Option<usize> {
        let column = &self.table.columns[at];
        if !column.is_numeric() {
            return Some(column.categories.len());
        }
        let values = self.few_values(at)?;
        values.iter().all(|&bits| f64::from_bits(bits).fract() == 0.0).then_some(values.len())
    }

    fn is_measurement(&self, at: usize) -> bool {
        self.codes(at).is_none() && self.few_values(at).is_none_or(|values| values.len() > 3)
    }

    /// The bits of a numeric feature's values, if a sample shows only a few.
    fn few_values(&self, at: usize) -> Option<BTreeSet<u64>> {
        let column = &self.table.columns[at];
        let sampled = self.table.column(at).step_by((self.table.labels.len() / 1000) | 1);
        let mut seen = BTreeSet::new();
        // The ends are added, since a sample may miss a rare flag.
        for value in sampled.filter(|value| !value.is_nan()).chain(column.min).chain(column.max) {
            seen.insert(value.to_bits());
            if seen.len() > FEW_CLASSES {
                return None;
            }
        }
        Some(seen)
    }
}

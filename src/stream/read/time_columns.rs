//! Collects and checks the columns `time` and `label_time`.

use super::cell::{self, Cell};
use super::column::Context;
use super::roles::{self, Declaration, LABEL_TIMES, ROW_TIMES, Role};
use super::{time_messages, time_text};
use crate::stream::error::SourceError;
use crate::stream::spill::SpillBuffer;
use crate::stream::times::{Clock, Times};
use crate::stream::{Decimal, NEVER, Reading, TimeColumns};
use crate::words::Wording;

pub(super) struct TimeReader {
    rows: TimeColumn,
    labels: Option<TimeColumn>,
    /// The time and the clock of the row before.
    previous: Option<(i128, Clock)>,
}

struct TimeColumn {
    name: String,
    position: usize,
    /// The strftime pattern of the column's texts, unless they are numbers or ISO 8601.
    pattern: Option<String>,
    times: SpillBuffer<i128>,
}

impl TimeReader {
    /// Takes the columns of times away from the features, if `reading` names any.
    pub(super) fn claim(
        columns: &mut [Declaration],
        reading: &Reading,
        wording: Wording,
    ) -> Result<Option<Self>, SourceError> {
        let Some(time) = &reading.time else { return Ok(None) };
        let mut claim = |wanted: &str, key, reason| {
            let position = roles::find(columns, wanted, &wording.setting(key))?;
            let column = &mut columns[position];
            let name = roles::shown_name(column.name.clone(), position);
            if column.role == Role::Target && reading.target.is_none() && reading.labels.is_none() {
                let message = format!("it is the target; give {} another", wording.setting(key));
                return Err(SourceError::new(message).in_column(&name));
            }
            column.role = Role::Unusable(reason);
            let pattern = reading.time_format.clone().or(column.time_format.take());
            Ok(TimeColumn { name, position, pattern, times: SpillBuffer::new() })
        };
        let rows = claim(time, "time", ROW_TIMES)?;
        let labels = reading.label_time.as_ref().map(|it| claim(it, "label_time", LABEL_TIMES));
        Ok(Some(Self { rows, labels: labels.transpose()?, previous: None }))
    }

    pub(super) fn positions(&self) -> impl Iterator<Item = usize> {
        [&self.rows].into_iter().chain(&self.labels).map(|column| column.position)
    }

    /// Adds a row's times. `cell` gives the row's cell at a column's position.
    #[inline(never)]
    pub(super) fn push<'c>(
        &mut self,
        cell: &dyn Fn(usize) -> Cell<'c>,
        context: &Context,
    ) -> Result<(), SourceError> {
        let Self { rows, labels, previous } = self;
        let checked = rows.read(cell(rows.position), context).and_then(|time| {
            let time = time.ok_or("the row has no time; give it one, or remove the row")?;
            check_order(*previous.get_or_insert(time), time).map(|()| time)
        });
        let row = checked.map_err(|message| rows.refuse(message, context))?;
        *previous = Some(row);
        rows.times.extend(&[row.0])?;

        let Some(labels) = labels else { return Ok(()) };
        let label = match cell(labels.position) {
            cell if is_listed_as_missing(cell, context) => Ok(None),
            cell => labels.read(cell, context),
        };
        let checked = label.and_then(|time| time.map_or(Ok(NEVER), |it| check_label(row, it)));
        let label = checked.map_err(|message| labels.refuse(message, context))?;
        labels.times.extend(&[label])
    }

    /// Returns the times, and a warning if their numbers do not look like seconds.
    pub(super) fn finish(self, wording: Wording) -> Result<(Times, Option<String>), SourceError> {
        let clock = self.previous.map_or(Clock::Seconds, |(_, clock)| clock);
        let columns = TimeColumns {
            time: self.rows.name,
            label_time: self.labels.as_ref().map(|column| column.name.clone()),
            are_dates: clock != Clock::Seconds,
        };
        let labels = self.labels.map(|column| column.times.finish()).transpose()?;
        let times = Times { columns, clock, rows: self.rows.times.finish()?, labels };
        let warning =
            time_messages::about_unit(&times, wording).filter(|_| self.rows.pattern.is_none());
        Ok((times, warning))
    }
}

impl TimeColumn {
    /// The cell's time, or `None` if the cell is empty.
    fn read(&self, cell: Cell, context: &Context) -> Result<Option<(i128, Clock)>, String> {
        let number = |digits: String| self.parse(&digits, Decimal::Point, context);
        match cell {
            Cell::Text(text) => self.parse(cell::clean(text), context.notation.decimal, context),
            Cell::Time(time, clock) if time.saturating_abs() <= time_text::LATEST => {
                Ok(Some((time, clock)))
            }
            Cell::Time(..) => Err(time_messages::TOO_LARGE.to_owned()),
            // A float stands for the shortest decimal that gives it.
            Cell::Number(seconds) => number(seconds.to_string()),
            Cell::Integer(seconds) => number(seconds.to_string()),
            Cell::Omitted => number("0".to_owned()),
            Cell::Missing => Ok(None),
        }
    }

    fn parse(
        &self,
        text: &str,
        decimal: Decimal,
        context: &Context,
    ) -> Result<Option<(i128, Clock)>, String> {
        let seconds = |text: &str, mark| Some((time_text::seconds(text, mark)?, Clock::Seconds));
        let typeset = || seconds(&context.notation.number(text)?.to_string(), Decimal::Point);
        let time = match &self.pattern {
            Some(pattern) => time_text::by_pattern(text, pattern).ok(),
            None => seconds(text, decimal).or_else(|| time_text::iso(text)).or_else(typeset),
        };
        if time.is_some() || cell::is_missing_number(text) || context.is_listed_as_missing(text) {
            return Ok(time);
        }
        Err(time_messages::not_a_time(text, self.pattern.as_deref(), context))
    }

    fn refuse(&self, message: String, context: &Context) -> SourceError {
        SourceError::new(message).at(context.place).in_column(&self.name)
    }
}

/// Whether the user has listed the cell's value, such as -1 or 9999-12-31, as a missing one.
fn is_listed_as_missing(cell: Cell, context: &Context) -> bool {
    let number = match cell {
        _ if context.reading.missing.is_none() => None,
        Cell::Text(text) if context.is_listed_as_missing(cell::clean(text)) => return true,
        Cell::Text(text) => context.notation.plain(cell::clean(text)),
        Cell::Number(number) => Some(number),
        Cell::Integer(number) => Some(number as f64),
        _ => None,
    };
    number.is_some_and(|number| context.sentinels.contains(&number))
}

fn check_order(previous: (i128, Clock), (time, clock): (i128, Clock)) -> Result<(), String> {
    check_clock(previous.1, (time, clock), "the times above it are")?;
    if time >= previous.0 {
        return Ok(());
    }
    let offsets = match clock {
        Clock::Local => ", and give the times their offsets if the clocks were put back",
        _ => "",
    };
    Err(format!(
        "the time runs backwards, from {} to {}; sort the rows by it{offsets}",
        clock.show(previous.0),
        clock.show(time)
    ))
}

fn check_label(row: (i128, Clock), (time, clock): (i128, Clock)) -> Result<i128, String> {
    check_clock(row.1, (time, clock), "the rows' times are")?;
    if time >= row.0 {
        return Ok(time);
    }
    Err(format!(
        "the label arrives at {}, before its row at {}; correct it, or leave it empty if the label \
         never arrives",
        clock.show(time),
        clock.show(row.0)
    ))
}

fn check_clock(usual: Clock, (time, clock): (i128, Clock), others: &str) -> Result<(), String> {
    if clock == usual {
        return Ok(());
    }
    let kind = |clock| match clock {
        Clock::Seconds => ["a number", "numbers"],
        Clock::Local => ["a date with no offset from UTC", "dates with no offset from UTC"],
        Clock::Utc => ["a date with an offset or a zone", "dates with an offset or a zone"],
    };
    let ([own, _], [_, usual]) = (kind(clock), kind(usual));
    Err(format!("{} is {own}, but {others} {usual}; write them all alike", clock.show(time)))
}

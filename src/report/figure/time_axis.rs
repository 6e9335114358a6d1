//! A stream's times as an axis, with ticks at round dates.

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};

use super::axis::Axis;
use super::canvas::Point;
use crate::report::scores::RunGrid;
use crate::stream::TimeColumns;

/// The least distance between two ticks on the canvas.
const SPACING: f64 = 58.0;
const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
/// The mean length of a month in seconds.
const MONTH: f64 = 30.44 * DAY as f64;
/// The distances between ticks, in seconds and then in months.
const SECONDS: [i64; 19] = [
    1,
    2,
    5,
    10,
    15,
    30,
    MINUTE,
    2 * MINUTE,
    5 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    3 * HOUR,
    6 * HOUR,
    12 * HOUR,
    DAY,
    2 * DAY,
    7 * DAY,
    14 * DAY,
];
const MONTHS: [i32; 14] = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 60_000];

/// When each window of a stream ends.
pub(super) struct Timeline {
    columns: TimeColumns,
    /// Each window's last row, counted in the whole stream, and its time in seconds.
    ends: Vec<Point>,
}

impl Timeline {
    /// Returns `None` unless the dataset has times, and its windows end at different ones.
    pub(super) fn of(grid: &RunGrid<'_>, d: usize) -> Option<Self> {
        let plan = &grid.results.plan;
        let (columns, warm_up) =
            (plan.datasets[d].time.clone()?, plan.datasets[d].protocol.warm_up);
        let runs = (0..plan.methods.len()).flat_map(|m| grid.runs(d, m));
        let curve = runs.map(|run| run.drawn_curve()).find(|curve| !curve.times.is_empty())?;
        let rows = curve.points.iter().map(|point| (warm_up + point.row) as f64);
        let ends = Vec::from_iter(rows.zip(curve.times.iter().copied()));
        (ends.first()?.1 < ends.last()?.1).then_some(Self { columns, ends })
    }

    /// `has_marks` says whether the figure has changes or alarms, which are known by their rows.
    pub(super) fn caption(&self, has_marks: bool) -> String {
        let zone = if self.columns.are_dates { " (in UTC, if it names a zone)" } else { "" };
        let marks = match has_marks {
            true => " Within a window, changes and alarms are placed as if its rows came evenly.",
            false => "",
        };
        let column = &self.columns.time;
        format!(" Each window is drawn at its last row's time in the column {column}{zone}.{marks}")
    }

    /// An axis of this width from the end of the first window to that of the last, and its title.
    pub(super) fn axis(&self, width: f64) -> (Axis, String) {
        let range = (self.ends[0].1, self.ends[self.ends.len() - 1].1);
        let mut axis = Axis::exact(range, (0.0, width), 1.5 * SPACING);
        let dates = self.columns.are_dates.then(|| date_ticks(range, width / SPACING)).flatten();
        let title = match dates {
            Some((ticks, title)) => {
                axis.ticks = ticks;
                title
            }
            None => "Time (s)".to_owned(),
        };
        (axis.with_row_times(self.ends.clone()), title)
    }
}

fn date_time(seconds: f64) -> Option<DateTime> {
    Some(Offset::UTC.to_datetime(Timestamp::from_second(seconds.floor() as i64).ok()?))
}

/// At most about `count` ticks between two times, and a title with the part of the date that their
/// labels lack.
fn date_ticks((low, high): Point, count: f64) -> Option<(Vec<(f64, String)>, String)> {
    let rough = (high - low) / count.max(3.0);
    let start = date_time(low)?;
    let (times, pattern, title) = match SECONDS.into_iter().find(|&step| step as f64 >= rough) {
        Some(step) => {
            // Weeks start on Mondays, and the first of 1970 was its fifth day.
            let origin = if step >= 7 * DAY { 4 * DAY } else { 0 };
            let [first, last] = [low, high].map(|time| (time - origin as f64) / step as f64);
            let multiples = first.ceil() as i64..=last.floor() as i64;
            let times = Vec::from_iter(multiples.map(|count| (origin + count * step) as f64));
            let pattern = if step < MINUTE {
                "%T"
            } else if step < DAY {
                "%R"
            } else {
                "%-d %b"
            };
            (times, pattern, format!("Time, from {}", start.strftime("%-d %b %Y")))
        }
        None => {
            let step = MONTHS.into_iter().find(|&step| f64::from(step) * MONTH >= rough)?;
            let months = 12 * i32::from(start.year()) + i32::from(start.month()) - 1;
            let first = Date::ZERO.checked_add((months - months.rem_euclid(step)).months()).ok()?;
            let seconds = |date: Date| Offset::UTC.to_timestamp(date.into()).ok();
            let times = first.series(step.months()).map_while(seconds);
            let times = times.map(|time| time.as_second() as f64).skip_while(|&time| time < low);
            let pattern = if step < 12 { "%b %Y" } else { "%Y" };
            (times.take_while(|&time| time <= high).collect(), pattern, "Time".to_owned())
        }
    };
    let tick = |time: f64| {
        let is_midnight = pattern == "%R" && time % DAY as f64 == 0.0;
        Some((
            time,
            date_time(time)?.strftime(if is_midnight { "%-d %b" } else { pattern }).to_string(),
        ))
    };
    Some((times.into_iter().filter_map(tick).collect(), title))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(text: &str) -> f64 {
        format!("{text}Z").parse::<Timestamp>().unwrap().as_second() as f64
    }

    #[test]
    fn ticks_stand_at_round_dates_whatever_the_span() {
        let cases = [
            ("2013-01-01T10:00:07", "2013-01-01T10:00:58", "10:00:15 10:00:30 10:00:45"),
            ("2012-02-28T17:00:00", "2012-02-29T13:00:00", "18:00 29 Feb 06:00 12:00"),
            ("1969-12-30T05:00:00", "1970-01-02T23:00:00", "31 Dec 1 Jan 2 Jan"),
            ("2013-01-01T05:00:00", "2013-01-25T00:00:00", "7 Jan 14 Jan 21 Jan"),
            ("2012-11-15T00:00:00", "2013-10-02T00:00:00", "Jan 2013 Apr 2013 Jul 2013 Oct 2013"),
            ("1949-06-01T00:00:00", "1999-01-01T00:00:00", "1960 1980"),
        ];
        for (from, to, labels) in cases {
            let (ticks, _) = date_ticks((seconds(from), seconds(to)), 4.0).unwrap();
            assert_eq!(Vec::from_iter(ticks.iter().map(|tick| &*tick.1)).join(" "), labels);
        }
        let (ticks, _) = date_ticks((0.0, 1e7), 4.0).unwrap();
        assert_eq!(ticks[2].0, seconds("1970-03-01T00:00:00"));
        assert!(date_ticks((1e17, 2e17), 4.0).is_none());
    }

    #[test]
    fn a_row_is_placed_by_the_times_of_the_windows_around_it() {
        let columns = TimeColumns { time: "t".to_owned(), label_time: None, are_dates: false };
        let ends = vec![(100.0, 50.0), (200.0, 60.0), (300.0, 150.0)];
        let (axis, _) = Timeline { columns, ends }.axis(100.0);
        let places = [99.0, 100.0, 150.0, 200.0, 250.0, 300.0].map(|row| axis.at_row(row).round());
        assert_eq!(places, [f64::NEG_INFINITY, 0.0, 5.0, 10.0, 55.0, 100.0]);
    }
}

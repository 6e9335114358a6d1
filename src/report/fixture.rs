//! Made-up results, for tests.

use crate::outcome::{Alarms, Change, ConfusionCell, Outcome};
use crate::plan::{Listed, Plan, PlannedDataset, PlannedMethod, Swept};
use crate::random::Rng;
use crate::stream::TimeColumns;
use crate::{CurvePoint, Results, Run, Trace, metric};

const WINDOW: u64 = 1000;
const CLASSES: [&str; 3] = ["Aedes aegypti, female", "<b>", "0"];

pub(super) fn method(name: &str) -> PlannedMethod {
    PlannedMethod { name: name.to_owned(), spec: "ht".to_owned(), ..PlannedMethod::default() }
}

/// The methods of a sweep, one for every combination of the values.
pub(super) fn sweep(family: &str, parameters: &[(&str, &[&str])]) -> Vec<PlannedMethod> {
    let mut points = vec![Vec::new()];
    for (name, values) in parameters {
        let extend = |point: Vec<(String, String)>| {
            values.iter().map(move |value| {
                [point.clone(), vec![(name.to_string(), value.to_string())]].concat()
            })
        };
        points = points.into_iter().flat_map(extend).collect();
    }
    let swept = |(parameter, text): (String, String)| Swept {
        parameter,
        value: text.as_str().into(),
        text,
    };
    let member = |values: Vec<(String, String)>| {
        let settings = Vec::from_iter(values.iter().map(|(name, value)| format!("{name}={value}")));
        PlannedMethod {
            family: Some(family.to_owned()),
            swept: values.into_iter().map(swept).collect(),
            ..method(&format!("{family}({})", settings.join(", ")))
        }
    };
    points.into_iter().map(member).collect()
}

/// Results in which no run is missing. The earlier a method is listed, the better it tends to be.
pub(super) fn results(
    datasets: &[&str],
    methods: Vec<PlannedMethod>,
    seeds: u64,
    windows: u64,
) -> Results {
    let rows = windows * WINDOW;
    let dataset = |name: &&str| PlannedDataset {
        name: name.to_string(),
        rows,
        changes: vec![Change { point: rows / 4, width: 0 }, Change { point: rows / 2, width: 900 }],
        sha256: name.to_string(),
        classes: CLASSES.map(str::to_owned).into(),
        ..PlannedDataset::default()
    };
    let mut rng = Rng::new(1);
    let mut runs = Vec::new();
    for dataset in datasets {
        for (at, method) in methods.iter().enumerate() {
            let level = 0.75 - 0.2 * at as f64 / methods.len() as f64 + 0.02 * rng.normal();
            let (dataset, name) = (dataset.to_string(), method.name.clone());
            let named =
                Run { dataset, method: name, version: "0.1.0".to_owned(), ..Run::default() };
            for seed in 1..=seeds {
                let traces = traces(method, 2 * windows, &mut rng);
                runs.push(scored(Run { seed, traces, ..named.clone() }, level, windows, &mut rng));
            }
        }
    }
    let plan = Plan {
        name: "Made up".to_owned(),
        datasets: datasets.iter().map(dataset).collect(),
        methods,
        seeds: (1..=seeds).collect(),
        ..Plan::default()
    };
    Results { plan, metrics: metric::columns(&[]), runs, ..Results::default() }
}

/// Results on two streams with dates, each with the `values` of one listed key.
pub(super) fn with_list(key: &str, values: &[&str], methods: Vec<PlannedMethod>) -> Results {
    let listed = |family: &str, text: &str| {
        let value = Swept { parameter: key.to_owned(), text: text.to_owned(), value: text.into() };
        Listed { family: family.to_owned(), values: vec![value] }
    };
    let all = ["d1", "<d2>"].into_iter().flat_map(|name| values.iter().map(move |it| (name, it)));
    let names = Vec::from_iter(all.clone().map(|(name, value)| format!("{name} ({key}={value})")));
    let mut results = results(&Vec::from_iter(names.iter().map(String::as_str)), methods, 2, 30);
    for (dataset, (family, value)) in results.plan.datasets.iter_mut().zip(all) {
        dataset.listed = Some(listed(family, value));
        dataset.time =
            Some(TimeColumns { time: "t".to_owned(), label_time: None, are_dates: true });
    }
    for run in &mut results.runs {
        let times =
            run.outcome.curve.iter().map(|point| 1.6e9 + point.row.pow(2) as f64 / 50.0).collect();
        run.outcome = Outcome { times, ..Outcome::clone(&run.outcome) }.into();
    }
    results
}

fn scored(run: Run, level: f64, windows: u64, rng: &mut Rng) -> Run {
    let mut sum = 0.0;
    let point = |window: u64| {
        let since_change = (window % windows.div_ceil(2)) as f64;
        let window_accuracy = level - 0.2 / (1.0 + since_change) + 0.02 * rng.normal();
        sum += window_accuracy;
        CurvePoint {
            row: (window + 1) * WINDOW,
            accuracy: sum / (window + 1) as f64,
            window_accuracy,
        }
    };
    let curve: Vec<CurvePoint> = (0..windows).map(point).collect();
    let accuracy = curve[curve.len() - 1].accuracy;
    let seconds = libm::exp(30.0 * (level - 0.7) + rng.normal());
    let score = |metric: metric::MetricInfo| {
        let score = match &*metric.name {
            metric::ACCURACY => accuracy,
            _ if metric.is_cost() => seconds,
            _ => (accuracy - 0.2) / 0.8,
        };
        (metric.name.into(), Some(score))
    };
    let cell = |at: usize| ConfusionCell { label: at / 3, predicted: at % 3, rows: 1 + at as u64 };
    let losses = curve.iter().map(|point| Some(1.0 - point.window_accuracy)).collect();
    let windows = [("log_loss".to_owned(), losses)].into();
    let confusion = (0..9).map(cell).collect();
    let outcome = Outcome { curve, windows, confusion, ..Outcome::default() }.into();
    Run { scores: metric::columns(&[]).into_iter().map(score).collect(), outcome, ..run }
}

pub(super) fn set_score(run: &mut Run, metric: &str, score: f64) {
    run.scores.iter_mut().find(|(name, _)| **name == *metric).unwrap().1 = Some(score);
}

/// Gives every run a warning and a drift.
pub(super) fn with_alarms(mut results: Results) -> Results {
    for run in &mut results.runs {
        let alarms = Alarms {
            has_detector: true,
            warnings: vec![900],
            drifts: vec![1100],
            ..Alarms::default()
        };
        run.outcome = Outcome { alarms: Some(alarms), ..Outcome::clone(&run.outcome) }.into();
    }
    results
}

/// Gives every run traces of each shape that gets a figure.
pub(super) fn with_row_traces(mut results: Results) -> Results {
    let rows = results.plan.datasets[0].rows as i64;
    let mut rng = Rng::new(2);
    for run in &mut results.runs {
        let events = Vec::from_iter((0..20).map(|_| rng.below(rows as usize) as i64));
        let steps = || (1..=1000).map(|step| step * rows / 1000);
        let error = |row| {
            if row > rows * 9 / 10 { f64::NAN } else { (row % 1500) as f64 + 90.0 * rng.normal() }
        };
        run.traces.extend([
            Trace::new("resets").integers("row", events.clone()),
            Trace::new("changes")
                .integers("row", events)
                .integers("member", (0..20).map(|at| at % 3))
                .texts("kind", ["warning", "a drift of the whole concept"].repeat(10)),
            Trace::new("state")
                .integers("row", steps())
                .reals("error", steps().map(error))
                .reals("a_weight_that_shrinks_until_it_underflows", (0..1000).map(|_| 1e-320)),
        ]);
    }
    results
}

fn traces(method: &PlannedMethod, chunks: u64, rng: &mut Rng) -> Vec<Trace> {
    if method.family.is_none() {
        return Vec::new();
    }
    let pool = ["nb", "perceptron", "sgd", "ht", "rht", "hot", "hat"];
    let mask = |_| {
        String::from_iter(
            (0..28).map(|gene| if rng.chance((gene % 7) as f64 / 6.0) { '1' } else { '0' }),
        )
    };
    let genes = Trace::new("genes").integers("layer", (0..28).map(|gene| 1 + gene / 7));
    let learners = pool.into_iter().cycle().take(28);
    vec![Trace::new("ga").texts("mask", (0..chunks).map(mask)), genes.texts("learner", learners)]
}

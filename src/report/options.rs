//! What a user can say about a report.

use serde::{Deserialize, Serialize};
use smile_learn::internal::did_you_mean;

use crate::config::{PostHoc, ReportConfig, Width};
use crate::metric::ACCURACY;
use crate::setting::{Value, name, real, setting, whole};
use crate::store::Results;
use crate::words::Wording;

/// What to rank by, and how strictly.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// One or more of the results' metrics. The first one leads.
    pub metrics: Vec<String>,
    /// The method that the others are tested against. With none, all pairs are tested.
    pub control: Option<String>,
    pub post_hoc: PostHoc,
    pub alpha: f64,
    /// The largest difference that is practically none, in the unit that the tables show.
    pub rope: Option<f64>,
    pub decimals: Option<usize>,
    pub width: Width,
}

/// What a user asks of one report, in place of the experiment's or the default options.
///
/// Each field is both a flag and a keyword of Python, and its comment is the flag's help.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
pub struct ReportChoices {
    /// The method to test the others against, chosen before the results were seen [default: the
    /// experiment's, or else all pairs are tested]
    #[arg(long, value_name = "METHOD")]
    #[serde(default, deserialize_with = "name")]
    control: Option<String>,

    /// The test that joins methods in the critical-difference diagram. Wilcoxon's has Holm's
    /// correction [default: the experiment's, or nemenyi]
    #[arg(long, value_name = "nemenyi|wilcoxon")]
    post_hoc: Option<PostHoc>,

    /// The significance level [default: 0.05]
    #[arg(long, allow_negative_numbers = true)]
    alpha: Option<Alpha>,

    /// For the Bayesian test, the largest difference that is practically none, in the unit that the
    /// first metric's table shows [default: 1 point, or 1% of the median for other units]
    #[arg(long, value_name = "DIFFERENCE", allow_negative_numbers = true)]
    rope: Option<Rope>,

    /// The decimals of the scores in the first metric's table
    #[arg(long, value_name = "N")]
    decimals: Option<Decimals>,

    /// The room for tables and figures in a two-column paper [default: the experiment's, or page]
    #[arg(long, value_name = "column|page")]
    width: Option<Width>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "Value")]
struct Alpha(f64);

setting!(Alpha, "at least 1e-9 and below 0.5, such as 0.05", |value| {
    real(value).filter(|alpha| (1e-9..0.5).contains(alpha)).map(Alpha)
});

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "Value")]
struct Rope(f64);

setting!(Rope, "a number, 0 or more", |value| {
    real(value).filter(|rope| (0.0..1e100).contains(rope)).map(Rope)
});

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "Value")]
struct Decimals(usize);

setting!(Decimals, "from 0 to 12", |value| {
    whole(value).filter(|&count| count <= 12).map(|count| Decimals(count as usize))
});

impl Default for Options {
    fn default() -> Self {
        Self {
            metrics: vec![ACCURACY.to_owned()],
            control: None,
            post_hoc: PostHoc::default(),
            alpha: 0.05,
            rope: None,
            decimals: None,
            width: Width::default(),
        }
    }
}

impl Options {
    /// The options that the experiment asks for.
    pub(crate) fn of(results: &Results) -> Self {
        let ReportConfig { mut metrics, control, post_hoc, width, .. } =
            results.plan.report.clone();
        // A later release may have stored the name of a metric that this one lacks.
        metrics.retain(|name| results.metrics().any(|known| known == name));
        let default = Self::default();
        let metrics = if metrics.is_empty() { default.metrics.clone() } else { metrics };
        Self { metrics, control, post_hoc, width, ..default }
    }

    /// These options with the choices in their place. The control must be one of the `methods`.
    pub(crate) fn with<'a>(
        self,
        choices: ReportChoices,
        methods: impl Iterator<Item = &'a str> + Clone,
        wording: Wording,
    ) -> Result<Self, String> {
        if let Some(wanted) = &choices.control
            && !methods.clone().any(|name| name == wanted)
        {
            let hint = did_you_mean(wanted, methods);
            return Err(format!(
                "{}: there is no method `{wanted}`; {hint}",
                wording.setting("control")
            ));
        }
        Ok(Self {
            control: choices.control.or(self.control),
            post_hoc: choices.post_hoc.unwrap_or(self.post_hoc),
            alpha: choices.alpha.map_or(self.alpha, |Alpha(alpha)| alpha),
            rope: choices.rope.map(|Rope(rope)| rope),
            decimals: choices.decimals.map(|Decimals(count)| count),
            width: choices.width.unwrap_or(self.width),
            ..self
        })
    }

    /// The options for one metric. The rope and the decimals apply to the leading metric alone.
    pub(super) fn for_metric(&self, metric: &str) -> Self {
        match self.metrics[0] == metric {
            true => self.clone(),
            false => Self { rope: None, decimals: None, ..self.clone() },
        }
    }
}

//! What a user can say about a report.

use smile_learn::internal::did_you_mean;

use crate::metric::ACCURACY;
use crate::store::{ReportEntry, Results, Width};
use crate::words::Wording;

/// What to rank by, and how strictly.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// One or more of the results' metrics. The first one leads.
    pub metrics: Vec<String>,
    /// The method that the others are tested against. By default, the one with the best rank.
    pub control: Option<String>,
    pub alpha: f64,
    /// The largest difference that is practically none, in the unit that the tables show.
    pub rope: Option<f64>,
    pub decimals: Option<usize>,
    pub width: Width,
}

/// What a front end's user asks for in place of the experiment's or the default options.
#[derive(Clone, Debug, Default)]
pub struct ReportChoices {
    pub(crate) control: Option<String>,
    pub(crate) alpha: Option<f64>,
    pub(crate) rope: Option<f64>,
    pub(crate) decimals: Option<usize>,
    pub(crate) width: Option<Width>,
}

pub(crate) fn parse_alpha(text: &str) -> Result<f64, &'static str> {
    let alpha = text.parse().ok().filter(|alpha| (1e-9..0.5).contains(alpha));
    alpha.ok_or("at least 1e-9 and below 0.5, such as 0.05")
}

pub(crate) fn parse_rope(text: &str) -> Result<f64, &'static str> {
    let rope = text.parse().ok().filter(|rope| (0.0..1e100).contains(rope));
    rope.ok_or("a number, 0 or more")
}

impl Default for Options {
    fn default() -> Self {
        let (metrics, width) = (vec![ACCURACY.to_owned()], Width::default());
        Self { metrics, control: None, alpha: 0.05, rope: None, decimals: None, width }
    }
}

impl Options {
    /// Those that the experiment asks for.
    pub(crate) fn of(results: &Results) -> Self {
        let ReportEntry { mut metrics, control, width } = results.report.clone();
        // A later release may have stored the name of one that this lacks.
        metrics.retain(|name| results.metrics().any(|known| known == name));
        let default = Self::default();
        let metrics = if metrics.is_empty() { default.metrics.clone() } else { metrics };
        Self { metrics, control, width, ..default }
    }

    /// With the choices in place of these. Each of the `methods` comes with any alias of it.
    pub(crate) fn with<'a>(
        self,
        choices: ReportChoices,
        methods: impl Iterator<Item = (&'a str, Option<&'a str>)> + Clone,
        wording: Wording,
    ) -> Result<Self, String> {
        let ReportChoices { control, alpha, rope, decimals, width } = choices;
        let find = |wanted: String| {
            let by_name = methods.clone().find(|&(name, _)| name == wanted);
            let found = by_name.or(methods.clone().find(|&(_, alias)| alias == Some(&wanted)));
            found.map(|(name, _)| name.to_owned()).ok_or_else(|| {
                let hint = did_you_mean(&wanted, methods.clone().map(|(name, _)| name));
                format!("{}: there is no method `{wanted}`; {hint}", wording.setting("control"))
            })
        };
        let control = control.map(find).transpose()?.or(self.control);
        let (alpha, width) = (alpha.unwrap_or(self.alpha), width.unwrap_or(self.width));
        Ok(Self { control, alpha, rope, decimals, width, ..self })
    }

    /// The rope and the decimals are in the leading metric's unit, and so for that one alone.
    pub(super) fn for_metric(&self, metric: &str) -> Self {
        match self.metrics[0] == metric {
            true => self.clone(),
            false => Self { rope: None, decimals: None, ..self.clone() },
        }
    }
}

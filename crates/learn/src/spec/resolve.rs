//! Checks a spec's text against the declared signatures and fills in the defaults.

use std::cell::RefCell;
use std::ops::{Range, RangeBounds};

use super::param::Kind;
use super::syntax::{self, Argument, Form, Node};
use super::{Literal, Param, Signature, Spec, SpecError, Value, did_you_mean};

/// The names that a spec may use.
#[doc(hidden)]
pub struct Vocabulary<'a> {
    /// What messages call these names, such as "method" or "generator".
    pub noun: &'static str,
    pub signatures: Vec<&'a Signature>,
    pub detectors: Vec<&'a Signature>,
    /// The parameters whose defaults are being parsed, outermost first.
    defaulting: RefCell<Vec<*const Param>>,
}

#[doc(hidden)]
impl<'a> Vocabulary<'a> {
    pub fn new(
        noun: &'static str,
        signatures: Vec<&'a Signature>,
        detectors: Vec<&'a Signature>,
    ) -> Self {
        Self { noun, signatures, detectors, defaulting: RefCell::default() }
    }

    pub fn of_detectors(&self) -> Self {
        let unlinked = Self::new("detector", self.detectors.clone(), self.detectors.clone());
        Self { defaulting: self.defaulting.clone(), ..unlinked }
    }

    pub fn parse(&self, text: &str) -> Result<Spec, SpecError> {
        self.spec(&syntax::parse(text)?)
    }

    /// Returns `spec` with the parameter at `path`, such as `size` or `base.grace_period`, set from
    /// `text`. An error's span lies in `text`, and is empty when the path is at fault.
    pub fn set(&self, spec: &Spec, path: &str, text: &str) -> Result<Spec, SpecError> {
        let (name, rest) = match path.split_once('.') {
            Some((name, rest)) => (name, Some(rest)),
            None => (path, None),
        };
        let signature = self.signature(spec.name, 0..0)?;
        let index = param_index(signature, name, 0..0)?;
        let param = &signature.params[index];
        let value = match (rest, &spec.values[index].1) {
            (None, ..) => self.param(param, &syntax::parse(text)?)?,
            (Some(rest), Value::Spec(inner)) => Value::Spec(self.set(inner, rest, text)?),
            (Some(rest), Value::Detector(inner)) => {
                Value::Detector(self.of_detectors().set(inner, rest, text)?)
            }
            (Some(_), ..) => {
                let message = format!("`{name}` has no parameters inside it; set it as a whole");
                return Err(SpecError::new(message, 0..0));
            }
        };
        let keep = |(name, value): &(_, Value)| spec.given.contains(name).then(|| value.clone());
        let mut given: Vec<_> = spec.values.iter().map(keep).collect();
        given[index] = Some(value);
        self.complete(signature, given, 0..text.len())
    }

    fn signature(&self, name: &str, span: Range<usize>) -> Result<&Signature, SpecError> {
        self.signatures.iter().copied().find(|known| known.name == name).ok_or_else(|| {
            if self.detectors.iter().any(|detector| detector.name == name) {
                let message = format!(
                    "`{name}` is a drift detector and predicts no class; give it to a method that \
                     takes one, as in `arf(drift={name})` or `lb(detector={name})`"
                );
                return SpecError::new(message, span);
            }
            let hint = did_you_mean(name, self.signatures.iter().map(|known| known.name));
            SpecError::new(format!("unknown {} `{name}`; {hint}", self.noun), span)
        })
    }

    fn spec(&self, node: &Node) -> Result<Spec, SpecError> {
        let (name, arguments): (&str, &[Argument]) = match &node.form {
            Form::Word(name) => (name, &[]),
            Form::Call(name, arguments) => (name, arguments),
            Form::Quoted(_) | Form::List(_) => {
                let message =
                    format!("expected a {}'s name, with no quotes or brackets", self.noun);
                return Err(SpecError::new(message, node.span.clone()));
            }
        };
        let signature = self.signature(name, node.span.start..node.span.start + name.len())?;
        let mut given = vec![None; signature.params.len()];
        for argument in arguments {
            let index = param_index(signature, &argument.name, argument.name_span.clone())?;
            let value = self.param(&signature.params[index], &argument.value)?;
            if given[index].replace(value).is_some() {
                let message = format!("`{}` is given twice; keep one", argument.name);
                return Err(SpecError::new(message, argument.name_span.clone()));
            }
        }
        self.complete(signature, given, node.span.clone())
    }

    /// Fills in the defaults, and checks the rules that span several parameters.
    fn complete(
        &self,
        signature: &Signature,
        given: Vec<Option<Value>>,
        span: Range<usize>,
    ) -> Result<Spec, SpecError> {
        let name = signature.name;
        let refuse =
            |reason: String| SpecError::new(format!("in `{name}`, {reason}"), span.clone());
        let mut spec = Spec { name, values: Vec::new(), given: Vec::new(), implied: Vec::new() };
        for (param, value) in signature.params.iter().zip(given) {
            let value = match value {
                Some(value) => {
                    spec.given.push(param.name);
                    value
                }
                None => self.default(param, &spec).map_err(refuse)?,
            };
            if let Some(previously) = &param.previously
                && self.declared(param, previously).map_err(refuse)? == value
            {
                spec.implied.push(param.name);
            }
            spec.values.push((param.name, value));
        }
        (signature.check)(&spec).map_err(refuse)?;
        Ok(spec)
    }

    fn default(&self, param: &Param, earlier: &Spec) -> Result<Value, String> {
        let default = (param.special_default)(earlier).or_else(|| param.default.clone());
        let required = || format!("`{}` is required: give {}", param.name, param.allowed());
        self.declared(param, &default.ok_or_else(required)?)
    }

    /// Parses a value from the method's own declaration, such as a default.
    fn declared(&self, param: &Param, text: &str) -> Result<Value, String> {
        if self.defaulting.borrow().contains(&std::ptr::from_ref(param)) {
            return Err(format!("the default of `{}` holds itself; give it another", param.name));
        }
        self.defaulting.borrow_mut().push(param);
        let value = syntax::parse(text).and_then(|node| self.param(param, &node));
        self.defaulting.borrow_mut().pop();
        value.map_err(|error| error.to_string())
    }

    fn param(&self, param: &Param, node: &Node) -> Result<Value, SpecError> {
        self.value(param.name, &param.kind, node)
    }

    fn value(&self, name: &str, kind: &Kind, node: &Node) -> Result<Value, SpecError> {
        let refuse = |found: String| {
            let message = format!("`{name}` must be {}, not {found}", kind.describe());
            SpecError::new(message, node.span.clone())
        };
        match (kind, &node.form) {
            (Kind::Nested, _) => self.spec(node).map(Value::Spec),
            (Kind::Detector, _) => self.of_detectors().spec(node).map(Value::Detector),
            (Kind::Literal, _) => {
                Literal::of(node).map(Value::Literal).ok_or_else(|| refuse("a spec".to_owned()))
            }
            (Kind::List(item, length), Form::List(items)) if length.contains(&items.len()) => {
                let items = items.iter().map(|node| self.value(name, item, node));
                items.collect::<Result<_, _>>().map(Value::List)
            }
            (_, Form::Word(word) | Form::Quoted(word)) => {
                scalar(kind, word).ok_or_else(|| refuse(format!("`{word}`")))
            }
            (_, Form::List(items)) => Err(refuse(format!("a list of {}", items.len()))),
            (_, Form::Call(called, _)) => Err(refuse(format!("`{called}(…)`"))),
        }
    }
}

fn scalar(kind: &Kind, word: &str) -> Option<Value> {
    let digits = || word.replace('_', "");
    let real = || digits().parse::<f64>().ok().filter(|real| real.is_finite());
    match kind {
        Kind::Integer(range) => {
            // A whole number may be written as a float, since `1e6` is a natural way to give a
            // number of rows.
            let whole = |real: &f64| real.fract() == 0.0 && (0.0..9e15).contains(real);
            let integer = digits().parse().ok().or_else(|| Some(real().filter(whole)? as u64));
            integer.filter(|integer| range.contains(integer)).map(Value::Integer)
        }
        Kind::Signed => {
            let whole = |real: &f64| real.fract() == 0.0 && real.abs() < 9e15;
            let integer = digits().parse().ok().or_else(|| Some(real().filter(whole)? as i64));
            integer.map(Literal::Integer).map(Value::Literal)
        }
        // Adding 0 turns -0 into 0, so that equal values have one spelling.
        Kind::Real(low, high) => {
            real().filter(|real| (*low, *high).contains(real)).map(|real| Value::Real(real + 0.0))
        }
        Kind::Flag => word.to_lowercase().parse().ok().map(Value::Flag),
        Kind::Choice(words) => {
            words.iter().find(|known| **known == word).map(|&w| Value::Choice(w))
        }
        Kind::Text => Some(Value::Text(word.to_owned())),
        Kind::Literal | Kind::Nested | Kind::Detector | Kind::List(..) => None,
    }
}

fn param_index(signature: &Signature, name: &str, span: Range<usize>) -> Result<usize, SpecError> {
    signature.params.iter().position(|param| param.name == name).ok_or_else(|| {
        let hint = did_you_mean(name, signature.params.iter().map(|param| param.name));
        SpecError::new(format!("`{}` has no parameter `{name}`; {hint}", signature.name), span)
    })
}

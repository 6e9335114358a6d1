//! `smile methods`.

use smile_learn::internal::{Signature, Vocabulary, did_you_mean};

use super::columns::aligned;
use super::context::Plugins;
use super::{CommandResult, Context, Failure, Status, print};

const EXAMPLES: &str = "\
Examples:
  smile methods             every method, with its parameters, defaults and ranges
  smile methods smile_ga    one of them
  smile methods --list      only the names, each with a summary";

/// Show the methods and drift detectors, with their parameters
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A method or a detector
    name: Option<String>,

    /// Show a line for each, with no parameters
    #[arg(long)]
    list: bool,

    #[command(flatten)]
    plugins: Plugins,
}

pub(super) fn run(args: &Args, context: &Context) -> CommandResult {
    let registry = context.registry_with(&args.plugins.files, &[])?;
    let Vocabulary { signatures, detectors, .. } = registry.methods.vocabulary();
    let methods = signatures.into_iter().map(|one| (one, ""));
    let mut shown: Vec<_> =
        methods.chain(detectors.into_iter().map(|one| (one, "Detector. "))).collect();
    if let Some(name) = &args.name {
        let hint = did_you_mean(name, shown.iter().map(|(signature, _)| signature.name));
        shown.retain(|(signature, _)| signature.name == name);
        if shown.is_empty() {
            return Err(Failure::new(format!("unknown method `{name}`; {hint}")));
        }
    }
    if args.list {
        let row = |(one, kind): (&Signature, &str)| {
            [one.name.to_owned(), format!("{kind}{}", one.summary)]
        };
        print::out(aligned(&["name", "summary"], shown.into_iter().map(row)))?;
    } else {
        let pages: Vec<String> = shown.into_iter().map(|(one, kind)| page(one, kind)).collect();
        print::out(pages.join("\n"))?;
    }
    Ok(Status::Done)
}

fn page(signature: &Signature, kind: &str) -> String {
    let mut page = format!("{}\n  {kind}{}\n", signature.name, signature.description());
    for param in &signature.params {
        let default = param.default.as_deref().unwrap_or("(required)");
        page += &format!(
            "    {} = {default}  ({})\n        {}\n",
            param.name,
            param.allowed(),
            param.help
        );
    }
    page
}

//! `smile completions`.

use clap_complete::Shell;

use super::{CommandResult, Status, print};

const EXAMPLES: &str = "\
Examples:
  smile completions bash > ~/.local/share/bash-completion/completions/smile
  smile completions zsh > ~/.zfunc/_smile
  smile completions fish > ~/.config/fish/completions/smile.fish";

/// Print a script that completes commands and options in your shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub(super) fn run(args: &Args, mut command: clap::Command) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, program_name(), &mut script);
    print::out(String::from_utf8_lossy(&script))?;
    Ok(Status::Done)
}

/// The name that the program was started by, since another crate's binary is not called `smile`.
fn program_name() -> String {
    let path = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    path.file_stem().map_or("smile".into(), |stem| stem.to_string_lossy().into_owned())
}

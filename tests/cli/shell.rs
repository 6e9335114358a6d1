//! How the command behaves in a shell.

use crate::support::Sandbox;

#[test]
fn completions_know_the_commands_and_options() {
    for shell in ["bash", "zsh", "fish"] {
        Sandbox::new().smile(&["completions", shell]).succeeds().prints("data-dir");
    }
}

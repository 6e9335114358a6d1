//! The `smile` command.

// Forests and populations make and free leaves all the time, and across threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    smile_bench::cli::main(smile_bench::Registry::builtin())
}

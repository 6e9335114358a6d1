//! The `smile` command.

fn main() -> std::process::ExitCode {
    smile_bench::cli::main(smile_bench::Registry::builtin())
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

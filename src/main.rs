//! The `railyard` command. It uses nothing but the public API of the `railyard` library.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}

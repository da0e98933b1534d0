//! The `proxfit` command.

fn main() -> std::process::ExitCode {
    proxfit_cli::main().into()
}

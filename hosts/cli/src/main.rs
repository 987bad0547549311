//! The `farfield` command, with the standard mechanics.

fn main() -> std::process::ExitCode {
    farfield_cli::main_with(farfield_campaign::mechanics())
}

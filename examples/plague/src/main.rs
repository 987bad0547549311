fn main() -> std::process::ExitCode {
    farfield_cli::main_with(farfield::Mechanics::standard().with::<plague::Plague>().unwrap())
}

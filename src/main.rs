//! The `boxman` binary.

fn main() -> std::process::ExitCode {
    boxman::commands::main()
}

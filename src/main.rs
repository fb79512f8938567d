//! The `boxman` binary.

/// A call through tonic makes dozens of small allocations, and this makes each of them cheaper.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    boxman::cli::main()
}

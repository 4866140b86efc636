//! The entry point of the `costgraph` command.

fn main() -> std::process::ExitCode {
    costgraph::run()
}

//! Passes `cargo run --example explorer` on to the package in this folder. The program is main.rs.

#[path = "../common/launch.rs"]
mod launch;

fn main() -> std::io::Result<std::process::ExitCode> {
    launch::launch("explorer")
}

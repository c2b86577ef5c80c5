//! Passing `cargo run --example NAME` on to an example that is a package of its own.

use std::process::{Command, ExitCode};
use std::{env, io};

/// Runs the package in `examples/<name>` with this program's profile and arguments.
pub fn launch(name: &str) -> io::Result<ExitCode> {
    let manifest = format!("{}/examples/{name}/Cargo.toml", env!("CARGO_MANIFEST_DIR"));
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    let status = Command::new(env!("CARGO"))
        .args(["run", "--manifest-path", &manifest, "--profile", profile, "--"])
        .args(env::args_os().skip(1))
        .status()?;
    Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}

//! Passes `cargo run --example station` on to the package in this folder. The program is main.rs.

use std::process::{Command, ExitCode};
use std::{env, io};

fn main() -> io::Result<ExitCode> {
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/station/Cargo.toml");
    let status = Command::new(env!("CARGO"))
        .args(["run", "--manifest-path", manifest, "--"])
        .args(env::args_os().skip(1))
        .status()?;
    Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}

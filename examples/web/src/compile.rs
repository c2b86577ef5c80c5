//! Building the simulation, with the flags in its `.cargo/config.toml`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

const TARGET: &str = "wasm32-unknown-unknown";

/// Returns the path of the module.
pub fn simulation(root: &Path) -> Result<PathBuf, Box<dyn Error>> {
    if !has_target()? {
        let fix = format!("rustup target add {TARGET}");
        return Err(format!("this toolchain can't build WebAssembly yet: run `{fix}`").into());
    }
    let output = root.join("target");
    let status = Command::new(env!("CARGO"))
        .args(["build", "--release", "--target", TARGET, "--target-dir"])
        .arg(&output)
        .current_dir(root.join("simulation"))
        .status()
        .map_err(|error| format!("can't run cargo: {error}"))?;
    if !status.success() {
        return Err("the simulation didn't build".into());
    }
    Ok(output.join(TARGET).join("release/simulation.wasm"))
}

fn has_target() -> Result<bool, Box<dyn Error>> {
    let answer = Command::new("rustc")
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()
        .map_err(|error| format!("can't run rustc: {error}"))?;
    Ok(Path::new(String::from_utf8(answer.stdout)?.trim()).is_dir())
}

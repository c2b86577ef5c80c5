//! The boids in a browser: `cargo run --manifest-path examples/web/Cargo.toml`.
//!
//! This program only builds `simulation` for WebAssembly, and serves it with `page`.

#[path = "../../common/cli.rs"]
mod cli;
mod compile;
mod serve;

use std::path::Path;
use std::process::ExitCode;

use cli::Flag;

const ABOUT: &str = "Builds the boids for WebAssembly, and serves their page to this machine.";
const FLAGS: [Flag; 1] =
    [Flag { name: "--port", help: "port, or 0 for any free one", default: 8080, range: 0..=65535 }];

fn main() -> ExitCode {
    cli::run(ABOUT, &FLAGS, |[port]| {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let module = compile::simulation(root)?;
        serve::forever(port as u16, &root.join("page"), &module)
    })
}

//! Builds and runs the benchmarks, and collects their figures.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use harness::{Figures, RESULTS_FILE_VARIABLE};

/// The figures of each process. Times are only ever compared within one.
pub struct Results {
    pub release: Figures,
    /// Absent on a CPU without AVX2.
    pub avx2: Option<Figures>,
    pub unoptimised: Figures,
    pub memory: Figures,
    pub scaling: Figures,
}

#[derive(Clone, Copy, Debug)]
enum Build {
    Release,
    Avx2,
    Unoptimised,
}

pub fn measure(workspace: &Path) -> io::Result<Results> {
    let mut measuring = 0;
    let mut run = |build, bench| {
        let file = workspace.join("target/figures.tsv");
        let mut command = cargo_bench(workspace, build, bench);
        succeed(cargo_bench(workspace, build, bench).arg("--no-run"))?;
        if let Build::Unoptimised = build {
            command.args(["--", "simple_iter/"]);
        }
        let start = Instant::now();
        succeed(command.env(RESULTS_FILE_VARIABLE, &file))?;
        measuring += start.elapsed().as_secs();
        Figures::load(&file)
    };
    let results = Results {
        release: run(Build::Release, "compare")?,
        memory: run(Build::Release, "memory")?,
        scaling: run(Build::Release, "scaling")?,
        avx2: has_avx2().then(|| run(Build::Avx2, "compare")).transpose()?,
        unoptimised: run(Build::Unoptimised, "compare")?,
    };
    println!("Measuring took {measuring} s, without the builds.");
    Ok(results)
}

fn cargo_bench(workspace: &Path, build: Build, bench: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(workspace).args(["bench", "--bench", bench]);
    // Criterion compares each run with the one before, which must be of the same build.
    command.env("CRITERION_HOME", format!("target/criterion-{build:?}"));
    // Cargo sets these for this program. Build scripts that watch them would run again.
    for (name, _) in std::env::vars_os() {
        let name = name.to_string_lossy();
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&*name);
        }
    }
    match build {
        Build::Release => command.args(["--target-dir", "target"]),
        Build::Unoptimised => command.args(["--target-dir", "target", "--profile", "dev"]),
        // flecs is written in C.
        Build::Avx2 => command
            .args(["--target-dir", "target/avx2"])
            .envs([("RUSTFLAGS", "-C target-feature=+avx2"), ("CFLAGS", "-mavx2")]),
    };
    command
}

fn succeed(command: &mut Command) -> io::Result<()> {
    match command.status()? {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(format!("`cargo bench` failed: {status}"))),
    }
}

fn has_avx2() -> bool {
    cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("avx2"),
        _ => false,
    }
}

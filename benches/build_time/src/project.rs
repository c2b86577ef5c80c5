//! A Cargo package for the generated programs, and the timing of its builds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{fs, io};

use crate::program::Library;

/// A build is repeated until this many seconds are spent on it, or three times.
const PATIENCE: f64 = 5.0;

#[derive(Clone, Copy)]
pub enum Mode {
    Check,
    Debug,
    Release,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Check, Self::Debug, Self::Release];

    pub fn name(self) -> &'static str {
        match self {
            Self::Check => "`cargo check`",
            Self::Debug => "debug build",
            Self::Release => "release build",
        }
    }

    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Check => &["check"],
            Self::Debug => &["build"],
            Self::Release => &["build", "--release"],
        }
    }
}

pub struct Project {
    folder: PathBuf,
}

impl Project {
    /// Sets the package up under `here`'s target folder, where its built dependencies are kept.
    pub fn create(here: &Path, library: Library) -> io::Result<Self> {
        let folder = here.join("target/programs").join(library.name());
        fs::create_dir_all(folder.join("src"))?;
        let dependency = match library {
            Library::Ours => r#"ecs = { path = "../../../../../ecs" }"#,
            Library::Bevy => r#"bevy_ecs = { version = "0.20", features = ["multi_threaded"] }"#,
        };
        let package = "[workspace]\n[package]\nname = \"program\"\nedition = \"2024\"";
        fs::write(folder.join("Cargo.toml"), format!("{package}\n[dependencies]\n{dependency}\n"))?;
        // The same versions as in the other benchmarks.
        fs::copy(here.join("../peers/Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(Self { folder })
    }

    /// User and system time of a debug build from nothing, downloads aside.
    pub fn clean_build_cpu_seconds(&self, source: &str) -> io::Result<f64> {
        self.write(source)?;
        self.cargo(&["fetch"])?;
        self.cargo(&["clean", "--target-dir", "clean"])?;
        // `std` can't read a child's CPU time. The shell's `times` prints it on its last line.
        let script = "\"$0\" build --target-dir clean && times";
        let printed = self.output(Command::new("sh").args(["-c", script, env!("CARGO")]))?;
        let seconds =
            printed.lines().last().and_then(|line| line.split_whitespace().map(parse_time).sum());
        seconds.ok_or_else(|| io::Error::other(format!("can't read these times: {printed}")))
    }

    /// Builds the current program in every mode, so that later builds compile only the program.
    pub fn build_dependencies(&self) -> io::Result<()> {
        Mode::ALL.iter().try_for_each(|mode| self.cargo(mode.arguments()).map(drop))
    }

    /// The shortest wall-clock time to compile `source` from scratch, dependencies aside.
    pub fn seconds_to_build(&self, source: &str, mode: Mode) -> io::Result<f64> {
        let mut attempts = Vec::new();
        while attempts.len() < 3 && attempts.iter().sum::<f64>() < PATIENCE {
            // The new modification time makes Cargo compile it again.
            self.write(source)?;
            let start = Instant::now();
            self.cargo(mode.arguments())?;
            attempts.push(start.elapsed().as_secs_f64());
        }
        Ok(attempts.into_iter().fold(f64::INFINITY, f64::min))
    }

    /// What the last release build prints.
    pub fn run(&self) -> io::Result<String> {
        self.output(&mut Command::new(self.folder.join("target/release/program")))
    }

    fn write(&self, source: &str) -> io::Result<()> {
        fs::write(self.folder.join("src/main.rs"), source)
    }

    fn cargo(&self, arguments: &[&str]) -> io::Result<String> {
        self.output(Command::new(env!("CARGO")).args(arguments))
    }

    fn output(&self, command: &mut Command) -> io::Result<String> {
        // An incremental build would reuse the work of the attempt before it.
        command.envs([("CARGO_INCREMENTAL", "0"), ("CARGO_TARGET_DIR", "target")]);
        let output = command.current_dir(&self.folder).output()?;
        if !output.status.success() {
            eprintln!("{}", String::from_utf8_lossy(&output.stderr));
            return Err(io::Error::other(format!("{command:?} failed: {}", output.status)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }
}

/// The seconds in a time such as `1m2.5s`.
fn parse_time(time: &str) -> Option<f64> {
    let (minutes, seconds) = time.strip_suffix('s')?.split_once('m')?;
    Some(minutes.parse::<f64>().ok()? * 60.0 + seconds.replace(',', ".").parse::<f64>().ok()?)
}

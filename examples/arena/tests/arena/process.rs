//! Runs the real program.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

/// It is killed when dropped, so that a failed test leaves nothing running.
pub struct Process {
    child: Child,
    stdout: BufReader<ChildStdout>,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Process {
    pub fn start(flags: &str) -> Self {
        Self::start_in(&std::env::temp_dir(), flags)
    }

    pub fn start_in(folder: &Path, flags: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
        command.args(flags.split_whitespace()).current_dir(folder).env_remove("DISPLAY");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { stdout: BufReader::new(child.stdout.take().unwrap()), child }
    }

    /// Starts a host with no window, and returns it with the flags that join it.
    pub fn host(flags: &str) -> (Self, String) {
        let mut host = Self::start(&format!("--headless --host 127.0.0.1:0 {flags}"));
        let address = host.wait_for("Waiting for a player on ");
        (host, format!("--headless --join {address}"))
    }

    /// Waits for a line with this start, and returns the rest of it.
    pub fn wait_for(&mut self, start: &str) -> String {
        let mut lines = (&mut self.stdout).lines().map(Result::unwrap);
        let rest = lines.find_map(|line| Some(line.strip_prefix(start)?.to_owned()));
        rest.unwrap_or_else(|| panic!("it ended without `{start}`: {:?}", self.finish()))
    }

    pub fn finish(&mut self) -> Outcome {
        let (mut stdout, mut stderr) = (String::new(), String::new());
        self.stdout.read_to_string(&mut stdout).unwrap();
        self.child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        Outcome { code: self.child.wait().unwrap().code(), stdout, stderr }
    }

    #[track_caller]
    pub fn fails_with(&mut self, message: &str) {
        let outcome = self.finish();
        // A panic would give 101.
        assert!(matches!(outcome.code, Some(1 | 2)), "{outcome:?}");
        assert!(outcome.stderr.contains(message), "no `{message}` in {outcome:?}");
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Outcome {
    /// The value on the line `name: value`.
    pub fn value(&self, name: &str) -> &str {
        let value =
            self.stdout.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        value.unwrap_or_else(|| panic!("no `{name}` in {self:?}"))
    }
}

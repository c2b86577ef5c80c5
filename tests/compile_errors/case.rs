//! Reading the cases.

use std::fs;
use std::path::{Path, PathBuf};

const FIX: &str = "//=";

pub struct Case {
    pub name: String,
    /// The cargo command that refuses it, which is also its folder.
    pub command: &'static str,
    path: PathBuf,
    source: String,
}

impl Case {
    pub fn all() -> Vec<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut cases = Vec::new();
        for command in ["check", "build"] {
            let files = fs::read_dir(root.join(command)).unwrap().map(|file| file.unwrap().path());
            let mut paths: Vec<_> =
                files.filter(|path| path.extension().is_some_and(|end| end == "rs")).collect();
            paths.sort();
            cases.extend(paths.into_iter().map(|path| Self {
                name: path.file_stem().unwrap().to_str().unwrap().to_owned(),
                command,
                source: fs::read_to_string(&path).unwrap(),
                path,
            }));
        }
        cases
    }

    pub fn title(&self) -> &str {
        self.source.lines().next().unwrap().trim_start_matches("//! ")
    }

    /// What rustc prints for it.
    pub fn message(&self) -> String {
        fs::read_to_string(self.path.with_extension("stderr")).unwrap()
    }

    /// The faulty line, and what the twin has in its place.
    pub fn fix(&self) -> (&str, &str) {
        let mut pairs = self.source.lines().zip(self.source.lines().skip(1));
        let found = pairs.find_map(|(line, next)| Some((line, next.trim().strip_prefix(FIX)?)));
        let (faulty, mended) = found.unwrap_or_else(|| panic!("{} has no `{FIX}`", self.name));
        (faulty.trim(), mended.trim())
    }

    /// The twin, as a module within the shared game.
    pub fn twin(&self) -> String {
        let mut lines = Vec::new();
        for line in self.source.lines() {
            match line.trim().strip_prefix(FIX) {
                Some(mended) => *lines.last_mut().unwrap() = mended,
                None if line.starts_with("include!") => lines.push("use super::*;"),
                None if line.starts_with("fn main") => lines.extend(["pub", line]),
                None => lines.push(line),
            }
        }
        lines.join("\n")
    }
}

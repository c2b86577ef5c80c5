//! The generated sections of a Markdown page.

use std::path::Path;
use std::process::Command;
use std::{fs, io, thread};

/// Replaces what is between `<!-- name -->` and `<!-- /name -->`. A page without those markers
/// gets them at its end, so that a measurement is never lost.
pub fn replace_section(page: &Path, name: &str, content: &str) -> io::Result<()> {
    let text = match fs::read_to_string(page) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        text => text?,
    };
    let (open, close) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
    let (before, after) = text
        .split_once(&open)
        .and_then(|(before, rest)| Some((before, rest.split_once(&close)?.1)))
        .unwrap_or((&text, "\n"));
    fs::write(page, format!("{before}{open}\n{content}{close}{after}"))
}

/// A table with these headings and rows.
pub fn table<const N: usize>(headings: [&str; N], rows: &[[String; N]]) -> String {
    let rows: String = rows.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    format!("| {} |\n|{}\n{rows}", headings.join(" | "), "---|".repeat(N))
}

/// A sentence that says what the figures were measured on.
pub fn machine() -> String {
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let cpu =
        cpu_model().unwrap_or_else(|| format!("an unidentified {} CPU", std::env::consts::ARCH));
    let version = Command::new("rustc").arg("--version").output().map(|it| it.stdout);
    let version = String::from_utf8_lossy(version.as_deref().unwrap_or_default());
    let version = version.split(' ').nth(1).unwrap_or("of an unknown version");
    format!("Measured on {cpu}, {threads} threads, with Rust {version}.")
}

fn cpu_model() -> Option<String> {
    let info = fs::read_to_string("/proc/cpuinfo").ok()?;
    let field = |name: &str| {
        let mut pairs = info.lines().filter_map(|line| line.split_once(':'));
        pairs.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    };
    // A virtual machine may give only the brand as the name; the numbers tell the generation.
    Some(format!(
        "{} (family {}, model {})",
        field("model name")?,
        field("cpu family")?,
        field("model")?
    ))
}

//! The command line of the examples: whole-number flags, switches, `--help` and exit codes.

use std::error::Error;
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::process::ExitCode;

pub type Outcome = Result<(), Box<dyn Error>>;

/// A flag that is given as `--name 7` or `--name=7`. One whose range is `0..=1` is a switch,
/// and `--name` alone sets it to 1.
pub struct Flag {
    pub name: &'static str,
    pub help: &'static str,
    pub default: u64,
    pub range: RangeInclusive<u64>,
}

impl Flag {
    fn is_switch(&self) -> bool {
        self.range == (0..=1)
    }
}

/// Calls `program` with the value of each flag, and turns its outcome into an exit code.
pub fn run<const N: usize>(
    about: &str,
    flags: &[Flag; N],
    program: impl FnOnce([u64; N]) -> Outcome,
) -> ExitCode {
    let args: Vec<String> =
        std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let outcome = if args.iter().any(|arg| arg == "--help" || arg == "-h") {
        print_help(about, flags)
    } else {
        match parse(flags, &args) {
            Ok(values) => program(values),
            Err(mistake) => {
                eprintln!("error: {mistake}\nFor the list of flags, use --help.");
                return ExitCode::from(2);
            }
        }
    };
    match outcome {
        Err(error) if !is_closed_pipe(&*error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// A reader such as `head` may leave early, which is no failure of ours.
fn is_closed_pipe(error: &(dyn Error + 'static)) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe)
}

fn print_help(about: &str, flags: &[Flag]) -> Outcome {
    let mut out = io::stdout().lock();
    writeln!(out, "{about}\n\nFlags:")?;
    for flag @ Flag { name, help, default, .. } in flags {
        if flag.is_switch() {
            writeln!(out, "  {name:<13}{help}")?;
        } else {
            writeln!(out, "  {:<13}{help} (default {default})", format!("{name} N"))?;
        }
    }
    Ok(writeln!(out, "  {:<13}print this help", "-h, --help")?)
}

fn parse<const N: usize>(flags: &[Flag; N], args: &[String]) -> Result<[u64; N], String> {
    let mut values = flags.each_ref().map(|flag| flag.default);
    let mut args = args.iter().map(String::as_str);
    while let Some(arg) = args.next() {
        let (name, text) =
            arg.split_once('=').map_or((arg, None), |(name, text)| (name, Some(text)));
        let at = flags.iter().position(|flag| flag.name == name);
        let at = at.ok_or_else(|| format!("unknown flag `{name}`"))?;
        let text = text.or_else(|| if flags[at].is_switch() { Some("1") } else { args.next() });
        let text = text.ok_or_else(|| format!("{name} needs a value"))?;
        let range = &flags[at].range;
        values[at] = text.parse().ok().filter(|value| range.contains(value)).ok_or_else(|| {
            let (least, most) = (range.start(), range.end());
            format!("{name} takes a whole number from {least} to {most}, not `{text}`")
        })?;
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_line(line: &str) -> Result<[u64; 2], String> {
        let flags = ["--a", "--b"].map(|name| Flag { name, help: "", default: 5, range: 1..=9 });
        parse(&flags, &line.split_whitespace().map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn flags_replace_their_defaults() {
        assert_eq!(parse_line(""), Ok([5, 5]));
        assert_eq!(parse_line("--b 9"), Ok([5, 9]));
        assert_eq!(parse_line("--b=2 --a 1"), Ok([1, 2]));
    }

    #[test]
    fn a_switch_takes_no_value() {
        let flags = ["--a", "--b"].map(|name| Flag { name, help: "", default: 0, range: 0..=1 });
        assert_eq!(parse(&flags, &["--b".into()]), Ok([0, 1]));
        assert_eq!(parse(&flags, &["--a".into(), "--b".into()]), Ok([1, 1]));
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(parse_line("--c 1").unwrap_err(), "unknown flag `--c`");
        assert_eq!(parse_line("--a").unwrap_err(), "--a needs a value");
        for bad in ["0", "10", "-1", "many"] {
            let expected = format!("--a takes a whole number from 1 to 9, not `{bad}`");
            assert_eq!(parse_line(&format!("--a {bad}")), Err(expected));
        }
    }
}

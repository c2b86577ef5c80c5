//! Reads a release binary, and says which of its systems run as SIMD and why the others don't.
//!
//! | Module | Job |
//! |---|---|
//! | `binary`, `names`, `facts` | the file: its functions, their names, and the library's records |
//! | `instruction`, `x86`, `aarch64` | machine code in terms of no processor, and a decoder for each |
//! | `flow`, `jump_tables`, `loops`, `strides`, `unrolled` | a function's control flow, its loops, and how their addresses advance |
//! | `rows`, `profile`, `panics`, `verdict` | what one loop does, and what all of a system's loops amount to |
//! | `systems`, `text`, `advice` | finding each system's code, and the report |

mod aarch64;
mod advice;
mod binary;
mod error;
mod facts;
mod flow;
mod instruction;
mod jump_tables;
mod loops;
mod names;
mod panics;
mod profile;
mod rows;
mod strides;
mod systems;
mod text;
mod unrolled;
mod verdict;
mod x86;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, Command, value_parser};

use crate::binary::Binary;
use crate::error::Unreadable;
use crate::facts::Facts;
use crate::names::Kernel;
use crate::systems::System;

const NOT_SIMD: u8 = 1;
/// The status that clap uses for a wrong argument.
const BAD_ARGUMENT: u8 = 2;
const UNREADABLE: u8 = 3;

fn command() -> Command {
    let binary = Arg::new("BINARY")
        .help("A program or shared library, built with --release and not stripped")
        .required(true)
        .value_parser(value_parser!(PathBuf));
    let require = Arg::new("require-simd")
        .long("require-simd")
        .value_name("NAME")
        .help(
            "Fail unless this system is SIMD: `fall`, `physics::fall` or `physics::*`; repeatable",
        )
        .action(ArgAction::Append);
    let portable = Arg::new("portable")
        .long("portable")
        .help("Judge the kernel that an x86-64 processor without AVX2 runs")
        .action(ArgAction::SetTrue);
    Command::new("ecs-report")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Says which systems of a release binary run as SIMD, and why the others don't")
        .args([binary, require, portable])
        .after_help("Exit status: 1 if a required system isn't SIMD, 2 for a wrong argument, 3 if the file can't be judged.")
}

fn main() -> ExitCode {
    let arguments = command().get_matches();
    let path: &PathBuf = arguments.get_one("BINARY").expect("clap requires it");
    let kernel = if arguments.get_flag("portable") { Kernel::Portable } else { Kernel::Tuned };
    let systems = match read(path, kernel) {
        Ok(systems) => systems,
        Err(why) => {
            eprintln!("error: {} {why}", path.display());
            return UNREADABLE.into();
        }
    };
    // A reader that has seen enough, such as `head`, changes no verdict.
    if let Err(error) = io::stdout().write_all(text::report(&systems).as_bytes())
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        eprintln!("error: the report can't be written: {error}");
        return UNREADABLE.into();
    }
    let required = arguments.get_many::<String>("require-simd").unwrap_or_default();
    required.map(|name| require_simd(&systems, name)).max().unwrap_or(0).into()
}

fn read(path: &Path, kernel: Kernel) -> Result<Vec<System>, Unreadable> {
    let bytes = std::fs::read(path).map_err(Unreadable::Io)?;
    let binary = Binary::parse(&bytes)?;
    systems::judge_all(&binary, &Facts::read(&bytes)?, kernel)
}

/// Prints each named system that isn't SIMD, and returns the exit status.
fn require_simd(systems: &[System], name: &str) -> u8 {
    let named: Vec<_> = systems.iter().filter(|it| names::selects(name, &it.path)).collect();
    if named.is_empty() {
        eprintln!("error: no schedule in this binary lists a system named `{name}`");
        return BAD_ARGUMENT;
    }
    let mut status = 0;
    for system in named.iter().filter(|system| !system.findings.is_simd()) {
        eprintln!("error: `{}` must be SIMD; found: {}", system.path, text::verdict(system));
        status = NOT_SIMD;
    }
    status
}

//! Why a file gets no report.

use std::fmt::{self, Display};
use std::io;

/// Why a file can't be judged. It displays as the words that follow the file's name in a sentence.
#[derive(Debug)]
pub enum Unreadable {
    Io(io::Error),
    NotBinary,
    Damaged(object::Error),
    Processor(String),
    ScalableVectors,
    Unrelated,
    OtherVersion,
    Debug,
    NoVectoriser,
    Stripped,
}

impl Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => write!(f, "can't be read: {error}"),
            Self::NotBinary => f.write_str("is not a program or a shared library; give the one that `cargo build --release` made"),
            Self::Damaged(error) => write!(f, "is damaged or cut short: {error}"),
            Self::Processor(name) => write!(f, "is for another processor ({name}); only x86-64 and AArch64 code can be read"),
            Self::ScalableVectors => f.write_str("uses SVE, which can't be read; to judge its loops as NEON, build it with `-C target-feature=-sve`"),
            Self::Unrelated => f.write_str("is unrelated: it runs no schedule of `ecs`"),
            Self::OtherVersion => f.write_str("was built with another version of `ecs`; install the `ecs-report` of that version"),
            Self::Debug => f.write_str("is unoptimised, or has debug assertions on; build it with `--release`"),
            Self::NoVectoriser => f.write_str("is unoptimised, or optimised too little to vectorise; build it with `opt-level` 2 or 3"),
            Self::Stripped => f.write_str("is stripped, so its systems can't be found; build it with `strip = false` or `strip = \"debuginfo\"`. Symbols in a PDB aren't read"),
        }
    }
}

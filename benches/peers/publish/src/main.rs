//! Runs every benchmark, then rewrites the results in docs/performance.md, the chart beside it,
//! and the costs in docs/fast-path.md.
//!
//! An argument names another folder to write to.

mod chart;
mod costs;
mod page;
mod runs;
mod tables;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let docs = env::args_os().nth(1).map_or_else(|| workspace.join("../../docs"), PathBuf::from);
    fs::create_dir_all(&docs)?;

    let results = runs::measure(&workspace)?;
    let tables = tables::markdown(&results);
    println!("\n{tables}");
    page::replace_section(&docs.join("performance.md"), "results", &tables)?;
    page::replace_section(&docs.join("fast-path.md"), "costs", &costs::markdown(&results.release))?;
    fs::write(docs.join("performance.svg"), chart::svg(&results))
}

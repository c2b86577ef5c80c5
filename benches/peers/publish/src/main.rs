//! Runs every benchmark, then rewrites the results in docs/reference/performance.md, their chart,
//! and the costs in docs/guide/fast-path.md.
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
    for folder in ["guide", "images", "reference"] {
        fs::create_dir_all(docs.join(folder))?;
    }

    let results = runs::measure(&workspace)?;
    let tables = tables::markdown(&results);
    println!("\n{tables}");
    page::replace_section(&docs.join("reference/performance.md"), "results", &tables)?;
    page::replace_section(
        &docs.join("guide/fast-path.md"),
        "costs",
        &costs::markdown(&results.release),
    )?;
    fs::write(docs.join("images/performance.svg"), chart::svg(&results))
}

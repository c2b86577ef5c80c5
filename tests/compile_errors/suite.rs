//! Each mistake that must not compile, with its exact message and a twin that compiles.
//!
//! A case is a file in `check/`, which `cargo check` refuses, or in `build/`, which takes
//! `cargo build`. Its first line is its title. Its twin is the same file, with the text after
//! each `//=` in place of the line above. `TRYBUILD=overwrite` rewrites the messages, and then
//! `DOCS=overwrite` rewrites docs/reference/errors.md. trybuild leaves the library's line numbers out of a
//! message, so it changes only if a quoted line is reworded or moves to another file.

mod case;
mod docs;

use std::fs;
use std::path::Path;

use case::Case;

const MOST_LINES: usize = 22;

/// An unmet bound, for which rustc also lists the types that meet it; or a check that is in a
/// macro of the library, whose expansion it also shows.
const LONG: &[&str] = &[
    "missing_bound",
    "missing_bound_of_bundle",
    "missing_in_bundle",
    "missing_in_query",
    "missing_in_run",
    "signature_direct_term_by_value",
    "toggle_off",
];

/// With nothing that must pass, trybuild runs `cargo check`.
#[test]
fn mistakes_are_refused_by_cargo_check() {
    trybuild::TestCases::new().compile_fail("check/*.rs");
}

#[test]
fn direct_calls_are_refused_by_cargo_build_and_all_twins_run() {
    let (mut modules, mut calls) = (String::new(), String::new());
    for case in Case::all() {
        modules += &format!("mod {} {{\n{}}}\n", case.name, case.twin());
        calls += &format!("{}::main();\n", case.name);
    }
    let game = include_str!("game.rs");
    let twins = Path::new(env!("CARGO_TARGET_TMPDIR")).join("twins.rs");
    fs::write(&twins, format!("#![allow(unused)]\n{game}{modules}fn main() {{\n{calls}}}\n"))
        .unwrap();

    let cases = trybuild::TestCases::new();
    cases.pass(twins);
    cases.compile_fail("build/*.rs");
}

#[test]
fn each_mistake_gives_one_short_error_in_the_users_file() {
    for case in Case::all() {
        let (name, message) = (case.name.as_str(), case.message());
        let errors = message.lines().filter(|line| line.starts_with("error")).count();
        assert_eq!(errors, 1, "the errors of {name}");
        let is_long = message.lines().count() > MOST_LINES;
        assert_eq!(is_long, LONG.contains(&name), "whether {name} is long");
        assert!(message.contains(&format!("{name}.rs:")), "{name} has no line in its error");
        // rustc quotes the standard library only where `rust-src` is installed.
        assert!(!message.contains("$RUST"), "the error of {name} points into the standard library");
    }
}

#[test]
fn the_docs_show_every_case() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference/errors.md");
    let page = fs::read_to_string(&path).unwrap();
    let current = docs::with_tables(&page, &Case::all());
    if std::env::var_os("DOCS").is_some_and(|mode| mode == "overwrite") {
        fs::write(path, current).unwrap();
    } else {
        assert!(
            page == current,
            "docs/reference/errors.md is stale; run this test with DOCS=overwrite"
        );
    }
}

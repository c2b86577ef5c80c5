//! The rules, applied to `ecs/src`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::erasure::Erasure;
use crate::source::Crate;
use crate::{imports, names, sealing};

/// The core's layers, lowest first.
const CORE: &[&str] = &[
    "entity",
    "error",
    "time",
    "threads",
    "collections",
    "meta",
    "events",
    "progress",
    "raw",
    "world",
    "query",
    "system",
    "schedule",
];

/// The layers above the core, lowest first. Those in one row don't know of each other.
const ABOVE: &[&[&str]] = &[
    &["math"],
    &["random"],
    &["space"],
    &["encoding"],
    &["save"],
    &["template"],
    &["inspect"],
    &["sqlite", "mpi", "explorer"],
    &["macros", "__private", "prelude"],
];

/// The structs of `raw` whose fields a user's crate names, by hand or in a macro's output, and
/// the `unsafe fn`s that a macro's output calls.
const OPEN_IN_RAW: &[&str] = &["ListState", "Listing", "Loop", "Off", "fetch_termless", "relabel"];

/// Released names that two public types have.
const DEFINED_TWICE: &[&str] = &["Error"];

const ERASURE: Erasure = Erasure {
    core: CORE,
    erased: &[
        // Saves, snapshots and printers know a member only by its index.
        "meta/saving.rs",
        "raw/column.rs",
        "raw/resource.rs",
        "raw/schema.rs",
        // A panic's payload crosses threads.
        "raw/fork.rs",
    ],
    hot: &["raw", "query", "system", "schedule"],
    cold: &[
        "raw/component_writer.rs",
        "raw/dynamic.rs",
        "raw/erased.rs",
        "raw/mover.rs",
        "raw/prefab.rs",
        "raw/rebuild.rs",
    ],
};

fn library() -> Crate {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../ecs/src");
    Crate::read(|file| fs::read_to_string(folder.join(file)).ok())
}

#[track_caller]
fn assert_none(violations: BTreeSet<String>) {
    let lines = Vec::from_iter(violations);
    assert!(lines.is_empty(), "{} violations:\n{}", lines.len(), lines.join("\n"));
}

#[test]
fn no_import_runs_against_the_layers() {
    let layers: Vec<_> = CORE.chunks(1).chain(ABOVE.iter().copied()).collect();
    assert_none(imports::against_the_layers(&library(), &layers));
}

#[test]
fn no_files_import_each_other() {
    assert_none(imports::circles(&library()));
}

#[test]
fn sqlite_mpi_and_the_explorer_use_the_public_api() {
    let mut paths = imports::private_paths(&library(), &["sqlite", "mpi", "explorer"]);
    // Ranks and merges share one search for the handles in a value, which isn't worth making public.
    paths.retain(|path| !path.ends_with("`crate::encoding::for_each_handle`"));
    assert_none(paths);
}

#[test]
fn all_unsafe_is_in_raw() {
    assert_none(sealing::unsafe_outside_raw(&library()));
}

#[test]
fn raw_is_sealed() {
    assert_none(sealing::open_in_raw(&library(), OPEN_IN_RAW));
}

#[test]
fn the_core_hardly_names_serde() {
    assert_none(names::serde_lines(&library(), CORE, 15));
}

#[test]
fn no_type_name_is_defined_twice() {
    assert_none(names::types_defined_twice(&library(), DEFINED_TWICE));
}

#[test]
fn no_type_id_comes_between_a_system_and_its_data() {
    assert_none(ERASURE.violations(&library()));
}

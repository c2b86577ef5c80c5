//! Prints the public API in a file of rustdoc's JSON, an item a line.

mod hidden;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::hidden::HIDDEN;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = PathBuf::from(std::env::args().nth(1).ok_or("usage: list-api RUSTDOC_JSON")?);
    let mut krate = serde_json::from_slice(&fs::read(&json)?)?;
    hidden::anonymise(&mut krate, read_api(&json)?.items().map(|item| item.id().0));
    let anonymised = json.with_extension("anonymised.json");
    fs::write(&anonymised, krate.to_string())?;

    let api = read_api(&anonymised)?;
    // Sorted, since the order of `items` depends on where in the source each is.
    let mut lines = BTreeSet::new();
    let (mut in_trait_impl, mut in_hidden_impl) = (false, false);
    for line in api.items().map(|item| with_bounds_apart(&item.to_string())) {
        lines.extend(in_the_prelude(&line).map(|name| format!("pub use ecs::prelude::{name}")));
        let is_method = line.starts_with("pub fn ") && !is_free_function(&line);
        if !is_method && !line.starts_with("pub type ") {
            in_trait_impl = line.starts_with("impl") && line.contains(" for ");
            in_hidden_impl = in_trait_impl && line.contains(&format!("{HIDDEN} for "));
        }
        // The methods of a trait's impl follow from the impl.
        let is_implied = is_method && in_trait_impl;
        if !is_implied && !in_hidden_impl && is_informative(&line) {
            lines.insert(shortened(&line));
        }
    }
    lines.iter().for_each(|line| println!("{line}"));
    Ok(())
}

fn read_api(json: &Path) -> public_api::Result<public_api::PublicApi> {
    public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()
}

/// The name of the item that a line declares, if that is in the prelude.
fn in_the_prelude(line: &str) -> Option<&str> {
    let (keywords, path) = line.split_once("pub ")?.1.split_once("ecs::prelude::")?;
    let (name, rest) = path.split_at(path.find(|c| !is_in_a_name(c)).unwrap_or(path.len()));
    let is_declaration = !keywords.contains(['<', '(', ':']);
    (is_declaration && !rest.starts_with("::") && !rest.contains(">::")).then_some(name)
}

fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// `public-api` writes `Iterator<Item: Clone>` with nothing after `Item`.
fn with_bounds_apart(line: &str) -> String {
    let mut line = line.to_owned();
    for root in ["core::", "ecs::", HIDDEN] {
        let starts = line.rmatch_indices(root).map(|(at, _)| at);
        let joined: Vec<_> =
            starts.filter(|&at| line[..at].ends_with(char::is_alphanumeric)).collect();
        joined.into_iter().for_each(|at| line.insert_str(at, ": "));
    }
    line
}

fn is_free_function(line: &str) -> bool {
    let path = line.split(['(', '<']).next().unwrap_or(line);
    path.starts_with("pub fn ecs::") && !path.contains(char::is_uppercase)
}

/// Leaves out the prelude's second copy of each item, the tuples between three and the longest,
/// and the marker traits that follow from private fields by accident. `Send` and `Sync` stay.
fn is_informative(line: &str) -> bool {
    const MARKERS: [&str; 6] =
        ["Freeze", "RefUnwindSafe", "StructuralPartialEq", "Unpin", "UnsafeUnpin", "UnwindSafe"];
    let is_marker = |name: &&str| line.contains(&format!("::{name} for "));
    let is_middling_tuple = line.contains("T2") && !line.contains("T15");
    !line.contains("ecs::prelude::") && !is_middling_tuple && !MARKERS.iter().any(is_marker)
}

/// Without the modules of the standard library's items, which move between releases of Rust.
fn shortened(line: &str) -> String {
    let pieces = line.split_inclusive(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    let is_standard =
        |piece: &str| ["core::", "alloc::", "std::"].iter().any(|s| piece.starts_with(s));
    pieces
        .map(
            |piece| {
                if is_standard(piece) { piece.rsplit("::").next().unwrap_or(piece) } else { piece }
            },
        )
        .collect()
}

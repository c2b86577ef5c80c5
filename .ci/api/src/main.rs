//! Prints the public API in a file of rustdoc's JSON, an item a line.

use std::collections::HashSet;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args().nth(1).ok_or("usage: list-api RUSTDOC_JSON")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let (mut seen, mut in_trait_impl) = (HashSet::new(), false);
    for line in api.items().map(ToString::to_string) {
        let is_method = line.starts_with("pub fn ") && !is_free_function(&line);
        if !is_method && !line.starts_with("pub type ") {
            in_trait_impl = line.starts_with("impl") && line.contains(" for ");
        }
        // The methods of a trait's impl follow from the impl.
        if !(is_method && in_trait_impl) && is_informative(&line) && seen.insert(line.clone()) {
            println!("{}", shortened(&line));
        }
    }
    Ok(())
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

//! Rules on the names of types and features.

use std::collections::{BTreeMap, BTreeSet};

use crate::source::{Crate, type_definition};

/// The names that more than one module gives to a type or a trait. The files that stand for one
/// module in different configurations count once.
pub fn types_defined_twice(source: &Crate, allowed: &[&str]) -> BTreeSet<String> {
    let mut modules = BTreeMap::<String, BTreeSet<String>>::new();
    for module in &source.modules {
        for (name, _) in module.items.iter().filter_map(type_definition) {
            modules.entry(name.to_string()).or_default().insert(module.path.join("::"));
        }
    }
    (modules.into_iter())
        .filter(|(name, modules)| {
            modules.len() > if allowed.contains(&name.as_str()) { 2 } else { 1 }
        })
        .map(|(name, modules)| format!("`{name}`: {}", Vec::from_iter(modules).join(", ")))
        .collect()
}

/// The lines of these layers that name the feature `serde`, if there are more than `limit`.
pub fn serde_lines(source: &Crate, layers: &[&str], limit: usize) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for module in source.modules.iter().filter(|module| layers.contains(&module.layer())) {
        let lines = (1..).zip(source.files[&module.file].lines());
        let lines = lines.filter(|(_, text)| text.contains(r#"feature = "serde""#));
        found.extend(lines.map(|(line, _)| format!("{}:{line}", module.file)));
    }
    if found.len() > limit { found } else { BTreeSet::new() }
}

#[test]
fn a_type_name_has_one_meaning() {
    let source = Crate::sample(&[
        ("lib.rs", r#"mod a; #[cfg_attr(x, path = "twin.rs")] mod b;"#),
        ("a.rs", "struct Parts; enum Kind {} #[cfg(test)] mod tests { struct Pool; }"),
        ("b.rs", "trait Parts {} type Kind = (); struct Pool;"),
        ("twin.rs", "struct Pool;"),
    ]);
    assert_eq!(Vec::from_iter(types_defined_twice(&source, &["Kind"])), ["`Parts`: a, b"]);
}

#[test]
fn lines_that_name_serde_are_counted_in_the_core() {
    let text =
        "#[cfg(feature = \"serde\")]\nfn f() {}\n#[cfg(not(feature = \"serde\"))]\nfn f() {}";
    let files = [("lib.rs", "mod core; mod save;"), ("core.rs", text), ("save.rs", text)];
    let source = Crate::sample(&files);
    assert!(serde_lines(&source, &["core"], 2).is_empty());
    assert_eq!(Vec::from_iter(serde_lines(&source, &["core"], 1)), ["core.rs:1", "core.rs:3"]);
}

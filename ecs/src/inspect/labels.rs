//! What the views of a world call its components and relations.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use crate::meta::Name;
use crate::raw::{ComponentInfo, Listing};

pub fn infos(modules: &'static [&Listing]) -> impl Iterator<Item = &'static ComponentInfo> {
    modules.iter().flat_map(|module| module.components)
}

/// A name for each, by index, with its type arguments, and with its path if another is alike.
pub fn labels(modules: &'static [&Listing]) -> Vec<String> {
    let short = |info: &ComponentInfo| match info.name {
        Name { stable: Some(name), .. } => name.into(),
        Name { key: Name::UNKNOWN, .. } => shortened((info.type_name)(), 1),
        Name { written, .. } => written.into(),
    };
    let mut uses = BTreeMap::new();
    infos(modules).for_each(|info| *uses.entry(short(info)).or_insert(0) += 1);
    let label = |info: &ComponentInfo| match short(info) {
        name if uses[&name] == 1 || info.name.stable.is_some() => name,
        _ => (info.type_name)().into(),
    };
    infos(modules).map(label).collect()
}

/// A type's name with each path in it cut to this many of its last segments.
pub fn shortened(type_name: &str, segments: usize) -> String {
    let ends_a_path = |c: char| !(c.is_alphanumeric() || "_:{}".contains(c));
    let cut = |path: &str| path.rmatch_indices("::").nth(segments - 1).map_or(0, |(at, _)| at + 2);
    type_name.split_inclusive(ends_a_path).map(|path| &path[cut(path)..]).collect()
}

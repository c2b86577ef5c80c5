//! What the views of a world call its components and relations.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use crate::raw::{ComponentInfo, Listing};

pub fn infos(modules: &'static [&Listing]) -> impl Iterator<Item = &'static ComponentInfo> {
    modules.iter().flat_map(|module| module.components)
}

/// A name for each component and relation, by index. A name has its type arguments, and also its
/// path if another name would be the same.
pub fn labels(modules: &'static [&Listing]) -> Vec<String> {
    let short = |info: &ComponentInfo| info.name.label(info.type_name);
    let mut uses = BTreeMap::new();
    infos(modules).for_each(|info| *uses.entry(short(info)).or_insert(0) += 1);
    let label = |info: &ComponentInfo| match short(info) {
        name if uses[&name] == 1 || info.name.stable.is_some() => name,
        _ => (info.type_name)().into(),
    };
    infos(modules).map(label).collect()
}

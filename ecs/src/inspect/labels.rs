//! What the views of a world call its components and relations.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use crate::meta::shortened;
use crate::raw::{ComponentInfo, Listing};

#[inline]
pub fn infos(modules: &'static [&Listing]) -> impl Iterator<Item = &'static ComponentInfo> {
    modules.iter().flat_map(|module| module.components)
}

/// A name for each component and relation, by index. A name has its type arguments, and also its
/// path if another name would be the same.
#[inline]
pub fn labels(modules: &'static [&Listing]) -> Vec<String> {
    let mut uses = BTreeMap::new();
    infos(modules).for_each(|info| *uses.entry(short_label(info)).or_insert(0) += 1);
    let label = |info: &ComponentInfo| match short_label(info) {
        name if uses[&name] == 1 || info.name.stable.is_some() => name,
        _ => (info.type_name)().into(),
    };
    infos(modules).map(label).collect()
}

/// A member's stable name, or else its name in errors without the paths.
#[inline]
fn short_label(info: &ComponentInfo) -> String {
    match info.name.stable {
        Some(stable) => stable.into(),
        None if info.name.is_generic() => shortened((info.type_name)(), 1),
        None => info.name.written.into(),
    }
}

//! The entries of a schema's tables for a relation, which depend on the traits of its data.

use core::fmt::Debug;

use super::probe::Probe;
use crate::raw::{ComponentCloner, LinkData, Linkage, Printer, Relation};

impl<R: Relation<Data: Clone>> Probe<Linkage<R>> {
    pub const COMPONENT_CLONER: Option<ComponentCloner> =
        if R::LINKING.has_values() { Some(ComponentCloner::of_links::<R>()) } else { None };
}

impl<R: LinkData + Debug> Probe<Linkage<R>> {
    pub const PRINTER: Option<Printer> = Some(|value, f| value.link_value::<R>().fmt(f));
}

#[cfg(feature = "serde")]
impl<R: LinkData + crate::save::glue::Saveable> Probe<Linkage<R>> {
    pub const COMPONENT_CODEC: Option<crate::meta::Erased> =
        Some(crate::meta::Erased(&const { crate::save::glue::LinkCodec::of::<R>() }));
}

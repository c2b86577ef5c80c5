//! The probes by which a schema finds its observers, the functions that move its components, and those
//! that clone, print and save the data of its relations.

use core::fmt::Debug;

use super::probe::Probe;
use crate::meta::{Diagnostic, Rule};
use crate::raw::{
    Component, ComponentCloner, GroupKind, LinkData, Linkage, ListEntry, Listing, Mover, Node,
    NodeKind, Observer, ObserversIn, Printer, Relation,
};
use crate::schedule::check_members;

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

impl<C: Component + Clone> Probe<C> {
    pub const MOVER: Option<Mover> = Some(Mover::cloning::<C>());
}

/// The fallback for a component that isn't `Clone`.
pub trait FallbackMover {
    const MOVER: Option<Mover>;
}

impl<C: Component> FallbackMover for Probe<C> {
    const MOVER: Option<Mover> = Some(Mover::of::<C>());
}

impl<M: ObserversIn<S>, S> Probe<M, S> {
    pub const OBSERVERS: ObserversOf<M, S> =
        ObserversOf(Some(M::OBSERVERS), core::marker::PhantomData);
}

/// The observers of the module `M`, if the schema `S` can run them all. Only this file makes one, so a
/// trait of the user's can't give a schema the observers of another.
pub struct ObserversOf<M, S>(Option<&'static [Observer]>, core::marker::PhantomData<fn(M, S)>);

impl<M, S> ObserversOf<M, S> {
    pub const fn list(self) -> &'static [Observer] {
        if let Some(list) = self.0 { list } else { &[] }
    }

    pub const fn fit(self) -> bool {
        self.0.is_some()
    }
}

/// The fallback for observers that the schema can't run, which its checks then report.
pub trait FallbackObservers<M, S> {
    const OBSERVERS: ObserversOf<M, S> = ObserversOf(None, core::marker::PhantomData);
}

impl<M, S> FallbackObservers<M, S> for Probe<M, S> {}

/// Checks one entry of `observers(..)`. `entry` is a list of its node alone.
pub const fn check_listed_observer(
    entry: &'static [ListEntry],
    modules: &[&Listing],
    rules: &[Rule],
) -> Option<Diagnostic> {
    if let [only] = entry
        && let NodeKind::System(system, ..) = only.node().kind()
    {
        return crate::raw::check_observer(system, rules);
    }
    match check_members(&Node::list(0, GroupKind::InOrder, entry), modules) {
        None => Some(Diagnostic::new(
            "an observer is one system, and this is a group; list its systems one by one",
        )),
        missing => missing,
    }
}

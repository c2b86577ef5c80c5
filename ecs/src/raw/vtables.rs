//! What can be done with a member only if it has some trait: printing, cloning and saving.
//!
//! Only a schema's derive sees concrete types, so it makes a table for each ability, with
//! `None` for a member that lacks it. Each table is a constant of its own, so the code that it
//! points at is built only for a program that uses that ability.

use core::fmt;

use super::cell::{CellMut, CellRef};
use super::component::Component;
use super::copy::ComponentCloner;
use super::idle::ColumnSlice;
use super::listing::Listing;
use crate::meta::{Erased, each};

/// For each of a module's components and resources, in the order of its listing.
#[doc(hidden)]
pub struct VTables<C: 'static, R: 'static = ()> {
    pub components: &'static [Option<C>],
    pub resources: &'static [Option<R>],
}

impl<C, R> VTables<C, R> {
    /// For each component of a schema, by index.
    pub(crate) fn components(modules: &[Self]) -> impl Iterator<Item = Option<&'static C>> {
        modules.iter().flat_map(|module| module.components).map(Option::as_ref)
    }

    pub(crate) fn component(modules: &[Self], index: usize) -> Option<&'static C> {
        let mut all = modules.iter().flat_map(|module| module.components);
        all.nth(index)?.as_ref()
    }

    /// For each resource of a schema, by index.
    pub(crate) fn resources(modules: &[Self]) -> impl Iterator<Item = Option<&'static R>> {
        modules.iter().flat_map(|module| module.resources).map(Option::as_ref)
    }

    /// The name and the kind of a schema's first member that needs the ability and lacks it.
    /// Relations and external resources never need one.
    pub(crate) const fn first_lacking(
        tables: &[Self],
        mut modules: &[&Listing],
        spare_transient: bool,
    ) -> Option<(&'static str, &'static str)> {
        each!(able in tables => {
            let (module, mut at) = (modules[0], 0);
            modules = modules.split_at(1).1;
            each!(info in module.components => {
                let is_spared = info.role.linking().is_some() || spare_transient && info.transient;
                if able.components[at].is_none() && !is_spared {
                    return Some((info.name.written, "component"));
                }
                at += 1;
            });
            at = 0;
            each!(info in module.resources => {
                let is_spared = info.external || spare_transient && info.transient;
                if able.resources[at].is_none() && !is_spared {
                    return Some((info.name.written, if info.event { "event" } else { "resource" }));
                }
                at += 1;
            });
        });
        None
    }
}

#[doc(hidden)]
pub type Printers = VTables<Printer>;

#[doc(hidden)]
pub type Printer = fn(ColumnSlice<'_>, &mut fmt::Formatter<'_>) -> fmt::Result;

pub fn print<C: Component + fmt::Debug>(
    values: ColumnSlice<'_>,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    values.try_for_each(|value: &C| value.fmt(f))
}

#[doc(hidden)]
pub type Cloners = VTables<ComponentCloner, ResourceCloner>;

/// Makes a resource's cell a clone of another.
#[doc(hidden)]
pub type ResourceCloner = fn(CellMut<'_>, CellRef<'_>);

pub fn clone_cell<R: Clone + 'static>(to: CellMut<'_>, from: CellRef<'_>) {
    to.copy_from::<R>(from);
}

#[doc(hidden)]
pub type Codecs = VTables<Erased, Erased>;

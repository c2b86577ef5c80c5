//! What can be done with a member only if it has some trait: printing, cloning and saving.
//!
//! Only a schema's derive sees concrete types, so it makes a table for each ability, with
//! `None` for a member that lacks it. Each table is a constant of its own, so the code that it
//! points at is built only for a program that uses that ability.

use core::fmt;

use crate::storage::{Component, ComponentCloner, Layout};

/// For each of a module's components and resources, in the order of its listing.
#[doc(hidden)]
pub struct Abilities<C: 'static, R: 'static = ()> {
    pub components: &'static [Option<C>],
    pub resources: &'static [Option<R>],
}

impl<C, R> Abilities<C, R> {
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
}

#[doc(hidden)]
pub type Printers = Abilities<Printer>;

/// Prints a row of a column of its component. The row holds a value that nothing is writing.
#[doc(hidden)]
pub type Printer = unsafe fn(*mut u8, usize, &mut fmt::Formatter<'_>) -> fmt::Result;

/// # Safety
///
/// As for a [`Printer`] of `C`.
pub unsafe fn print<C: Component + fmt::Debug>(
    column: *mut u8,
    row: usize,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    // SAFETY: the caller's promise.
    unsafe { C::Layout::peek(C::Layout::row(column, row), |value| value.fmt(f)) }
}

#[doc(hidden)]
pub type Cloners = Abilities<ComponentCloner, ResourceCloner>;

/// Makes a resource's cell a clone of another. Nothing else is using the second, or writing the first.
#[doc(hidden)]
pub type ResourceCloner = unsafe fn(*mut u8, *mut u8);

/// # Safety
///
/// As for a [`ResourceCloner`] of `R`.
pub unsafe fn clone_cell<R: Clone>(from: *mut u8, to: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe { (*to.cast::<Option<R>>()).clone_from(&*from.cast()) }
}

#[doc(hidden)]
pub type Codecs = Abilities<ComponentCodec, ResourceCodec>;

#[cfg(feature = "serde")]
pub use crate::save::glue::{CatalogueCell, ComponentCodec, ResourceCodec};
#[cfg(not(feature = "serde"))]
pub use unsaved::{CatalogueCell, ComponentCodec, ResourceCodec};

/// What the derive's output names in their place without the feature `serde`.
#[cfg(not(feature = "serde"))]
mod unsaved {
    pub enum ComponentCodec {}
    pub enum ResourceCodec {}
    #[doc(hidden)]
    pub struct CatalogueCell;

    impl CatalogueCell {
        pub const fn empty() -> Self {
            Self
        }
    }
}

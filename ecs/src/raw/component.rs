//! What the storage must know about a component type.

use alloc::boxed::Box;
use core::any::TypeId;
use core::ptr;

use super::index::Compare;
use super::journal::Tracker;
use super::layout::{Layout, Whole};
use crate::meta::{Definition, Home, Name, Role, Saving};

/// Data that an entity can have. Derive it: see [`macro@crate::Component`] for the options.
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "not a component",
    note = "add `#[derive(Component)]` to it; a resource is reached through `Res<..>` or `ResMut<..>`"
)]
pub unsafe trait Component: Send + Sync + Sized + 'static {
    #[doc(hidden)]
    type Layout: Layout<Self>;
    #[doc(hidden)]
    type Presence: Presence;
    /// The module that lists it, or `()`.
    #[doc(hidden)]
    type Home: Home;
    /// The type that carries its `requires` and `excludes`: itself, or `()`.
    #[doc(hidden)]
    type Rules;
    #[doc(hidden)]
    const NAME: Name;
    #[doc(hidden)]
    const TRACKED: bool = false;
    #[doc(hidden)]
    const KEEPS_PREVIOUS: bool = false;
    /// For a tracked component that is `Clone`.
    #[doc(hidden)]
    const CLONE: Option<fn(&Self) -> Self> = None;
    #[doc(hidden)]
    const TYPE_NAME: fn() -> &'static str = core::any::type_name::<Self>;
    /// The name and the type of each field, as they are written. An enum has none.
    #[doc(hidden)]
    const FIELDS: &'static [(&'static str, &'static str)] = &[];
    #[doc(hidden)]
    const DEFINITION: Definition = Definition::Declared;
    #[doc(hidden)]
    const ROLE: Role = Role::Plain;
    /// For a key or an index.
    #[doc(hidden)]
    const COMPARE: Option<Compare<Self>> = None;
    #[doc(hidden)]
    const TRANSIENT: bool = false;
    #[doc(hidden)]
    const SAVING: Saving<Self> = Saving::PLAIN;
}

/// A component with `#[component(track)]`.
#[diagnostic::on_unimplemented(
    message = "changes to `{Self}` aren't tracked",
    label = "needs a tracked component",
    note = "add `#[component(track)]` to `{Self}`"
)]
pub trait Tracked: Component {}

/// A component with `#[component(toggle)]`.
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be disabled",
    label = "needs a toggled component",
    note = "add `#[component(toggle)]` to `{Self}`"
)]
pub unsafe trait Toggleable: Component {}

/// How to tell whether an entity has a component. It is a type of its own so that all
/// components that answer alike share one copy of the matching code.
pub trait Presence: Copy + Send + Sync + 'static {
    const SPARSE: bool;
    const TOGGLE: bool;
}

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Stored<const SPARSE: bool, const TOGGLE: bool>;

impl<const SPARSE: bool, const TOGGLE: bool> Presence for Stored<SPARSE, TOGGLE> {
    const SPARSE: bool = SPARSE;
    const TOGGLE: bool = TOGGLE;
}

pub type MoveRow = unsafe fn(*mut u8, usize, usize, *mut u8, usize);
pub type RetireRow = unsafe fn(*mut u8, usize, usize);

/// A component's layout and row operations, for the code that moves a whole entity.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct ComponentInfo {
    pub(crate) name: Name,
    pub(super) type_id: TypeId,
    pub(crate) type_name: fn() -> &'static str,
    pub(crate) fields: &'static [(&'static str, &'static str)],
    pub(crate) role: Role,
    pub(crate) transient: bool,
    pub(crate) home: u64,
    pub(crate) sparse: bool,
    pub(crate) toggle: bool,
    pub(crate) split: bool,
    pub(crate) tracker: Option<fn() -> Box<Tracker>>,
    pub(crate) row_bytes: usize,
    pub(crate) align: usize,
    pub(crate) move_row: MoveRow,
    pub(crate) retire_row: RetireRow,
    pub(crate) drop_rows: Option<unsafe fn(*mut u8, usize, usize)>,
}

impl ComponentInfo {
    pub const fn of<C: Component>() -> Self {
        Self {
            name: C::NAME,
            type_id: TypeId::of::<C>(),
            type_name: C::TYPE_NAME,
            fields: C::FIELDS,
            role: C::ROLE,
            transient: C::TRANSIENT,
            home: C::Home::KEY,
            sparse: C::Presence::SPARSE,
            toggle: C::Presence::TOGGLE,
            split: C::Layout::SPLIT,
            tracker: if C::TRACKED { Some(Tracker::new::<C>) } else { None },
            row_bytes: C::Layout::ROW_BYTES,
            align: align_of::<C>(),
            move_row: C::Layout::move_row,
            retire_row: C::Layout::retire_row,
            drop_rows: if core::mem::needs_drop::<C>() { Some(drop_rows::<C>) } else { None },
        }
    }

    /// For code that isn't hot enough to trust an index.
    #[inline]
    pub(crate) fn assert_is<C: Component>(&self) {
        assert!(self.type_id == TypeId::of::<C>(), "it is the index of this component");
    }

    /// The name for error messages: with its type arguments, if it has any.
    pub(crate) fn display_name(&self) -> &'static str {
        self.name.in_errors(self.type_name)
    }
}

/// # Safety
///
/// The `count` rows from `first` hold values of `C` that nothing will use again.
unsafe fn drop_rows<C>(column: *mut u8, first: usize, count: usize) {
    // SAFETY: a type with drop glue isn't `Copy`, so its column is an array of whole values.
    unsafe { ptr::slice_from_raw_parts_mut(Whole::at::<C>(column, first), count).drop_in_place() }
}

//! Typed borrows of one value, which look the same whatever its layout.
//!
//! Invariants, which follow (1) to (7) in `storage.rs`:
//! 8. The row of a [`Ref`] holds a `C` that nothing writes while the guard's borrow lasts.
//! 9. The row of a [`Mut`] holds a `C` that nothing else uses while the guard's borrow lasts. Its
//!    mark, and a kernel's copy, are borrowed for as long.

use core::cmp::Ordering;
use core::fmt;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::{Deref, DerefMut};

use super::component::Component;
use super::layout::{ColumnLayout, InPlace, Never};
use super::scalars::Address;
use crate::collections::Dirty;

type LocalCopy<C> = <<C as Component>::Layout as ColumnLayout<C>>::Local;

/// A shared borrow of a component. It derefs to `C`, and holds a copy if `C` is split.
///
/// As a query term, it reads `C` and gives this guard in `for_each` too.
pub struct Ref<'a, C: Component> {
    /// The value, if it is whole.
    whole: *mut u8,
    local: LocalCopy<C>,
    borrow: PhantomData<&'a C>,
}

/// A mutable borrow of a component. It derefs to `C`.
///
/// If `C` is split, this holds a copy and stores it when dropped; leaking it loses the
/// writes. As a query term, it writes `C` and gives this guard in `for_each` too. A tracked
/// component then counts as changed only if the guard is used mutably.
pub struct Mut<'a, C: Component> {
    at: Address,
    local: LocalCopy<C>,
    /// If not null, a kernel's own copy, which takes the writes in place of the row.
    copy: *mut u8,
    mark: Mark,
    never: Never,
    borrow: PhantomData<&'a mut C>,
}

/// Where to note a write, if the component is tracked.
#[derive(Clone, Copy)]
pub enum Mark {
    None,
    /// An entity's bit, in a set that other threads may be marking.
    Shared(*const Dirty, u32),
    /// The same, for a borrower that has the whole world.
    Alone(*const Dirty, u32),
    /// A lane's bit, in a word that the kernel reads when its block ends.
    Lane(*mut u64, u64),
}

impl Mark {
    /// # Safety
    ///
    /// It was made for `C`, and what it points at is still borrowed.
    #[inline(always)]
    pub(super) unsafe fn set<C: Component>(self) {
        if C::TRACKED {
            // SAFETY: the dirty set or the word of lanes is still borrowed, as `set` requires.
            unsafe {
                match self {
                    Self::None => {}
                    Self::Shared(dirty, index) => (*dirty).mark(index),
                    Self::Alone(dirty, index) => (*dirty).mark_alone(index),
                    Self::Lane(lanes, bit) => *lanes |= bit,
                }
            }
        }
    }
}

impl<'a, C: Component> Ref<'a, C> {
    /// Borrows a value that is in no column.
    pub(crate) fn of(value: &'a C) -> Self {
        let whole = core::ptr::from_ref(value).cast_mut().cast();
        Self { whole, local: C::Layout::local(value), borrow: PhantomData }
    }

    /// # Safety
    ///
    /// `at` holds a `C` that nothing writes during `'a`.
    #[inline(always)]
    pub(super) unsafe fn new(at: Address) -> Self {
        // SAFETY: the row holds a `C` that nothing writes (8).
        Self { whole: at.whole(), local: unsafe { C::Layout::fetch(at) }, borrow: PhantomData }
    }

    /// # Safety
    ///
    /// As for [`new`](Self::new), and `copy` is what was fetched from `at`.
    #[inline(always)]
    pub(super) unsafe fn of_copy(at: Address, copy: *const LocalCopy<C>) -> Self {
        // SAFETY: `copy` holds what was fetched from the row, which is `()` or a `Copy` component.
        Self { whole: at.whole(), local: unsafe { copy.read() }, borrow: PhantomData }
    }

    /// A plain reference with the borrow's full lifetime, for a component that isn't split.
    #[inline]
    pub fn into_inner(self) -> &'a C
    where
        C::Layout: InPlace<C>,
    {
        // SAFETY: a whole value is at its address, and nothing writes it during `'a` (8).
        unsafe { &*self.whole.cast() }
    }
}

impl<'a, C: Component> Mut<'a, C> {
    /// # Safety
    ///
    /// `at` holds a `C` that nothing else uses during `'a`, and the mark is its own.
    #[inline(always)]
    pub(super) unsafe fn new(at: Address, mark: Mark, never: Never) -> Self {
        // SAFETY: the row holds a `C` that nothing else uses (9).
        let local = unsafe { C::Layout::fetch(at) };
        Self { at, local, copy: core::ptr::null_mut(), mark, never, borrow: PhantomData }
    }

    /// # Safety
    ///
    /// As for [`new`](Self::new), and `copy` is what was fetched from `at`, lent for `'a` too.
    #[inline(always)]
    pub(super) unsafe fn of_copy(at: Address, copy: *mut LocalCopy<C>, mark: Mark) -> Self {
        // SAFETY: `copy` holds what was fetched from the row, which is `()` or a `Copy` component.
        let local = unsafe { copy.read() };
        Self { at, local, copy: copy.cast(), mark, never: Never::PLAINLY, borrow: PhantomData }
    }

    /// A plain reference with the borrow's full lifetime, for a component that isn't split.
    #[inline]
    pub fn into_inner(self) -> &'a mut C
    where
        C::Layout: InPlace<C>,
    {
        // SAFETY: the mark is that of this value, and is still borrowed (9).
        unsafe { self.mark.set::<C>() };
        // SAFETY: a whole value is at its address, and nothing else uses it during `'a` (9).
        unsafe { &mut *ManuallyDrop::new(self).at.whole() }
    }
}

impl<C: Component> DerefMut for Mut<'_, C> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut C {
        // SAFETY: the mark is that of this value, and is still borrowed (9).
        unsafe { self.mark.set::<C>() };
        // SAFETY: `locate` gives the guard's own copy, or the row, which nothing else uses (9).
        unsafe { &mut *C::Layout::locate(self.at.whole(), &raw mut self.local) }
    }
}

impl<C: Component> Drop for Mut<'_, C> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the row and a kernel's copy are still borrowed (9). The local copy is `()` or a
        // `Copy` component, so it can be read twice.
        unsafe {
            if self.copy.is_null() {
                C::Layout::write_back(self.at, &self.local, self.never);
            } else {
                self.copy.cast::<LocalCopy<C>>().write((&raw const self.local).read());
            }
        }
    }
}

macro_rules! guards {
    ($($guard:ident |$this:ident| $whole:expr;)*) => {$(
        // SAFETY: a guard acts as a reference to a component, which is `Send + Sync`.
        unsafe impl<C: Component> Send for $guard<'_, C> {}
        // SAFETY: a shared guard only reads its component, which is `Sync`.
        unsafe impl<C: Component> Sync for $guard<'_, C> {}

        impl<C: Component> Deref for $guard<'_, C> {
            type Target = C;

            #[inline(always)]
            fn deref(&self) -> &C {
                let $this = self;
                // SAFETY: `locate` gives the guard's own copy, or the row, which nothing writes
                // while the guard is shared (8, 9).
                unsafe { &*C::Layout::locate($whole, &raw const self.local as *mut _) }
            }
        }

        impl<C: Component + PartialEq> PartialEq<C> for $guard<'_, C> {
            fn eq(&self, other: &C) -> bool {
                **self == *other
            }
        }

        impl<C: Component + fmt::Debug> fmt::Debug for $guard<'_, C> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                C::fmt(self, f)
            }
        }

        impl<C: Component + fmt::Display> fmt::Display for $guard<'_, C> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                C::fmt(self, f)
            }
        }
    )*};
}

guards! {
    Ref |guard| guard.whole.cast();
    Mut |guard| guard.at.whole();
}

/// A component whose guards can be compared with each other, as its values can.
///
/// For any component, `*a == *b` compares two guards' values, and `a == value` a guard with a value.
/// This trait adds `a == b`, `a < b` and `Ord`, so that options and tuples of guards can be compared
/// too, and a query item can derive `PartialEq`. The price is that `a == Default::default()` no longer
/// tells the compiler which type is meant.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component, Debug, PartialEq)]
/// struct Health(i32);
/// impl ecs::CompareGuards for Health {}
/// # #[derive(Schema)] #[schema(components(Health))] struct Game;
/// # let mut world = World::<Game>::new();
///
/// let twins = [world.spawn(Health(3)), world.spawn(Health(3))];
/// assert_eq!(world.get::<Health>(twins[0]), world.get::<Health>(twins[1]));
/// ```
pub trait CompareGuards: Component + PartialEq {}

macro_rules! comparisons {
    ($($guard:ident: $($other:ident)*;)*) => {$(
        $(
            impl<C: CompareGuards> PartialEq<$other<'_, C>> for $guard<'_, C> {
                fn eq(&self, other: &$other<'_, C>) -> bool {
                    **self == **other
                }
            }

            impl<C: CompareGuards + PartialOrd> PartialOrd<$other<'_, C>> for $guard<'_, C> {
                fn partial_cmp(&self, other: &$other<'_, C>) -> Option<Ordering> {
                    C::partial_cmp(self, other)
                }
            }
        )*

        impl<C: CompareGuards + Eq> Eq for $guard<'_, C> {}

        impl<C: CompareGuards + Ord> Ord for $guard<'_, C> {
            fn cmp(&self, other: &Self) -> Ordering {
                C::cmp(self, other)
            }
        }
    )*};
}

comparisons! {
    Ref: Ref Mut;
    Mut: Ref Mut;
}

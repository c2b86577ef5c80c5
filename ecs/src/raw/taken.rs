//! Taking values from an entity, and putting a bundle together from them.

use core::marker::PhantomData;

use super::component::Component;
use super::schema::Has;
use super::storage::Storage;
use super::typed_store::{StoreMut, StoreRef};
use crate::entity::{Entity, Location};

/// Gives a bundle the values of one entity of a `World<S>`.
#[doc(hidden)]
pub struct BundleSource<'w, S> {
    storage: &'w mut Storage,
    entity: Entity,
    /// Where the entity is, if it is to move once all the values are taken. Otherwise each value moves it.
    at: Option<Location>,
    /// A bit for each `Option` that is yet to be reached, which is set if that is to be taken.
    options: u64,
    is_missing: bool,
    schema: PhantomData<fn(S) -> S>,
}

impl<'w, S> BundleSource<'w, S> {
    /// # Safety
    ///
    /// The storage is that of a `World<S>`, and the bundle has no component twice. If `at` is given, the
    /// entity is there, and moves to a table without the values before any of the user's code runs.
    #[inline(always)]
    pub(super) unsafe fn new(
        storage: &'w mut Storage,
        entity: Entity,
        at: Option<Location>,
        options: u64,
    ) -> Self {
        Self { storage, entity, at, options, is_missing: false, schema: PhantomData }
    }

    /// The value of `C`, or `None` if there is none, or if the journal has kept it.
    #[inline(always)]
    pub(super) fn take<C: Component>(&mut self) -> Option<C>
    where
        S: Has<C>,
    {
        // SAFETY: `Has` gives the index of `C` in the storage of a `World<S>`.
        let store = unsafe { StoreMut::at(self.storage, S::INDEX) };
        match self.at {
            // SAFETY: by the contract of `new`, the entity is there, and gives the value up.
            Some(at) => unsafe { store.extract(self.entity, at) },
            None => store.take(self.entity).unwrap_or_else(|| {
                self.is_missing = true;
                None
            }),
        }
    }

    /// Whether to take the components in the next `Option`.
    #[inline(always)]
    pub(super) fn takes_option(&mut self) -> bool {
        let is_some = self.options & 1 != 0;
        self.options >>= 1;
        is_some
    }

    /// Whether a value couldn't be taken by itself, since it or its entity isn't there.
    #[inline(always)]
    pub(super) fn is_missing(&self) -> bool {
        self.is_missing
    }
}

/// Puts a `B` together from the values that were taken.
#[doc(hidden)]
pub trait Assemble<S, B>: FnOnce(Journals<'_, S>) -> B {}

impl<S, B, F: FnOnce(Journals<'_, S>) -> B> Assemble<S, B> for F {}

/// The journals of a `World<S>` on which no system runs.
#[doc(hidden)]
pub struct Journals<'a, S>(pub(super) &'a Storage, pub(super) PhantomData<fn(S) -> S>);

always_copy!(Journals<'_, S>);

impl<S> Journals<'_, S> {
    /// A value that was taken, or else a clone of the one that the journal has just kept.
    #[inline(always)]
    pub(super) fn or_clone<C: Component>(self, taken: Option<C>) -> C
    where
        S: Has<C>,
    {
        let kept = || {
            let clone = C::CLONE?;
            // SAFETY: the storage is that of an idle `World<S>`, in which `Has` gives the index of `C`.
            let removals = unsafe { StoreRef::<C>::at(self.0, S::INDEX) }.removals();
            Some(clone(&removals.wanted().last()?.value))
        };
        taken.or_else(kept).expect("the journal has the value")
    }
}

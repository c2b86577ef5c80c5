//! Borrows of one component that look the same whatever its layout.

use core::fmt;
use core::hash::{BuildHasher, Hash};
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::{Deref, DerefMut};

use super::block::Address;
use super::component::{Component, Presence};
use super::journal::{Journal, Removal};
use super::layout::{InPlace, Layout, Never};
use super::schema::{Has, Schema};
use super::storage::Storage;
use super::store::Store;
use super::world::World;
use crate::collections::{Channel, Dirty};
use crate::entity::{Entity, Slots};
use crate::meta::{Access, ENABLED, Mode, check_writes, emit_error};

impl<S: Schema> World<S> {
    /// An entity's component, unless it lacks it, it is disabled, or the handle is stale.
    #[inline]
    pub fn get<C: Component>(&self, entity: Entity) -> Option<Ref<'_, C>>
    where
        S: Has<C>,
    {
        // SAFETY: the address holds a `C`, and the world is borrowed for as long.
        Some(unsafe { Ref::new(self.address::<C>(entity)?) })
    }

    /// As [`get`](Self::get), for writing. It doesn't compile for an indexed component.
    #[inline]
    pub fn get_mut<C: Component>(&mut self, entity: Entity) -> Option<Mut<'_, C>>
    where
        S: Has<C>,
    {
        const {
            let write = Access::Component { member: S::MEMBER, states: ENABLED, mode: Mode::Write };
            emit_error(&check_writes(&write));
        };
        let (at, mut mark) = (self.address::<C>(entity)?, Mark::None);
        if const { C::TRACKED } {
            mark = Mark::Alone(&self.core.storage.stores[S::INDEX].tracker().dirty, entity.index());
        }
        // SAFETY: the address holds a `C`, and the world is borrowed mutably for as long.
        Some(unsafe { Mut::new(at, mark, Never::PLAINLY) })
    }

    #[inline(always)]
    pub(crate) fn store<C: Component>(&self) -> StoreRef<'_, C>
    where
        S: Has<C>,
    {
        // SAFETY: the storage is this world's, and no system runs while that is borrowed.
        unsafe { StoreRef::new::<S>(&self.core.storage) }
    }

    /// The removed values of a tracked component, which wait for their readers.
    pub(crate) fn removals_mut<C: Component>(&mut self) -> &mut Channel<Removal<C>>
    where
        S: Has<C>,
    {
        let tracker = self.core.storage.stores[S::INDEX].tracker.as_mut();
        // SAFETY: `Has` gives the index of `C`, so the journal is that of `C`.
        unsafe { tracker.expect("it is tracked").journal.get_mut().removals_of_mut() }
    }

    /// Drops the removed values of a tracked component that have been read.
    pub(crate) fn trim_removals<C: Component>(&mut self)
    where
        S: Has<C>,
    {
        let tracker = self.core.storage.stores[S::INDEX].tracker.as_mut();
        tracker.expect("it is tracked").journal.get_mut().trim_removals();
    }

    #[inline(always)]
    pub(crate) fn address<C: Component>(&self, entity: Entity) -> Option<Address>
    where
        S: Has<C>,
    {
        let storage = &self.core.storage;
        // SAFETY: `Has` vouches for the index.
        let store = unsafe { storage.stores.get_unchecked(S::INDEX) };
        let (table, row) = store.find(C::Presence::SPARSE, storage.slots.find(entity)?)?;
        if C::Presence::TOGGLE && !store.is_enabled(table, row) {
            return None;
        }
        // SAFETY: `Has` vouches that this is the store of `C`, and the row was found in it.
        Some(unsafe { store.address::<C>(table, row) })
    }
}

type LocalCopy<C> = <<C as Component>::Layout as Layout<C>>::Local;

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
    pub(crate) unsafe fn set<C: Component>(self) {
        if C::TRACKED {
            // SAFETY: the caller's promise.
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
    pub(crate) unsafe fn new(at: Address) -> Self {
        // SAFETY: the caller's promise.
        Self { whole: at.whole(), local: unsafe { C::Layout::fetch(at) }, borrow: PhantomData }
    }

    /// # Safety
    ///
    /// As for [`new`](Self::new), and `copy` is what was fetched from `at`.
    #[inline(always)]
    pub(crate) unsafe fn of_copy(at: Address, copy: *const LocalCopy<C>) -> Self {
        // SAFETY: the caller's promise. A local is `()` or a `Copy` component.
        Self { whole: at.whole(), local: unsafe { copy.read() }, borrow: PhantomData }
    }

    /// A plain reference with the borrow's full lifetime, for a component that isn't split.
    #[inline]
    pub fn into_inner(self) -> &'a C
    where
        C::Layout: InPlace<C>,
    {
        // SAFETY: a whole value is at its address, and is borrowed for `'a`.
        unsafe { &*self.whole.cast() }
    }
}

impl<'a, C: Component> Mut<'a, C> {
    /// # Safety
    ///
    /// `at` holds a `C` that nothing else uses during `'a`, and the mark is its own.
    #[inline(always)]
    pub(crate) unsafe fn new(at: Address, mark: Mark, never: Never) -> Self {
        // SAFETY: the caller's promise.
        let local = unsafe { C::Layout::fetch(at) };
        Self { at, local, copy: core::ptr::null_mut(), mark, never, borrow: PhantomData }
    }

    /// # Safety
    ///
    /// As for [`new`](Self::new), and `copy` is what was fetched from `at`, lent for `'a` too.
    #[inline(always)]
    pub(crate) unsafe fn of_copy(at: Address, copy: *mut LocalCopy<C>, mark: Mark) -> Self {
        // SAFETY: the caller's promise. A local is `()` or a `Copy` component.
        let local = unsafe { copy.read() };
        Self { at, local, copy: copy.cast(), mark, never: Never::PLAINLY, borrow: PhantomData }
    }

    /// A plain reference with the borrow's full lifetime, for a component that isn't split.
    #[inline]
    pub fn into_inner(self) -> &'a mut C
    where
        C::Layout: InPlace<C>,
    {
        // SAFETY: the promise of `new`.
        unsafe { self.mark.set::<C>() };
        // SAFETY: a whole value is at its address, and is ours for `'a`.
        unsafe { &mut *ManuallyDrop::new(self).at.whole() }
    }
}

impl<C: Component> DerefMut for Mut<'_, C> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut C {
        // SAFETY: the promise of `new`.
        unsafe { self.mark.set::<C>() };
        // SAFETY: it is the local copy or the borrowed row, and both are ours alone.
        unsafe { &mut *C::Layout::locate(self.at.whole(), &raw mut self.local) }
    }
}

impl<C: Component> Drop for Mut<'_, C> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the row and the copy are still borrowed. A local is `()` or a `Copy` component.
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
        // SAFETY: it acts as a reference to a component, which is `Send + Sync`.
        unsafe impl<C: Component> Send for $guard<'_, C> {}
        // SAFETY: as above.
        unsafe impl<C: Component> Sync for $guard<'_, C> {}

        impl<C: Component> Deref for $guard<'_, C> {
            type Target = C;

            #[inline(always)]
            fn deref(&self) -> &C {
                let $this = self;
                // SAFETY: it is the local copy or the borrowed row, and is only read.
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

/// The store of the component `C`, whose values and journal nothing writes during `'w`.
pub struct StoreRef<'w, C> {
    storage: &'w Storage,
    store: &'w Store,
    component: PhantomData<fn(C) -> C>,
}

impl<C> Clone for StoreRef<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for StoreRef<'_, C> {}

impl<'w, C: Component> StoreRef<'w, C> {
    /// # Safety
    ///
    /// The storage is that of a `World<S>`, and nothing writes the values or the journal of `C`
    /// during `'w`.
    #[inline(always)]
    pub(crate) unsafe fn new<S: Has<C>>(storage: &'w Storage) -> Self {
        // SAFETY: `Has` gives the index of `C` among the stores of a `World<S>`.
        let store = unsafe { storage.stores.get_unchecked(S::INDEX) };
        Self { storage, store, component: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn slots(self) -> &'w Slots {
        &self.storage.slots
    }

    /// The value of the live entity with this index, enabled or not.
    #[inline]
    pub(crate) fn get(self, index: u32) -> Option<Ref<'w, C>> {
        let (table, row) = self.store.find(C::Presence::SPARSE, self.slots().find_index(index)?)?;
        // SAFETY: the row of a live entity holds a `C`, which nothing writes during `'w`.
        Some(unsafe { Ref::new(self.store.address::<C>(table, row)) })
    }

    /// The entities whose enabled value has this borrowed form. It panics unless `C` is indexed.
    pub(crate) fn find_by_value<K: Hash + Eq + ?Sized>(
        self,
        value: &K,
    ) -> impl DoubleEndedIterator<Item = Entity> + Clone + use<'w, C, K>
    where
        C: core::borrow::Borrow<K>,
    {
        let (index, slots) = (self.store.index.as_ref().expect("it is indexed"), self.slots());
        let hash = index.hasher.hash_one(value);
        let is_it = |&group: &u32| {
            let first = || self.get(index.members(Some(group)).next()?);
            index.hashes[group as usize] == hash && first().is_some_and(|c| C::borrow(&c) == value)
        };
        let is_enabled = move |&member: &u32| {
            !C::Presence::TOGGLE || self.store.state(slots.place(member)) == Some(true)
        };
        let group = index.groups.find(hash, is_it).copied();
        index.members(group).filter(is_enabled).map(|member| slots.handle(member))
    }

    /// This and the next two panic unless `C` is tracked.
    #[inline]
    pub(crate) fn journal(self) -> &'w Journal {
        // SAFETY: nothing writes the journal during `'w`.
        unsafe { &*self.store.tracker().journal.get() }
    }

    #[inline]
    pub(crate) fn dirty(self) -> &'w Dirty {
        &self.store.tracker().dirty
    }

    #[inline]
    pub(crate) fn removals(self) -> &'w Channel<Removal<C>> {
        // SAFETY: this is the store of `C`, and so is its journal.
        unsafe { self.journal().removals_of() }
    }
}

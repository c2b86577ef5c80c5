//! A component's value with its type erased, and the functions that take or clone one by its index.

use alloc::boxed::Box;
use core::ptr;

use super::column::ComponentInfo;
use super::component::Component;
use super::keys::KeyCheck;
use super::layout::ColumnLayout;
use super::storage::Storage;
use super::typed_store::StoreMut;
use crate::entity::{Entity, Location};
use crate::meta::VTables;

/// A component's value, with its type erased.
pub struct ErasedComponent(pub(super) Box<dyn ErasedValue>);

impl ErasedComponent {
    pub fn new<C: Component>(value: C) -> Self {
        Self(Box::new(Some(value)))
    }

    /// The value. It panics unless that is a `C`.
    pub fn into_value<C: Component>(mut self) -> C {
        self.0.info().assert_is::<C>();
        // SAFETY: only `new` makes the box, from an `Option` of the type that was just checked.
        let value = unsafe { &mut *ptr::from_mut(&mut *self.0).cast::<Option<C>>() };
        value.take().expect("it hasn't been put")
    }
}

/// A method that takes the index of a component panics unless that is the value's type.
pub(super) trait ErasedValue: Send + Sync {
    fn info(&self) -> &'static ComponentInfo;

    /// The value, or null if there is none.
    fn address(&self) -> *const ();

    fn address_mut(&mut self) -> *mut ();

    fn scan<'v>(&'v self, storage: &mut Storage, component: usize, keys: &mut KeyCheck<'_, 'v>);

    /// It keeps the value that it replaces, so that no `Drop` runs yet.
    ///
    /// # Safety
    ///
    /// As for [`StoreMut::put`].
    unsafe fn put(
        &mut self,
        storage: &mut Storage,
        component: usize,
        to: (Option<usize>, Location),
        enabled: bool,
    );
}

impl<C: Component> ErasedValue for Option<C> {
    fn info(&self) -> &'static ComponentInfo {
        const { &ComponentInfo::of::<C>() }
    }

    fn address(&self) -> *const () {
        self.as_ref().map_or(ptr::null(), ptr::from_ref).cast()
    }

    fn address_mut(&mut self) -> *mut () {
        self.as_mut().map_or(ptr::null_mut(), ptr::from_mut).cast()
    }

    fn scan<'v>(&'v self, storage: &mut Storage, component: usize, keys: &mut KeyCheck<'_, 'v>) {
        let store = storage.store_of_mut::<C>(component);
        if const { C::ROLE.is_indexed() } {
            keys.check(store, self.as_ref().expect("it hasn't been put"));
        }
    }

    unsafe fn put(
        &mut self,
        storage: &mut Storage,
        component: usize,
        to: (Option<usize>, Location),
        enabled: bool,
    ) {
        let store = storage.store_of_mut::<C>(component);
        // SAFETY: this method has the contract of `StoreMut::put`.
        *self = self.take().and_then(|value| unsafe { store.put(to, value, enabled) });
    }
}

#[doc(hidden)]
pub type Movers = VTables<Mover>;

/// The functions that take and clone the values of one component. Each must be given that
/// component's own index, column or value.
#[doc(hidden)]
pub struct Mover {
    /// Lends the value in a row of a column.
    pub(super) peek: unsafe fn(*mut u8, usize, &mut dyn FnMut(*const ())),
    /// As [`StoreMut::extract`].
    pub(super) extract: unsafe fn(&mut Storage, usize, Entity, Location) -> Option<ErasedComponent>,
    /// The first entity of a storage that has an equal value, for an indexed component.
    pub(super) holder: unsafe fn(&mut Storage, usize, *const ()) -> Option<Entity>,
    pub(super) clone: Option<unsafe fn(*const ()) -> ErasedComponent>,
}

impl Mover {
    pub(crate) const fn of<C: Component>() -> Self {
        // SAFETY: the fields are `unsafe fn`s, whose callers give them an index, a row or a value of `C`.
        unsafe {
            Self {
                peek: |column, row, look| {
                    C::Layout::peek(C::Layout::row(column, row), |value| {
                        look(ptr::from_ref(value).cast())
                    })
                },
                extract: |storage, component, entity, at| {
                    StoreMut::<C>::at(storage, component)
                        .extract(entity, at)
                        .map(ErasedComponent::new)
                },
                holder: |storage, component, value| {
                    StoreMut::<C>::at(storage, component).prepare_entry(&*value.cast()).1
                },
                clone: None,
            }
        }
    }

    pub(crate) const fn cloning<C: Component + Clone>() -> Self {
        // SAFETY: the field is an `unsafe fn`, whose caller gives it a value of `C`.
        let clone = |value: *const ()| ErasedComponent::new(unsafe { &*value.cast::<C>() }.clone());
        Self { clone: Some(clone), ..Self::of::<C>() }
    }
}

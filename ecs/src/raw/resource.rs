//! Resources, and the cells that hold them.
//!
//! Invariant: a [`CellRef`] or a [`CellMut`] is of a `CellContents`, which starts with its count of writes.

use core::any::Any;
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::ptr;
use core::time::Duration;

use super::storage::Storage;
use crate::meta::{Home, Name, Saving};
use crate::time::Time;

/// A value that a world has one of. Derive it: see [`macro@crate::Resource`] for the options.
///
/// # Safety
///
/// Only the derive may implement this trait. It checks that the type is `Send + Sync`, unless
/// its `Thread` is `MainThread`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    label = "not a resource",
    note = "add `#[derive(Resource)]` to it"
)]
pub unsafe trait Resource: Sized + 'static {
    #[doc(hidden)]
    type Home: Home;
    #[doc(hidden)]
    type Thread: Affinity;
    #[doc(hidden)]
    const NAME: Name;
    #[doc(hidden)]
    const EXTERNAL: bool;
    /// Whether its fields are all `Copy`, so that none of them changes behind a shared reference.
    #[doc(hidden)]
    const PLAIN: bool = false;
    /// Whether its writes are counted.
    #[doc(hidden)]
    const TRACKED: bool = false;
    /// Whether it is the library's own, for an event.
    #[doc(hidden)]
    const EVENT: bool = false;
    #[doc(hidden)]
    const TYPE_NAME: fn() -> &'static str = core::any::type_name::<Self>;
    #[doc(hidden)]
    const TRANSIENT: bool = false;
    #[doc(hidden)]
    const SAVING: Saving<Self> = Saving::PLAIN;
}

/// A resource that always exists: any that isn't [`External`]. Generic code asks for this bound
/// to take [`Res`](crate::Res) or [`ResMut`](crate::ResMut).
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Resource, Default)] struct Score(u32);
/// # #[derive(Schema)] #[schema(resources(Score))] struct Game;
/// #[system]
/// fn reset<R: ecs::Listed + Default>(mut resource: ResMut<R>) {
///     *resource = R::default();
/// }
///
/// let mut world = World::<Game>::with_resources(Score(7));
/// world.run::<reset<Score>>()?;
/// assert_eq!(world.resource::<Score>().0, 0);
/// # Ok::<(), ecs::Error>(())
/// ```
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource that always exists",
    label = "needs a resource that isn't `external`",
    note = "a resource needs `#[derive(Resource)]`; an external one may be absent, so reach it \
            with `Option<Res<{Self}>>`, `Option<ResMut<{Self}>>` or `get_resource`"
)]
pub unsafe trait Listed: Resource {}

/// A resource with `#[resource(external)]`, which may be absent.
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` always exists, so it can't be removed",
    note = "add `#[resource(external)]` to `{Self}`"
)]
pub unsafe trait External: Resource {}

/// A resource that has work of its own at the start of every tick.
#[doc(hidden)]
pub trait EventUpdate {
    fn start_tick(&mut self, storage: &Storage, time: &Time);

    /// The age of the world at which it next needs a tick.
    fn next_due(&mut self, storage: &Storage) -> Option<Duration>;

    fn shrink_to_fit(&mut self);
}

/// Which threads may use a resource.
pub trait Affinity {
    const MAIN: bool;
}

#[doc(hidden)]
pub struct AnyThread;

/// Not `Send`, and so neither is a world with a cell that names it.
pub struct MainThread(PhantomData<*const ()>);

impl Affinity for AnyThread {
    const MAIN: bool = false;
}

impl Affinity for MainThread {
    const MAIN: bool = true;
}

/// The field that holds a resource. Once the world is made, only an external resource is `None`.
#[doc(hidden)]
pub struct ResourceCell<R: Resource>(UnsafeCell<CellContents<R>>, PhantomData<R::Thread>);

#[repr(C)]
struct CellContents<R> {
    /// How many times a tracked resource has been used mutably.
    writes: u64,
    value: Option<R>,
}

// SAFETY: a resource for any thread is `Send`. Asking `R` itself would be circular for one that
// holds worlds of its own schema.
unsafe impl<R: Resource<Thread = AnyThread>> Send for ResourceCell<R> {}
// SAFETY: a resource for any thread is `Sync`, but for the cell of timers in `Events`. Writing either
// cell through `&self` takes `unsafe`, and a proof of exclusive access.
unsafe impl<R: Resource<Thread = AnyThread>> Sync for ResourceCell<R> {}

impl<R: Resource> Default for ResourceCell<R> {
    fn default() -> Self {
        Self(UnsafeCell::new(CellContents { writes: 0, value: None }), PhantomData)
    }
}

impl<R: Resource> ResourceCell<R> {
    pub fn fill(&mut self, default: Option<fn() -> R>) {
        if !R::EXTERNAL && self.0.get_mut().value.is_none() {
            self.0.get_mut().value = Some(default.expect("a resource with no default was given")());
        }
    }

    pub fn erased(&self) -> *mut dyn Any {
        self.0.get()
    }

    pub fn visit_event(&mut self, visit: &mut dyn FnMut(&mut dyn EventUpdate))
    where
        R: EventUpdate,
    {
        if let Some(resource) = &mut self.0.get_mut().value {
            visit(resource);
        }
    }

    #[inline(always)]
    pub(super) fn get(&self) -> *mut Option<R> {
        // SAFETY: the pointer is to the cell's contents, and nothing is read.
        unsafe { &raw mut (*self.0.get()).value }
    }

    /// The count of writes, which belongs to whoever has the value.
    #[inline(always)]
    pub(super) fn writes(&self) -> *mut u64 {
        self.0.get().cast()
    }

    /// As [`get`](Self::get), and counts a write of a tracked resource.
    ///
    /// # Safety
    ///
    /// Nothing else is using the cell.
    #[inline(always)]
    pub(super) unsafe fn get_for_write(&self) -> *mut Option<R> {
        if const { R::TRACKED } {
            // SAFETY: the count is in the cell, which the caller has to itself.
            unsafe { *self.writes() += 1 };
        }
        self.get()
    }
}

const ITS_OWN: &str = "it is the cell of this resource";

/// A resource's cell, for code that knows it by index. A method panics if it names another type.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct CellRef<'a>(&'a dyn Any);

impl<'a> CellRef<'a> {
    /// `contents` is from [`ResourceCell::erased`].
    pub(super) fn new(contents: &'a dyn Any) -> Self {
        Self(contents)
    }

    /// The value, unless it is an external resource that is absent.
    pub(crate) fn value_if_present<R: 'static>(self) -> Option<&'a R> {
        self.0.downcast_ref::<CellContents<R>>().expect(ITS_OWN).value.as_ref()
    }

    /// For a resource that isn't external.
    pub(crate) fn value<R: 'static>(self) -> &'a R {
        self.value_if_present().expect("a listed resource has a value")
    }

    /// The count of writes to a tracked resource.
    pub(crate) fn write_count(self) -> u64 {
        // SAFETY: by the invariant, the contents start with the count.
        unsafe { *ptr::from_ref(self.0).cast() }
    }
}

/// As [`CellRef`], for writing. It never empties the cell, as systems count on a listed resource.
#[doc(hidden)]
pub struct CellMut<'a>(&'a mut dyn Any);

impl<'a> CellMut<'a> {
    /// `contents` is from [`ResourceCell::erased`].
    pub(super) fn new(contents: &'a mut dyn Any) -> Self {
        Self(contents)
    }

    fn contents<R: 'static>(self) -> &'a mut CellContents<R> {
        self.0.downcast_mut().expect(ITS_OWN)
    }

    pub(crate) fn clone_value_from<R: Clone + 'static>(self, source: CellRef<'_>) {
        let contents = self.contents::<R>();
        contents.writes = source.write_count();
        match &mut contents.value {
            Some(own) => own.clone_from(source.value()),
            empty => *empty = Some(source.value::<R>().clone()),
        }
    }

    /// Counts a write, which only the readers of a tracked resource notice.
    pub(crate) fn count_write(self) {
        // SAFETY: by the invariant, the contents start with the count.
        unsafe { *ptr::from_mut(self.0).cast::<u64>() += 1 };
    }

    pub(crate) fn replace_value<R: 'static>(self, value: R) -> Option<R> {
        self.contents().value.replace(value)
    }

    pub(crate) fn value_or_default<R: Default + 'static>(self) -> &'a mut R {
        self.contents().value.get_or_insert_default()
    }
}

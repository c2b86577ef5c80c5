//! The fields of a world, and the typed ways to reach them.
//!
//! Invariants:
//! 1. The storage of a `World<S>` has the components of `S`, in order.
//! 2. Once a world is made, the cell of each resource that isn't external has a value, unless the
//!    resource is listed as lent. No system that borrows a lent resource is called.
//! 3. Systems run only while their world is borrowed mutably, so a borrow of it shows that none is,
//!    but for one that takes `&World`, which runs alone and writes nothing during its calls.

use alloc::vec::Vec;

use super::column::ComponentInfo;
use super::component::{Component, Presence};
use super::erased::IdleStorage;
use super::guard::{Mark, Mut, Ref};
use super::layout::Never;
use super::observer::ObserverQueue;
use super::rebuild::LoadedStorage;
use super::resource::{CellMut, CellRef, EventUpdate, External, Listed, Resource};
use super::scalars::Address;
use super::schema::{Has, HasResource, Schema};
use super::storage::Storage;
use super::typed_store::{StoreMut, StoreRef};
use crate::collections::Readers;
use crate::entity::{Allocator, Entity};
use crate::meta::{Access, ENABLED, Mode, Rules, VTables, check_writes, emit_error};
use crate::progress::WorldState;
use crate::threads::Threading;

/// Entities, their components, and the resources that the schema `S` lists.
///
/// A call that names a component or resource which `S` lacks doesn't compile. A call with a
/// stale handle gives `None` or an [`Error`](crate::Error), and changes nothing.
///
/// ```
/// use ecs::prelude::*;
///
/// #[derive(Component)]
/// struct Health(i32);
///
/// #[derive(Schema)]
/// #[schema(components(Health))]
/// struct Game;
///
/// let mut world = World::<Game>::new();
/// let bunny = world.spawn(Health(9));
/// world.get_mut::<Health>(bunny).unwrap().0 -= 1;
/// assert_eq!(world.remove::<Health>(bunny)?.0, 8);
/// world.despawn(bunny)?;
/// assert!(!world.contains(bunny));
/// # Ok::<(), ecs::Error>(())
/// ```
#[repr(C)]
pub struct World<S: Schema> {
    /// First, so that a pointer to the world is one to its core.
    pub(super) core: Core,
    pub(super) resources: S::Resources,
}

/// The part of a world whose type doesn't depend on the schema.
pub struct Core {
    pub(super) storage: Storage,
    pub(super) threading: Threading,
    /// Whether to run the tuned kernels. It is only ever true on a processor with AVX2 and FMA.
    tuned: bool,
    pub(super) state: WorldState,
    pub(super) rules: Rules,
    pub(super) observers: ObserverQueue,
    /// The resources that `resource_scope` has taken out of their cells.
    pub(super) lent: Vec<usize>,
}

/// The components of a schema, by index.
pub fn components<S: Schema>() -> impl Iterator<Item = &'static ComponentInfo> {
    S::MODULES.iter().flat_map(|module| module.components)
}

impl Core {
    fn new<S: Schema>(loaded: Option<LoadedStorage>) -> Self {
        Self {
            storage: loaded.map_or_else(|| Storage::new(&mut components::<S>()), |it| it.0),
            threading: Threading::Auto,
            tuned: has_avx2(),
            state: WorldState::default(),
            rules: Rules::new(S::RULES),
            observers: ObserverQueue::default(),
            lent: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn storage(&self) -> &Storage {
        &self.storage
    }

    #[inline(always)]
    pub(crate) fn state(&self) -> &WorldState {
        &self.state
    }

    getters!(threading: Threading, tuned: bool);
}

impl<S: Schema> World<S> {
    #[inline(always)]
    pub(crate) fn storage(&self) -> &Storage {
        &self.core.storage
    }

    /// No invariant depends on the allocator: occupying a slot checks that it is vacant, and a batch
    /// checks its count of handles.
    #[inline(always)]
    pub(crate) fn allocator_mut(&mut self) -> &mut Allocator {
        self.core.storage.allocator.get_mut()
    }

    #[inline(always)]
    pub(crate) fn state(&self) -> &WorldState {
        &self.core.state
    }

    #[inline(always)]
    pub(crate) fn state_mut(&mut self) -> &mut WorldState {
        &mut self.core.state
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.core.rules
    }

    /// Chooses when systems and [`par_for_each`](crate::Query::par_for_each) use other threads.
    pub fn set_threading(&mut self, threading: Threading) {
        self.core.threading = threading;
    }

    /// Chooses the instructions that systems and [`for_each`](crate::Query::for_each) run on.
    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.core.tuned = kernel == Kernel::Auto && has_avx2();
    }

    pub(crate) fn shrink_storage(&mut self) {
        self.core.storage.shrink_to_fit();
    }

    pub(crate) fn drop_empty_tables(&mut self) -> usize {
        self.core.storage.remove_empty_tables()
    }

    /// A world with this storage or an empty one, and with the resources that `give` provides. It
    /// panics if `give` leaves out a resource with no default.
    pub(crate) fn assemble(
        loaded: Option<LoadedStorage>,
        give: impl FnOnce(&mut Unfinished<'_, S>),
    ) -> Self {
        assert!(loaded.as_ref().is_none_or(|it| it.0.is_for(components::<S>())));
        let mut world = Self { core: Core::new::<S>(loaded), resources: S::Resources::default() };
        give(&mut Unfinished(&mut world));
        S::fill_all(&mut world.resources);
        world
    }

    pub(crate) fn swap_storage(&mut self, loaded: &mut LoadedStorage) {
        assert!(loaded.0.is_for(components::<S>()));
        core::mem::swap(&mut self.core.storage, &mut loaded.0);
    }

    /// A world with the members, the settings and the clock of this one.
    pub(crate) fn with_cloned_members(&self) -> Self {
        let mut core = Core::new::<S>(None);
        (core.threading, core.tuned) = (self.core.threading, self.core.tuned);
        core.state.timeline = self.core.state.timeline.sharing_clock();
        let mut world = Self { core, resources: S::Resources::default() };
        world.clone_members_from(self);
        // The cloners have filled the cells, but invariant 2 must not rest on them.
        S::fill_all(&mut world.resources);
        world
    }

    /// Copies the entities, and the resources that aren't external. It panics unless all are `Clone`.
    pub(crate) fn clone_members_from(&mut self, source: &Self) {
        const CHECKED: &str = "every member can be cloned";
        let cloner = |component| VTables::component(S::CLONERS, component).expect(CHECKED);
        self.core.storage.copy_from(source.idle(), &cloner);
        let infos = S::MODULES.iter().flat_map(|module| module.resources);
        for (index, (info, cloner)) in infos.zip(VTables::resources(S::CLONERS)).enumerate() {
            if !info.external {
                cloner.expect(CHECKED)(self.cell_at_mut(index), source.cell_at(index));
            }
        }
    }

    pub(crate) fn idle(&self) -> IdleStorage<'_> {
        // SAFETY: the world stays borrowed, so no system runs (3).
        unsafe { IdleStorage::new(&self.core.storage) }
    }

    /// The readers of a component's removals, if it is tracked.
    pub(crate) fn removal_readers_mut(&mut self, component: usize) -> Option<&mut dyn Readers> {
        Some(self.core.storage.stores[component].tracker.as_mut()?.journal.get_mut().removals_mut())
    }

    /// The cell of a resource or an event.
    pub(crate) fn cell_at(&self, index: usize) -> CellRef<'_> {
        // SAFETY: `Schema` vouches that the cell is in the world, where no system writes it (3).
        CellRef::new(unsafe { &*S::cell_at(&self.resources, index) })
    }

    pub(crate) fn cell_at_mut(&mut self, index: usize) -> CellMut<'_> {
        // SAFETY: `Schema` vouches that the cell is in the world, which stays borrowed mutably.
        CellMut::new(unsafe { &mut *S::cell_at(&self.resources, index) })
    }

    /// A resource, or `None` for an external one that is absent.
    #[inline]
    pub fn get_resource<R: Resource>(&self) -> Option<&R>
    where
        S: HasResource<R>,
    {
        // SAFETY: a cell is written only while the world is borrowed mutably (3).
        unsafe { &*S::cell(&self.resources).get() }.as_ref()
    }

    /// As [`get_resource`](Self::get_resource), for writing.
    #[inline]
    pub fn get_resource_mut<R: Resource>(&mut self) -> Option<&mut R>
    where
        S: HasResource<R>,
    {
        self.cell_mut().as_mut()
    }

    /// Sets a resource, and returns the value that it had.
    pub fn insert_resource<R: Resource>(&mut self, value: R) -> Option<R>
    where
        S: HasResource<R>,
    {
        self.cell_mut().replace(value)
    }

    /// Takes an external resource out of the world.
    pub fn remove_resource<R: External>(&mut self) -> Option<R>
    where
        S: HasResource<R>,
    {
        self.cell_mut().take()
    }

    /// Visits the queue of each event.
    pub(crate) fn visit_events(&mut self, mut visit: impl FnMut(&mut dyn EventUpdate, &Core)) {
        S::visit_events(&mut self.resources, &mut |resource| visit(resource, &self.core));
    }

    pub(crate) fn resource_and_core<R: Listed>(&mut self) -> (&mut R, &Core)
    where
        S: HasResource<R>,
    {
        // SAFETY: the world stays borrowed mutably, and no resource is in the core.
        let cell = unsafe { &mut *S::cell(&self.resources).get() };
        (cell.as_mut().expect("a listed resource has a value"), &self.core)
    }

    #[inline]
    pub(super) fn cell_mut<R: Resource>(&mut self) -> &mut Option<R>
    where
        S: HasResource<R>,
    {
        // SAFETY: the cell is in the world, which stays borrowed mutably.
        unsafe { &mut *S::cell(&self.resources).get_for_write() }
    }

    /// An entity's component, unless it lacks it, it is disabled, or the handle is stale.
    #[inline]
    pub fn get<C: Component>(&self, entity: Entity) -> Option<Ref<'_, C>>
    where
        S: Has<C>,
    {
        // SAFETY: the address holds a `C`, which no system writes while the world is borrowed (3).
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
        // SAFETY: the address holds a `C`, and the world stays borrowed mutably.
        Some(unsafe { Mut::new(at, mark, Never::PLAINLY) })
    }

    #[inline(always)]
    pub(crate) fn store<C: Component>(&self) -> StoreRef<'_, C>
    where
        S: Has<C>,
    {
        // SAFETY: the storage is this world's, and no system runs while the world is borrowed (3).
        unsafe { StoreRef::new::<S>(&self.core.storage) }
    }

    #[inline(always)]
    pub(crate) fn store_mut<C: Component>(&mut self) -> StoreMut<'_, C>
    where
        S: Has<C>,
    {
        // SAFETY: `Has` gives the index of `C` in this storage (1).
        unsafe { StoreMut::at(&mut self.core.storage, S::INDEX) }
    }

    /// Whether the entity has the component, and it is enabled.
    #[inline]
    pub fn has<C: Component>(&self, entity: Entity) -> bool
    where
        S: Has<C>,
    {
        self.address::<C>(entity).is_some()
    }

    #[inline(always)]
    fn address<C: Component>(&self, entity: Entity) -> Option<Address>
    where
        S: Has<C>,
    {
        let storage = &self.core.storage;
        // SAFETY: `Has` gives the index of a store in this storage (1).
        let store = unsafe { storage.stores.get_unchecked(S::INDEX) };
        let (table, row) = store.find(C::Presence::SPARSE, storage.slots.find(entity)?)?;
        if C::Presence::TOGGLE && !store.is_enabled(table, row) {
            return None;
        }
        // SAFETY: this is the store of `C` (1), and the row was found in it.
        Some(unsafe { store.address::<C>(table, row) })
    }
}

impl<'w, C: Component> StoreRef<'w, C> {
    /// # Safety
    ///
    /// The storage is that of a `World<S>`, and nothing writes the values or the journal of `C`
    /// during `'w`.
    #[inline(always)]
    pub(super) unsafe fn new<S: Has<C>>(storage: &'w Storage) -> Self {
        // SAFETY: `Has` gives the index of `C` in the storage of a `World<S>` (1).
        unsafe { Self::at(storage, S::INDEX) }
    }
}

/// A world whose resources may still lack their values, and which can only be given values. No
/// other crate can name it, or so implement [`ResourceValues`](crate::ResourceValues).
pub struct Unfinished<'a, S: Schema>(&'a mut World<S>);

impl<S: Schema> Unfinished<'_, S> {
    pub(crate) fn give<R: Resource>(&mut self, value: R)
    where
        S: HasResource<R>,
    {
        self.0.insert_resource(value);
    }

    pub(crate) fn cell(&mut self, index: usize) -> CellMut<'_> {
        self.0.cell_at_mut(index)
    }
}

/// A schema with no `main_thread` resource. It stands between a world and its auto traits so
/// that the error names the reason, rather than every field on the way to it.
#[diagnostic::on_unimplemented(
    message = "a `World<{Self}>` can't leave its thread: it has a `main_thread` resource",
    label = "needs a world that is `Send` or `Sync`",
    note = "keep the world on the thread that made it, or remove `#[resource(main_thread)]`"
)]
pub trait Unpinned {}

#[diagnostic::do_not_recommend]
impl<S: Schema<Resources: Send + Sync>> Unpinned for S {}

// SAFETY: both of its fields are `Send`, by the bounds.
unsafe impl<S: Schema + Unpinned> Send for World<S> where Core: Send {}
// SAFETY: both of its fields are `Sync`, by the bounds.
unsafe impl<S: Schema + Unpinned> Sync for World<S> where Core: Sync {}

impl Core {
    /// Where the resources are in the world that this is the core of.
    #[inline(always)]
    pub(super) fn resources<R>(core: *mut Self) -> *const R {
        #[repr(C)]
        struct Fields<R>(Core, R);
        core.wrapping_byte_add(core::mem::offset_of!(Fields<R>, 1)) as *const R
    }
}

/// The instructions that loops over entities run on. The world ends up the same with each, but for
/// the sign of a NaN, and of a zero from a float's `min` or `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kernel {
    /// AVX2 with FMA if this processor has both, else the portable kernel.
    #[default]
    Auto,
    /// Only what the program was compiled for.
    Portable,
}

fn has_avx2() -> bool {
    cfg_select! {
        all(target_arch = "x86_64", feature = "std") => {
            std::is_x86_feature_detected!("avx2") && std::is_x86_feature_detected!("fma")
        }
        _ => cfg!(all(target_feature = "avx2", target_feature = "fma")),
    }
}

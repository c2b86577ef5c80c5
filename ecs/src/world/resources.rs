//! Making a world, which means giving its resources their values, and reaching them.

#![allow(unsafe_code)]

use crate::meta::{Access, Diagnostic, each, emit_error};
use crate::raw::{
    Core, EventUpdate, External, HasResource, Listed, Listing, Resource, Schema, World,
};

const ALWAYS_THERE: &str = "a listed resource has a value from the start";

impl<S: Schema> World<S> {
    /// An empty world whose resources have their defaults. It doesn't compile if one that
    /// isn't external has none: see [`with_resources`](Self::with_resources).
    pub fn new() -> Self {
        // Each constructor checks for itself, so that the error shows the line that called it.
        const { emit_error(&check_values(S::MODULES, Access::NOTHING)) };
        Self::assemble(Core::new::<S>(), |_| {})
    }

    /// An empty world with these resources: one, or a tuple in any order. The others have
    /// their defaults, and it doesn't compile if one that isn't external has none.
    pub fn with_resources<V: ResourceValues<S>>(values: V) -> Self {
        const { emit_error(&check_values(S::MODULES, V::GIVEN)) };
        Self::assemble(Core::new::<S>(), |world| values.give(&mut Unfinished(world)))
    }

    /// A world with this core, and with what `give` puts in the cell of each index.
    #[cfg(feature = "serde")]
    pub(crate) fn with_cells(
        core: Core,
        mut give: impl FnMut(usize, crate::raw::CellMut<'_>),
    ) -> Self {
        assert!(core.storage.is_for(S::MODULES.iter().flat_map(|module| module.components)));
        let (_, count) = Listing::base(S::MODULES, S::MODULES.len());
        Self::assemble(core, |world| (0..count).for_each(|at| give(at, world.cell_at_mut(at))))
    }

    /// It panics if `give` leaves out a resource that has no default.
    fn assemble(core: Core, give: impl FnOnce(&mut Self)) -> Self {
        let mut world = Self { core, resources: S::Resources::default() };
        give(&mut world);
        S::fill_all(&mut world.resources);
        world
    }

    /// A resource.
    #[inline]
    pub fn resource<R: Listed>(&self) -> &R
    where
        S: HasResource<R>,
    {
        self.get_resource().expect(ALWAYS_THERE)
    }

    /// A resource, for writing.
    #[inline]
    pub fn resource_mut<R: Listed>(&mut self) -> &mut R
    where
        S: HasResource<R>,
    {
        self.get_resource_mut().expect(ALWAYS_THERE)
    }

    /// A resource, or `None` for an external one that is absent.
    #[inline]
    pub fn get_resource<R: Resource>(&self) -> Option<&R>
    where
        S: HasResource<R>,
    {
        // SAFETY: a cell is written only while the world is borrowed mutably.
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

    /// Visits the resources that have work at the start of a tick.
    pub(crate) fn pump(&mut self, mut visit: impl FnMut(&mut dyn EventUpdate, &Core)) {
        S::pump_all(&mut self.resources, &mut |resource| visit(resource, &self.core));
    }

    pub(crate) fn resource_and_core<R: Listed>(&mut self) -> (&mut R, &Core)
    where
        S: HasResource<R>,
    {
        // SAFETY: the world is borrowed mutably for as long, and no resource is in the core.
        let cell = unsafe { &mut *S::cell(&self.resources).get() };
        (cell.as_mut().expect("a listed resource has a value"), &self.core)
    }

    #[inline]
    fn cell_mut<R: Resource>(&mut self) -> &mut Option<R>
    where
        S: HasResource<R>,
    {
        // SAFETY: the world is borrowed mutably for as long.
        unsafe { &mut *S::cell(&self.resources).get() }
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
    pub(crate) fn resources<R>(core: *mut Self) -> *const R {
        #[repr(C)]
        struct Shape<R>(Core, R);
        core.wrapping_byte_add(core::mem::offset_of!(Shape<R>, 1)) as *const R
    }
}

/// A world whose resources may still lack their values, so that no system may run on it. Nothing
/// outside this file can name it, or so implement [`ResourceValues`].
pub struct Unfinished<'a, S: Schema>(&'a mut World<S>);

/// A resource of the schema `S`, or a tuple of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource of `{S}`, or a tuple of them",
    note = "each value needs `#[derive(Resource)]` and a place in `resources(..)` of `{S}`"
)]
pub trait ResourceValues<S: Schema> {
    #[doc(hidden)]
    const GIVEN: &'static Access;
    #[doc(hidden)]
    fn give(self, world: &mut Unfinished<'_, S>);
}

#[diagnostic::do_not_recommend]
impl<R: Resource, S: Schema + HasResource<R>> ResourceValues<S> for R {
    const GIVEN: &'static Access =
        &Access::Resource { member: S::MEMBER, write: true, main_thread: false, copier: None };

    fn give(self, world: &mut Unfinished<'_, S>) {
        world.0.insert_resource(self);
    }
}

macro_rules! tuples {
    ($($value:ident $at:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<S: Schema, $($value: ResourceValues<S>),*> ResourceValues<S> for ($($value,)*) {
            const GIVEN: &'static Access = &Access::All(&[$($value::GIVEN),*]);

            fn give(self, _world: &mut Unfinished<'_, S>) {
                $(self.$at.give(_world);)*
            }
        }
    };
}

for_each_tuple!(tuples);

const fn check_values(modules: &[&Listing], given: &Access) -> Option<Diagnostic> {
    let mut index = 0;
    each!(module in modules => {
        each!(resource in module.resources => {
            let name = resource.name.written;
            match times_given(given, index) {
                0 if !resource.optional => return Some(Diagnostic::new(&[
                    "the resource `", name, "` has no `Default`; derive one, or pass a value to `World::with_resources`",
                ])),
                0 | 1 => index += 1,
                _ => return Some(Diagnostic::new(&["the resource `", name, "` is given twice; remove one"])),
            }
        });
    });
    None
}

const fn times_given(given: &Access, index: usize) -> usize {
    let mut times =
        matches!(given, Access::Resource { member, .. } if member.index() == index) as usize;
    each!(child in given.children() => times += times_given(child, index));
    times
}

//! Making a world from the values of its resources, and reaching those resources.

use crate::meta::{Access, Diagnostic, each, emit_error};
use crate::raw::{HasResource, Listed, Listing, Resource, Schema, Unfinished, World};

const ONLY_IF_LENT: &str = "`resource_scope` has taken the resource out of the world";

impl<S: Schema> World<S> {
    /// An empty world whose resources have their defaults. It doesn't compile if one that
    /// isn't external has none: see [`with_resources`](Self::with_resources).
    pub fn new() -> Self {
        // Each constructor checks for itself, so that the error shows the line that called the
        // constructor.
        const { emit_error(&check_values(S::MODULES, Access::NOTHING)) };
        Self::assemble(None, |_| {})
    }

    /// An empty world with these resources: one, or a tuple in any order. The others have
    /// their defaults, and it doesn't compile if one that isn't external has none.
    pub fn with_resources<V: ResourceValues<S>>(values: V) -> Self {
        const { emit_error(&check_values(S::MODULES, V::GIVEN)) };
        Self::assemble(None, |world| values.give(world))
    }

    /// A resource.
    #[inline]
    pub fn resource<R: Listed>(&self) -> &R
    where
        S: HasResource<R>,
    {
        self.get_resource().expect(ONLY_IF_LENT)
    }

    /// A resource, for writing.
    #[inline]
    pub fn resource_mut<R: Listed>(&mut self) -> &mut R
    where
        S: HasResource<R>,
    {
        self.get_resource_mut().expect(ONLY_IF_LENT)
    }
}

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
        world.give(self);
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

/// Checks that each resource is given at most once, and that each one with no default is given.
const fn check_values(modules: &[&Listing], given: &Access) -> Option<Diagnostic> {
    let mut index = 0;
    each!(module in modules => {
        each!(resource in module.resources => {
            let name = resource.name.written;
            match times_given(given, index) {
                0 if !resource.optional => return Some(Diagnostic::format(
                    "the resource `{}` has no `Default`; derive one, or pass a value to `World::with_resources`",
                    &[name],
                )),
                0 | 1 => index += 1,
                _ => return Some(Diagnostic::format(
                    "the resource `{}` is given twice; remove one",
                    &[name],
                )),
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

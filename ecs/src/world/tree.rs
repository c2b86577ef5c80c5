//! Spawning a parent with its children.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::admission::Claims;
use super::{BundleOf, World};
use crate::check::{Fault, Spawning, check_bundle, each, propagate, refuse};
use crate::entity::Entity;
use crate::error::Error;
use crate::schema::{HasRelation, Schema};
use crate::storage::{Linking, Relation};

impl<S: Schema> World<S> {
    /// Spawns a tree, parents first, with each child linked to its parent by `R`. It returns
    /// the root.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// # #[derive(Relation)] #[relation(acyclic)] struct ChildOf;
    /// # #[derive(Component)] struct Hull;
    /// # #[derive(Component)] struct Wheel;
    /// # #[derive(Component)] struct Turret;
    /// # #[derive(Component)] struct Gun;
    /// # #[derive(Schema)] #[schema(components(Hull, Wheel, Turret, Gun), relations(ChildOf))] struct Game;
    /// # let mut world = World::<Game>::new();
    /// let tank = world.spawn_tree::<ChildOf>(WithChildren(
    ///     Hull,
    ///     ([Wheel, Wheel], WithChildren(Turret, [Gun])),
    /// ))?;
    /// assert_eq!(world.links::<ChildOf>().descendants(tank).count(), 4);
    /// # Ok::<(), ecs::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`try_spawn`](Self::try_spawn) of any of its bundles. Then none is spawned.
    pub fn spawn_tree<R: Relation>(
        &mut self,
        tree: WithChildren<impl BundleOf<S>, impl Children<S>>,
    ) -> Result<Entity, Error>
    where
        S: HasRelation<R>,
    {
        let tree = const { Vetted::new::<S>(R::LINKING) }.pass(tree);
        Children::admit(&tree, &mut Planting::new(self, (S::INDEX, R::LINKING)))?;
        tree.plant(&mut Planting::new(self, (S::INDEX, R::LINKING)), None)
    }
}

/// The check on a tree of type `T`. That is inferred, as an `impl Trait` has no name, so that the
/// constant is `spawn_tree`'s own and its error shows the line that called it.
struct Vetted<T>(PhantomData<T>);

impl<T> Vetted<T> {
    #[track_caller]
    const fn new<S: Schema>(linking: Linking) -> Self
    where
        T: Children<S>,
    {
        let complaint = "a `one_to_one` relation makes no tree; call `spawn` and `link`";
        refuse(&if linking.many_sources { T::FAULT } else { Some(Fault::new(&[complaint])) });
        Self(PhantomData)
    }

    fn pass(self, tree: T) -> T {
        tree
    }
}

const fn first_fault(verdicts: &[Option<Fault>]) -> Option<Fault> {
    each!(verdict in verdicts => propagate!(*verdict));
    None
}

/// A bundle and its [`Children`], for [`World::spawn_tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WithChildren<B, C>(pub B, pub C);

/// The children of a [`WithChildren`]: an array or a `Vec` of bundles, a `WithChildren`, an array
/// or a `Vec` of those, or a tuple of any of these.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of children",
    note = "put a child in brackets: `WithChildren(parent, [child])`; and unlike ones in a tuple: `WithChildren(parent, ([a], [b]))`"
)]
pub trait Children<S: Schema> {
    #[doc(hidden)]
    const FAULT: Option<Fault>;
    #[doc(hidden)]
    fn admit(&self, planting: &mut Planting<'_, S>) -> Result<(), Error>;
    #[doc(hidden)]
    fn spawn(self, planting: &mut Planting<'_, S>, parent: Entity) -> Result<(), Error>;
}

/// A bundle or a [`WithChildren`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a bundle of `{S}`, or a `WithChildren`",
    note = "each component needs `#[derive(Component)]` and a place in `components(..)` of `{S}`"
)]
pub trait Child<S: Schema> {
    /// What is wrong with the first of its bundles that can never be spawned.
    const FAULT: Option<Fault>;
    fn admit(&self, planting: &mut Planting<'_, S>) -> Result<(), Error>;
    fn plant(self, planting: &mut Planting<'_, S>, parent: Option<Entity>)
    -> Result<Entity, Error>;
}

/// One pass over a tree that is [`Vetted`]. Nothing outside this file can name it, or so implement
/// its traits, which keeps each bundle that is admitted borrowed until the pass ends.
pub struct Planting<'w, S: Schema> {
    world: &'w mut World<S>,
    relation: (usize, Linking),
    claims: Claims,
}

impl<'w, S: Schema> Planting<'w, S> {
    fn new(world: &'w mut World<S>, relation: (usize, Linking)) -> Self {
        Self { world, relation, claims: Claims::new() }
    }
}

impl<S: Schema, B: BundleOf<S>> Child<S> for B {
    const FAULT: Option<Fault> = check_bundle(B::CONTENTS, S::RULES, Spawning::MayFail);

    fn admit(&self, planting: &mut Planting<'_, S>) -> Result<(), Error> {
        planting.world.admit(None, self, Some(&mut planting.claims)).map(drop)
    }

    fn plant(
        self,
        planting: &mut Planting<'_, S>,
        parent: Option<Entity>,
    ) -> Result<Entity, Error> {
        let entity = planting.world.core.storage.allocator.get_mut().reserve();
        // SAFETY: the handle was just reserved, and the tree was vetted.
        unsafe { planting.world.spawn_reserved(entity, self) }?;
        if let Some(parent) = parent {
            planting.world.core.storage.link(planting.relation, entity, parent)?;
        }
        Ok(entity)
    }
}

impl<S: Schema, B: BundleOf<S>, C: Children<S>> Child<S> for WithChildren<B, C> {
    const FAULT: Option<Fault> = first_fault(&[<B as Child<S>>::FAULT, C::FAULT]);

    fn admit(&self, planting: &mut Planting<'_, S>) -> Result<(), Error> {
        Child::admit(&self.0, planting)?;
        self.1.admit(planting)
    }

    fn plant(
        self,
        planting: &mut Planting<'_, S>,
        parent: Option<Entity>,
    ) -> Result<Entity, Error> {
        let entity = self.0.plant(planting, parent)?;
        self.1.spawn(planting, entity).map(|()| entity)
    }
}

impl<S: Schema, B: BundleOf<S>, C: Children<S>> Children<S> for WithChildren<B, C> {
    const FAULT: Option<Fault> = <Self as Child<S>>::FAULT;

    fn admit(&self, planting: &mut Planting<'_, S>) -> Result<(), Error> {
        Child::admit(self, planting)
    }

    fn spawn(self, planting: &mut Planting<'_, S>, parent: Entity) -> Result<(), Error> {
        self.plant(planting, Some(parent)).map(drop)
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty;)*) => {$(
        impl<S: Schema, T: Child<S>, $($generics)*> Children<S> for $list {
            const FAULT: Option<Fault> = T::FAULT;

            fn admit(&self, planting: &mut Planting<'_, S>) -> Result<(), Error> {
                self.iter().try_for_each(|child| child.admit(planting))
            }

            fn spawn(self, planting: &mut Planting<'_, S>, parent: Entity) -> Result<(), Error> {
                self.into_iter().try_for_each(|child| child.plant(planting, Some(parent)).map(drop))
            }
        }
    )*};
}

lists! {
    [const N: usize] [T; N];
    [] Vec<T>;
}

macro_rules! tuples {
    ($($part:ident $at:tt)*) => {
        #[allow(unused_variables)]
        #[diagnostic::do_not_recommend]
        impl<S: Schema, $($part: Children<S>),*> Children<S> for ($($part,)*) {
            const FAULT: Option<Fault> = first_fault(&[$($part::FAULT),*]);

            fn admit(&self, planting: &mut Planting<'_, S>) -> Result<(), Error> {
                $(self.$at.admit(planting)?;)*
                Ok(())
            }

            fn spawn(self, planting: &mut Planting<'_, S>, parent: Entity) -> Result<(), Error> {
                $(self.$at.spawn(planting, parent)?;)*
                Ok(())
            }
        }
    };
}

for_each_tuple!(tuples);

//! Spawning a parent with its children.

use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::entity::Entity;
use crate::error::Error;
use crate::meta::{BundleUse, Diagnostic, Linking, check_bundle, each, emit_error, propagate};
use crate::raw::{BundleOf, HasRelation, Insertable, KeyClaims, Relation, Schema, World, unpack};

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
        let tree = const { TreeCheck::new::<S>(R::LINKING) }.pass(tree);
        self.spawn_checked_tree((S::INDEX, R::LINKING), None, tree)
    }

    /// The root gets the `reserved` handle, which is released if the tree is refused.
    #[inline]
    pub(crate) fn spawn_checked_tree(
        &mut self,
        relation: (usize, Linking),
        reserved: Option<Entity>,
        tree: WithChildren<impl BundleOf<S>, impl Children<S>>,
    ) -> Result<Entity, Error> {
        let mut handle = self.with_handle(reserved);
        let root = unpack_node(tree.0, tree.1);
        root.validate(&mut TreeSpawner::new(handle.world(), relation))?;
        let reserved = handle.take();
        handle.world().observed(|world| {
            root.spawn_under(&mut TreeSpawner::new(world, relation), reserved, None)
        })
    }
}

/// The compile-time check on a tree of type `T`. An `impl Trait` has no name, so `pass` infers `T`.
/// The constant can then be in `spawn_tree` itself, and an error shows the user's call.
pub struct TreeCheck<T>(PhantomData<T>);

impl<T> TreeCheck<T> {
    #[track_caller]
    pub const fn new<S: Schema>(linking: Linking) -> Self
    where
        T: Children<S>,
    {
        let complaint = "a `one_to_one` relation makes no tree; call `spawn` and `link`";
        emit_error(&if linking.many_sources { T::FAULT } else { Some(Diagnostic::new(complaint)) });
        Self(PhantomData)
    }

    pub fn pass(self, tree: T) -> T {
        tree
    }
}

const fn first_fault(faults: &[Option<Diagnostic>]) -> Option<Diagnostic> {
    each!(fault in faults => propagate!(*fault));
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
    const FAULT: Option<Diagnostic>;
    #[doc(hidden)]
    fn unpack(self) -> impl Subtrees<S>;
}

/// A bundle or a [`WithChildren`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a bundle of `{S}`, or a `WithChildren`",
    note = "each component needs `#[derive(Component)]` and a place in `components(..)` of `{S}`"
)]
pub trait Child<S: Schema> {
    /// The error for the first bundle in this subtree that can never be spawned.
    const FAULT: Option<Diagnostic>;
    fn unpack(self) -> impl Subtrees<S>;
}

/// Children whose bundles are all unpacked.
pub trait Subtrees<S: Schema> {
    fn validate<'v>(&'v self, spawner: &mut TreeSpawner<'_, 'v, S>) -> Result<(), Error>;
    fn spawn(self, spawner: &mut TreeSpawner<'_, '_, S>, parent: Entity) -> Result<(), Error>;
}

/// One pass over a tree. No other file can name this type, so none can implement [`Subtrees`].
pub struct TreeSpawner<'w, 'v, S: Schema> {
    world: &'w mut World<S>,
    relation: (usize, Linking),
    claims: KeyClaims<'v, S>,
}

impl<'w, S: Schema> TreeSpawner<'w, '_, S> {
    fn new(world: &'w mut World<S>, relation: (usize, Linking)) -> Self {
        Self { world, relation, claims: KeyClaims::default() }
    }
}

/// The values of one entity, and its children.
struct TreeNode<V, C> {
    values: V,
    children: C,
}

fn unpack_node<S: Schema>(
    bundle: impl BundleOf<S>,
    children: impl Children<S>,
) -> TreeNode<impl Insertable<S>, impl Subtrees<S>> {
    TreeNode { values: unpack(bundle), children: children.unpack() }
}

impl<V, C> TreeNode<V, C> {
    fn spawn_under<S: Schema>(
        self,
        spawner: &mut TreeSpawner<'_, '_, S>,
        reserved: Option<Entity>,
        parent: Option<Entity>,
    ) -> Result<Entity, Error>
    where
        V: Insertable<S>,
        C: Subtrees<S>,
    {
        let entity = spawner.world.spawn_values_as(reserved, self.values)?;
        if let Some(parent) = parent {
            spawner.world.add_link(spawner.relation, entity, parent)?;
        }
        self.children.spawn(spawner, entity).map(|()| entity)
    }
}

impl<S: Schema, V: Insertable<S>, C: Subtrees<S>> Subtrees<S> for TreeNode<V, C> {
    fn validate<'v>(&'v self, spawner: &mut TreeSpawner<'_, 'v, S>) -> Result<(), Error> {
        spawner.world.check_spawn(&self.values, None, &mut spawner.claims)?;
        self.children.validate(spawner)
    }

    fn spawn(self, spawner: &mut TreeSpawner<'_, '_, S>, parent: Entity) -> Result<(), Error> {
        self.spawn_under(spawner, None, Some(parent)).map(drop)
    }
}

impl<S: Schema, B: BundleOf<S>> Child<S> for B {
    const FAULT: Option<Diagnostic> = check_bundle(B::CONTENTS, S::RULES, BundleUse::TrySpawn);

    fn unpack(self) -> impl Subtrees<S> {
        unpack_node(self, ())
    }
}

impl<S: Schema, B: BundleOf<S>, C: Children<S>> Child<S> for WithChildren<B, C> {
    const FAULT: Option<Diagnostic> = first_fault(&[<B as Child<S>>::FAULT, C::FAULT]);

    fn unpack(self) -> impl Subtrees<S> {
        unpack_node(self.0, self.1)
    }
}

impl<S: Schema, B: BundleOf<S>, C: Children<S>> Children<S> for WithChildren<B, C> {
    const FAULT: Option<Diagnostic> = <Self as Child<S>>::FAULT;

    fn unpack(self) -> impl Subtrees<S> {
        Child::unpack(self)
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty, $unpack:expr;)*) => {$(
        impl<S: Schema, T: Child<S>, $($generics)*> Children<S> for $list {
            const FAULT: Option<Diagnostic> = T::FAULT;

            fn unpack(self) -> impl Subtrees<S> {
                $unpack(self)
            }
        }

        impl<S: Schema, T: Subtrees<S>, $($generics)*> Subtrees<S> for $list {
            fn validate<'v>(&'v self, spawner: &mut TreeSpawner<'_, 'v, S>) -> Result<(), Error> {
                self.iter().try_for_each(|child| child.validate(spawner))
            }

            fn spawn(self, spawner: &mut TreeSpawner<'_, '_, S>, parent: Entity) -> Result<(), Error> {
                self.into_iter().try_for_each(|child| child.spawn(spawner, parent))
            }
        }
    )*};
}

lists! {
    [const N: usize] [T; N], |list: Self| list.map(T::unpack);
    [] Vec<T>, |list: Self| Vec::from_iter(list.into_iter().map(T::unpack));
}

macro_rules! tuples {
    ($($part:ident $at:tt)*) => {
        #[allow(clippy::unused_unit)]
        #[diagnostic::do_not_recommend]
        impl<S: Schema, $($part: Children<S>),*> Children<S> for ($($part,)*) {
            const FAULT: Option<Diagnostic> = first_fault(&[$($part::FAULT),*]);

            fn unpack(self) -> impl Subtrees<S> {
                ($(self.$at.unpack(),)*)
            }
        }

        #[allow(unused_variables)]
        impl<S: Schema, $($part: Subtrees<S>),*> Subtrees<S> for ($($part,)*) {
            fn validate<'v>(&'v self, spawner: &mut TreeSpawner<'_, 'v, S>) -> Result<(), Error> {
                $(self.$at.validate(spawner)?;)*
                Ok(())
            }

            fn spawn(self, spawner: &mut TreeSpawner<'_, '_, S>, parent: Entity) -> Result<(), Error> {
                $(self.$at.spawn(spawner, parent)?;)*
                Ok(())
            }
        }
    };
}

for_each_tuple!(tuples);

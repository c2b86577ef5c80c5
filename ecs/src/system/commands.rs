//! Structural changes that a system asks for, which take effect at the end of its stage.
//!
//! Each parameter has a typed queue. The commands are numbered across all of a system's
//! parameters, so that the queues can be merged back into the order of the calls.

#![allow(unsafe_code)]

use alloc::collections::VecDeque;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use super::param::{FetchContext, ParamIn, SystemParam};
use super::staging::{ItemQueue, Outlet, Staged};
use super::turn::{Phase, Turn};
use crate::entity::{Allocator, Entity};
use crate::error::{Error, Skipped};
use crate::meta::Access;
use crate::raw::{
    Bundle, BundleOf, Component, Has, HasRelation, Members, Relation, Schema, Toggleable, World,
};

/// Commands of one kind: the number, the target and the payload of each.
pub struct Queue<T>(pub(super) VecDeque<(u64, Entity, T)>);

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

/// Between ticks there is nothing in it.
impl<T> Clone for Queue<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<T> Queue<T> {
    pub(super) fn discard<S: Schema>(
        &mut self,
        turn: &mut Turn<'_, S>,
        holds_reserved_handles: bool,
    ) {
        for (_, entity, _) in self.0.drain(..) {
            if holds_reserved_handles {
                turn.world().core.storage.allocator.get_mut().release(entity);
            }
        }
    }

    #[inline]
    pub(super) fn apply<S: Schema>(
        &mut self,
        turn: &mut Turn<'_, S>,
        carry_out: impl Fn(&mut World<S>, Entity, T) -> Result<(), Error>,
    ) {
        let limit = self.0.front().map_or(0, |first| turn.merge.limit_for(first.0));
        while let Some((_, entity, payload)) = self.0.pop_front_if(|next| next.0 < limit) {
            if let Err(reason) = carry_out(turn.world(), entity, payload) {
                turn.report.skipped.push(Skipped { system: turn.system, entity, reason });
            }
        }
        if let Some(first) = self.0.front() {
            turn.merge.offer(first.0);
        }
    }
}

impl<T> ItemQueue for Queue<T> {
    type Item = (Entity, T);

    #[inline]
    fn accept(&mut self, number: u64, (entity, payload): (Entity, T)) {
        self.0.push_back((number, entity, payload));
    }
}

/// The lent end of a queue. The shared counter keeps it on the system's thread.
pub(super) struct Sender<'a, T> {
    outlet: Outlet<'a, Queue<T>>,
    row: u64,
    calls: &'a Cell<u64>,
}

impl<'a, T> Sender<'a, T> {
    /// # Safety
    ///
    /// The lender has no slots, or the parameter's `drain` passes this queue to `drain_into`.
    #[inline(always)]
    pub(super) unsafe fn new(queue: &'a mut Queue<T>, from: FetchContext<'a>) -> Self {
        // SAFETY: the caller's promise.
        Self { outlet: unsafe { from.slots.outlet(queue) }, row: from.row, calls: from.calls }
    }

    #[inline(always)]
    pub(super) fn send(&mut self, entity: Entity, payload: T) {
        self.calls.set(self.calls.get() + 1);
        self.outlet.send(self.row, self.calls.get(), (entity, payload));
    }

    pub(super) fn queued(&self) -> usize {
        self.outlet.sink().0.len()
    }
}

/// A parameter that spawns entities with the bundle `B`.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Component)] struct Gun;
/// # #[derive(Component)] struct Shell { from: Entity }
/// # #[derive(Schema)] #[schema(components(Gun, Shell))] struct Game;
/// #[system]
/// fn fire(gun: Entity, _: With<Gun>, mut shells: Spawn<Shell>) {
///     shells.spawn(Shell { from: gun });
/// }
///
/// let mut world = World::<Game>::new();
/// let gun = world.spawn(Gun);
/// world.run::<fire>()?;
/// assert_eq!(world.view::<&Shell>().single()?.from, gun);
/// # Ok::<(), ecs::Error>(())
/// ```
#[doc(alias = "Commands", alias = "CommandBuffer")]
pub struct Spawn<'a, B>(Sender<'a, B>, *mut Allocator);

/// A parameter that inserts the bundle `B` into entities.
pub struct Insert<'a, B>(Sender<'a, B>, ());

/// A parameter that removes the component `C` from entities.
pub struct Remove<'a, C>(Sender<'a, ()>, PhantomData<fn(C)>);

/// A parameter that despawns entities.
pub struct Despawn<'a>(Sender<'a, ()>, ());

/// A parameter that enables and disables the component `C`.
pub struct Toggle<'a, C>(Sender<'a, bool>, PhantomData<fn(C)>);

/// A parameter that makes and cuts links of the relation `R`.
pub struct Link<'a, R>(Sender<'a, Relink>, PhantomData<fn(R)>);

/// What to do with the links of a source.
pub enum Relink {
    To(Entity),
    NotTo(Entity),
    ToNone,
}

impl<R: Relation> Link<'_, R> {
    /// Queues a [`World::link`].
    #[inline(always)]
    pub fn link(&mut self, source: Entity, target: Entity) {
        self.0.send(source, Relink::To(target));
    }

    /// Queues a [`World::unlink`].
    #[inline(always)]
    pub fn unlink(&mut self, source: Entity, target: Entity) {
        self.0.send(source, Relink::NotTo(target));
    }

    /// Queues a [`World::unlink_all`].
    #[inline(always)]
    pub fn unlink_all(&mut self, source: Entity) {
        self.0.send(source, Relink::ToNone);
    }
}

impl<B: Bundle> Spawn<'_, B> {
    /// Queues a spawn. The handle can be stored and given to other commands at once, and is
    /// alive from the end of the stage.
    #[inline(always)]
    pub fn spawn(&mut self, bundle: B) -> Entity {
        // SAFETY: the plan runs one spawning system at a time, and this can't leave its thread.
        let entity = unsafe { (*self.1).reserve() };
        self.0.send(entity, bundle);
        entity
    }
}

impl<B: Bundle> Insert<'_, B> {
    /// Queues a [`World::insert`].
    #[inline(always)]
    pub fn insert(&mut self, entity: Entity, bundle: B) {
        self.0.send(entity, bundle);
    }
}

impl<C: Component> Remove<'_, C> {
    /// Queues a [`World::discard`].
    #[inline(always)]
    pub fn remove(&mut self, entity: Entity) {
        self.0.send(entity, ());
    }
}

impl Despawn<'_> {
    /// Queues a [`World::despawn`].
    #[inline(always)]
    pub fn despawn(&mut self, entity: Entity) {
        self.0.send(entity, ());
    }
}

impl<C: Toggleable> Toggle<'_, C> {
    /// Queues a [`World::set_enabled`].
    #[inline(always)]
    pub fn set(&mut self, entity: Entity, on: bool) {
        self.0.send(entity, on);
    }
}

macro_rules! commands {
    ($(
        $name:ident $(<$generic:ident: $bound:ident>)? where [$($in_schema:tt)*] {
            payload: $payload:ty,
            access: $access:expr,
            extra: $extra:expr,
            apply: $apply:expr,
        }
    )*) => {$(
        impl<$($generic: $bound)?> SystemParam for $name<'_, $($generic)?> {
            type Item<'a> = $name<'a, $($generic)?>;
            type Data = ();
            type Input = ();
            type State = Queue<$payload>;
        }

        // SAFETY: it lends its own queue and, for `Spawn`, the allocator that it declares.
        unsafe impl<S: Members, $($generic: $bound)?> ParamIn<S> for $name<'_, $($generic)?>
        where
            $($in_schema)*
        {
            const ACCESS: &'static Access = &$access;
            const MATCHER: () = ();

            #[inline(always)]
            unsafe fn lend<'a>(queue: &'a mut Self::State, from: FetchContext<'a>, (): ()) -> Self::Item<'a> {
                // SAFETY: `drain` takes this queue's slot.
                $name(unsafe { Sender::new(queue, from) }, ($extra)(from))
            }

            #[inline(always)]
            unsafe fn drain(queue: &mut Self::State, staged: &mut Staged<'_>) {
                // SAFETY: `lend` takes this queue's slot.
                unsafe { staged.drain_into(queue) }
            }

            fn apply(queue: &mut Self::State, turn: &mut Turn<'_, S>)
            where
                S: Schema,
            {
                match turn.phase {
                    Phase::Apply => queue.apply(turn, $apply),
                    Phase::Discard => queue.discard(turn, matches!(<Self as ParamIn<S>>::ACCESS, Access::Spawn(_))),
                    _ => {}
                }
            }
        }

        impl<$($generic)?> fmt::Debug for $name<'_, $($generic)?> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).field("queued", &self.0.queued()).finish()
            }
        }
    )*};
}

commands! {
    Spawn<B: Bundle> where [B: BundleOf<S>] {
        payload: B,
        access: Access::Spawn(B::CONTENTS),
        // SAFETY: the core is valid while parameters are lent.
        extra: |from: FetchContext<'_>| unsafe { (*from.core).storage.allocator.get() },
        apply: |world, entity, bundle| world.spawn_reserved(entity, bundle),
    }
    Insert<B: Bundle> where [B: BundleOf<S>] {
        payload: B,
        access: Access::Insert(B::CONTENTS),
        extra: |_| (),
        apply: |world, entity, bundle| world.insert_bundle(entity, bundle),
    }
    Remove<C: Component> where [S: Has<C>] {
        payload: (),
        access: Access::Remove(<S as Has<C>>::MEMBER),
        extra: |_| PhantomData,
        apply: |world, entity, ()| world.discard::<C>(entity),
    }
    Despawn where [] {
        payload: (),
        access: Access::Despawn,
        extra: |_| (),
        apply: |world, entity, ()| world.despawn(entity),
    }
    Toggle<C: Toggleable> where [S: Has<C>] {
        payload: bool,
        access: Access::Toggle(<S as Has<C>>::MEMBER),
        extra: |_| PhantomData,
        apply: |world, entity, on| world.set_enabled::<C>(entity, on),
    }
    Link<R: Relation> where [S: HasRelation<R>] {
        payload: Relink,
        access: Access::Link(S::MEMBER),
        extra: |_| PhantomData,
        apply: |world, source, change| match change {
            Relink::To(target) => world.link::<R>(source, target),
            Relink::NotTo(target) => world.unlink::<R>(source, target),
            Relink::ToNone => world.unlink_all::<R>(source),
        },
    }
}

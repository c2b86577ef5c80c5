//! Structural changes that a system asks for, which take effect at the end of its stage.
//!
//! Each parameter has a typed queue. The commands are numbered across all of a system's
//! parameters, so that the queues can be merged back into the order of the calls.

use alloc::collections::VecDeque;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use crate::entity::Entity;
use crate::error::{Error, Skipped};
use crate::meta::Access;
use crate::progress::{Report, WorldPhase};
use crate::raw::{
    AllocatorRef, Bundle, BundleOf, Custom, CustomParam, Disposal, Has, ItemQueue, Members, Permit,
    QueueWriter, Schema, StagedItems, SystemParam, Toggleable, World, termless, unpack,
};

/// The bit of a command's number that says that there may be nothing to do. A payload would say the
/// same, but every command would pay for it.
const QUIET: u64 = 1;

/// Counts a command among those of a row, and returns its even ordinal.
#[inline(always)]
pub(super) fn count_command(calls: &Cell<u64>) -> u64 {
    calls.set(calls.get() + 2);
    calls.get()
}

/// Commands of one kind: the number, the target and the payload of each.
pub struct CommandQueue<T>(pub(crate) VecDeque<(u64, Entity, T)>);

default_by_field!(CommandQueue<T> { 0 });

/// The queue is empty between ticks, so a clone has nothing to copy.
impl<T> Clone for CommandQueue<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<T> CommandQueue<T> {
    /// Drops the commands. If the parameter `spawns`, the reserved handles are released.
    pub(crate) fn discard<S: Schema>(&mut self, world: &mut World<S>, spawns: bool) {
        for (_, entity, _) in self.0.drain(..) {
            if spawns {
                world.allocator_mut().release(entity);
            }
        }
    }

    /// Carries out the commands that come before every command in the system's other queues.
    #[inline]
    pub(crate) fn apply<S: Schema>(
        &mut self,
        world: &mut World<S>,
        report: &mut Report,
        carry_out: impl Fn(&mut World<S>, Entity, T) -> Result<(), Error>,
    ) {
        self.apply_either(world, report, |world, entity, payload, _| {
            carry_out(world, entity, payload)
        });
    }

    /// As [`apply`](Self::apply), and tells `carry_out` whether each command was sent quietly.
    #[inline]
    pub(crate) fn apply_either<S: Schema>(
        &mut self,
        world: &mut World<S>,
        report: &mut Report,
        carry_out: impl Fn(&mut World<S>, Entity, T, bool) -> Result<(), Error>,
    ) {
        let limit = self.0.front().map_or(0, |first| report.order.limit_for(first.0));
        while let Some((number, entity, payload)) = self.0.pop_front_if(|next| next.0 < limit) {
            let change = |world: &mut _| carry_out(world, entity, payload, number & QUIET != 0);
            if let Err(reason) = world.observed_for(Some(&mut report.skipped), change) {
                report.skipped.push(Skipped { system: report.system, entity, reason });
            }
        }
        if let Some(first) = self.0.front() {
            report.order.offer(first.0);
        }
    }
}

impl<T> ItemQueue for CommandQueue<T> {
    type Item = (Entity, T);

    #[inline]
    fn accept(&mut self, number: u64, (entity, payload): (Entity, T)) {
        self.0.push_back((number, entity, payload));
    }
}

/// A running system's end of a queue. The shared counter keeps the sender on the system's thread.
pub(crate) struct CommandSender<'a, T> {
    writer: QueueWriter<'a, CommandQueue<T>>,
    row: u64,
    calls: &'a Cell<u64>,
}

impl<'a, T> CommandSender<'a, T> {
    #[inline(always)]
    pub(crate) fn new<S: Members, P: CustomParam<S, State = CommandQueue<T>>>(
        queue: &'a mut CommandQueue<T>,
        permit: Permit<'a, S, P>,
    ) -> Self {
        let (row, calls) = permit.command_counter();
        Self { writer: permit.writer(queue), row, calls }
    }

    #[inline(always)]
    pub(crate) fn send(&mut self, entity: Entity, payload: T) {
        self.writer.send(self.row, count_command(self.calls), (entity, payload));
    }

    #[inline(always)]
    fn send_quietly(&mut self, entity: Entity, payload: T) {
        self.writer.send(self.row, count_command(self.calls) | QUIET, (entity, payload));
    }

    pub(crate) fn queued(&self) -> usize {
        self.writer.queue().0.len()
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
pub struct Spawn<'a, B>(CommandSender<'a, B>, AllocatorRef<'a>);

/// As [`Spawn`], but it gives no handle. Each entity gets its handle when its command is applied, so
/// the system can still be spread over threads, and vectorised if the bundle has at most 24 bytes.
///
/// ```
/// # use ecs::{SpawnDetached, prelude::*};
/// # #[derive(Component)] struct Cell { mass: f32 }
/// # #[derive(Schema)] #[schema(components(Cell))] struct Dish;
/// #[system]
/// fn divide(cell: &mut Cell, mut daughters: SpawnDetached<Cell>) {
///     if cell.mass >= 2.0 {
///         cell.mass /= 2.0;
///         daughters.spawn(Cell { mass: cell.mass });
///     }
/// }
///
/// let mut world = World::<Dish>::new();
/// world.spawn_batch([Cell { mass: 1.0 }, Cell { mass: 3.0 }]);
/// world.run::<divide>()?;
/// assert_eq!(world.len(), 3);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct SpawnDetached<'a, B>(CommandSender<'a, B>, ());

/// A parameter that inserts the bundle `B` into entities.
pub struct Insert<'a, B>(CommandSender<'a, B>, ());

/// A parameter that removes the component or the bundle `C` from entities.
pub struct Remove<'a, C>(CommandSender<'a, ()>, PhantomData<fn(C)>);

/// A parameter that despawns entities.
pub struct Despawn<'a>(CommandSender<'a, ()>, ());

/// A parameter that enables and disables the component `C`.
pub struct Toggle<'a, C>(CommandSender<'a, bool>, PhantomData<fn(C)>);

impl<B: Bundle> Spawn<'_, B> {
    /// Queues a spawn. The handle can be stored and given to other commands at once, and is
    /// alive from the end of the stage.
    #[inline(always)]
    pub fn spawn(&mut self, bundle: B) -> Entity {
        let entity = self.1.reserve();
        self.0.send(entity, bundle);
        entity
    }
}

impl<B: Bundle> SpawnDetached<'_, B> {
    /// Queues a [`World::try_spawn`]. If that fails, it is listed as skipped with [`Entity::PLACEHOLDER`].
    #[inline(always)]
    pub fn spawn(&mut self, bundle: B) {
        self.0.send(Entity::PLACEHOLDER, bundle);
    }
}

impl<B: Bundle> Insert<'_, B> {
    /// Queues a [`World::insert`].
    #[inline(always)]
    pub fn insert(&mut self, entity: Entity, bundle: B) {
        self.0.send(entity, bundle);
    }
}

impl<C: Bundle> Remove<'_, C> {
    /// Queues a [`World::discard_bundle`].
    #[inline(always)]
    pub fn remove(&mut self, entity: Entity) {
        self.0.send(entity, ());
    }

    /// Queues the removal of whatever the entity has of `C`. It isn't listed as skipped if that is
    /// nothing, or if the entity is dead by then.
    #[inline(always)]
    pub fn try_remove(&mut self, entity: Entity) {
        self.0.send_quietly(entity, ());
    }
}

impl Despawn<'_> {
    /// Queues a [`World::despawn`].
    #[inline(always)]
    pub fn despawn(&mut self, entity: Entity) {
        self.0.send(entity, ());
    }

    /// As [`despawn`](Self::despawn), but it isn't listed as skipped if the entity is dead by then.
    #[inline(always)]
    pub fn try_despawn(&mut self, entity: Entity) {
        self.0.send_quietly(entity, ());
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
            $method:ident: $apply:expr,
        }
    )*) => {$(
        impl<$($generic: $bound)?> SystemParam for $name<'_, $($generic)?> {
            termless!(Custom, $name<'a, $($generic)?>, CommandQueue<$payload>);
        }

        impl<S: Members, $($generic: $bound)?> CustomParam<S> for $name<'_, $($generic)?>
        where
            $($in_schema)*
        {
            const ACCESS: &'static Access = &$access;

            #[inline(always)]
            fn fetch<'a>(queue: &'a mut Self::State, permit: Permit<'a, S, Self>) -> Self::Item<'a> {
                let extra = ($extra)(&permit);
                $name(CommandSender::new(queue, permit), extra)
            }

            #[inline(always)]
            fn drain(queue: &mut Self::State, staged: StagedItems<'_, Self::State>) {
                staged.drain_into(queue);
            }

            fn between_runs(queue: &mut Self::State, phase: WorldPhase, world: &mut World<S>, report: &mut Report)
            where
                S: Schema,
            {
                match phase {
                    WorldPhase::Apply => queue.$method(world, report, $apply),
                    WorldPhase::Discard => queue.discard(world, matches!(<Self as CustomParam<S>>::ACCESS, Access::Spawn(_))),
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

pub(super) use commands;

commands! {
    Spawn<B: Bundle> where [B: BundleOf<S>] {
        payload: B,
        access: Access::Spawn(B::CONTENTS),
        extra: Permit::allocator,
        apply: |world, entity, bundle| world.spawn_reserved(entity, bundle),
    }
    SpawnDetached<B: Bundle> where [B: BundleOf<S>] {
        payload: B,
        access: Access::SpawnDetached(B::CONTENTS),
        extra: |_| (),
        apply: |world, _, bundle| world.spawn_values(unpack(bundle)).map(drop),
    }
    Insert<B: Bundle> where [B: BundleOf<S>] {
        payload: B,
        access: Access::Insert(B::CONTENTS),
        extra: |_| (),
        apply: |world, entity, bundle| world.insert_bundle(entity, bundle),
    }
    Remove<C: Bundle> where [C: BundleOf<S>] {
        payload: (),
        access: Access::Remove(C::CONTENTS),
        extra: |_| PhantomData,
        apply_either: |world, entity, (), is_quiet| match is_quiet {
            true => world.remove_if_present::<C>(entity),
            false => world.take_bundle::<C>(entity, Disposal::Drop).map(drop),
        },
    }
    Despawn where [] {
        payload: (),
        access: Access::Despawn,
        extra: |_| (),
        apply_either: |world, entity, (), is_quiet| world.despawn(entity).or_else(|error| if is_quiet { Ok(()) } else { Err(error) }),
    }
    Toggle<C: Toggleable> where [S: Has<C>] {
        payload: bool,
        access: Access::Toggle(<S as Has<C>>::MEMBER),
        extra: |_| PhantomData,
        apply: |world, entity, on| world.set_enabled::<C>(entity, on),
    }
}

//! The parameter that gives commands of every kind.

use core::cell::Cell;
use core::fmt;

use super::commands::count_command;
use crate::entity::Entity;
use crate::error::Skipped;
use crate::meta::{Access, BundleUse, check_bundle, check_query, emit_error};
use crate::progress::{Report, WorldPhase};
use crate::raw::{
    Acyclic, AllocatorRef, AnyWorld, BundleOf, CommandBuffer, Custom, CustomParam, Disposal,
    DynamicBundle, FilterIn, Has, HasRelation, LinkData, Permit, QueuedCommand, Relation, Schema,
    SystemParam, TargetedIn, Toggleable, World, check_trigger, termless,
};
use crate::world::{
    Children, NOTHING, TreeCheck, WithChildren, check_exchange, check_insert_matching,
    check_remove_matching,
};

/// A parameter that gives commands of every kind, for a world of the schema `S`.
///
/// Each method queues the [`World`] method of the same name, and is checked at compile time as that
/// is. A system's commands are applied in the order of its calls, at the end of the stage. One that
/// fails is listed among the schedule's [`skipped`](crate::Schedule::skipped).
///
/// A handle that a method returns can be stored and given to other commands at once. So a system with
/// this parameter stays on one thread, as with [`Spawn`](crate::Spawn). The other typed parameters,
/// such as [`Despawn`](crate::Despawn), leave a system vectorised and on all threads.
///
/// ```
/// use ecs::{Commands, prelude::*};
/// # #[derive(Component)] struct Unarmed;
/// # #[derive(Component)] struct Sword;
/// # #[derive(Relation)] struct HeldBy;
/// # #[derive(Schema)] #[schema(components(Unarmed, Sword), relations(HeldBy))] struct Game;
///
/// #[system]
/// fn arm(knight: Entity, _: With<Unarmed>, mut commands: Commands<Game>) {
///     let sword = commands.spawn(Sword);
///     commands.link::<HeldBy>(sword, knight);
///     commands.remove::<Unarmed>(knight);
/// }
///
/// let mut world = World::<Game>::new();
/// let knight = world.spawn(Unarmed);
/// world.run::<arm>()?;
/// assert_eq!(world.links::<HeldBy>().sources(knight).len(), 1);
/// # Ok::<(), ecs::Error>(())
/// ```
#[doc(alias = "CommandBuffer")]
pub struct Commands<'a, S: Schema> {
    buffer: &'a mut CommandBuffer<S>,
    allocator: AllocatorRef<'a>,
    row: u64,
    calls: &'a Cell<u64>,
}

impl<S: Schema> Commands<'_, S> {
    /// Queues a command for an entity.
    #[inline(always)]
    pub(crate) fn push(&mut self, entity: Entity, command: impl QueuedCommand<S>) {
        self.buffer.push::<false, _>(self.row + count_command(self.calls), entity, command);
    }

    /// Queues a command that must spawn or release the handle that it is given, and returns the handle.
    #[inline(always)]
    pub(crate) fn push_spawn(&mut self, command: impl QueuedCommand<S>) -> Entity {
        let entity = self.allocator.reserve();
        self.buffer.push::<true, _>(self.row + count_command(self.calls), entity, command);
        entity
    }

    /// Queues a [`World::try_spawn`], and returns the handle.
    #[inline]
    pub fn spawn<B: BundleOf<S>>(&mut self, bundle: B) -> Entity {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::TrySpawn)) };
        self.push_spawn(move |world: &mut World<S>, entity| world.spawn_reserved(entity, bundle))
    }

    /// Queues a [`World::spawn_batch`]. The entities get their handles when it is applied.
    pub fn spawn_batch<I>(&mut self, bundles: I)
    where
        I: IntoIterator<Item: BundleOf<S>> + Send + 'static,
    {
        const { emit_error(&check_bundle(I::Item::CONTENTS, S::RULES, BundleUse::Spawn)) };
        self.push(Entity::PLACEHOLDER, move |world: &mut World<S>, _| {
            world.spawn_bundles(bundles.into_iter());
            Ok(())
        });
    }

    /// Queues a [`World::spawn_tree`], and returns the root's handle.
    pub fn spawn_tree<R: Relation>(
        &mut self,
        tree: WithChildren<impl BundleOf<S>, impl Children<S> + Send + 'static>,
    ) -> Entity
    where
        S: HasRelation<R>,
    {
        let tree = const { TreeCheck::new::<S>(R::LINKING) }.pass(tree);
        self.push_spawn(move |world: &mut World<S>, root| {
            world.spawn_checked_tree((S::INDEX, R::LINKING), Some(root), tree).map(drop)
        })
    }

    /// Queues a [`World::spawn_dynamic`], and returns the handle.
    pub fn spawn_dynamic(&mut self, bundle: DynamicBundle<S>) -> Entity {
        self.push_spawn(move |world: &mut World<S>, entity| {
            world.spawn_values_as(Some(entity), bundle).map(drop)
        })
    }

    /// Queues a [`World::clone_entity`], and returns the clone's handle.
    pub fn clone_entity(&mut self, entity: Entity) -> Entity {
        self.push_spawn(move |world: &mut World<S>, clone| {
            world.clone_all(&[entity], Some(clone)).map(drop)
        })
    }

    /// Queues a [`World::clone_tree`], and returns the handle of the root's clone.
    pub fn clone_tree<R: Acyclic>(&mut self, root: Entity) -> Entity
    where
        S: HasRelation<R>,
    {
        self.push_spawn(move |world: &mut World<S>, clone| {
            world.clone_all(&world.subtree::<R>(root), Some(clone)).map(drop)
        })
    }

    /// Queues a [`World::despawn`].
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        self.push(entity, World::despawn);
    }

    /// As [`despawn`](Self::despawn), but it isn't listed as skipped if the entity is dead by then.
    #[inline]
    pub fn try_despawn(&mut self, entity: Entity) {
        self.push(entity, |world: &mut World<S>, entity| world.despawn(entity).or(Ok(())));
    }

    /// Queues a [`World::insert`].
    #[inline]
    pub fn insert<B: BundleOf<S>>(&mut self, entity: Entity, bundle: B) {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::Insert)) };
        self.push(entity, move |world: &mut World<S>, entity| world.insert_bundle(entity, bundle));
    }

    /// Queues a [`World::insert_if_absent`].
    pub fn insert_if_absent<B: BundleOf<S>>(&mut self, entity: Entity, bundle: B) {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::Insert)) };
        self.push(entity, move |world: &mut World<S>, entity| {
            world.insert_absent_parts(entity, bundle)
        });
    }

    /// Queues a [`World::insert_dynamic`].
    pub fn insert_dynamic(&mut self, entity: Entity, bundle: DynamicBundle<S>) {
        self.push(entity, move |world: &mut World<S>, entity| world.insert_dynamic(entity, bundle));
    }

    /// Queues a [`World::discard_bundle`].
    #[inline]
    pub fn remove<B: BundleOf<S>>(&mut self, entity: Entity) {
        const { emit_error(&check_exchange(B::CONTENTS, NOTHING, false)) };
        self.push(entity, |world: &mut World<S>, entity| {
            world.take_bundle::<B>(entity, Disposal::Drop).map(drop)
        });
    }

    /// Queues the removal of whatever the entity has of `B`. It isn't listed as skipped if that is
    /// nothing, or if the entity is dead by then.
    pub fn try_remove<B: BundleOf<S>>(&mut self, entity: Entity) {
        const { emit_error(&check_exchange(B::CONTENTS, NOTHING, false)) };
        self.push(entity, World::remove_if_present::<B>);
    }

    /// Queues a [`World::exchange`], which drops the old values.
    pub fn exchange<Old: BundleOf<S>, New: BundleOf<S>>(&mut self, entity: Entity, new: New) {
        const { emit_error(&check_exchange(Old::CONTENTS, New::CONTENTS, false)) };
        self.push(entity, move |world: &mut World<S>, entity| {
            world.exchange_bundles::<Old, _>(entity, new, Disposal::Drop).map(drop)
        });
    }

    /// Queues a [`World::set_enabled`].
    #[inline]
    pub fn set_enabled<C: Toggleable>(&mut self, entity: Entity, on: bool)
    where
        S: Has<C>,
    {
        self.push(entity, move |world: &mut World<S>, entity| world.set_enabled::<C>(entity, on));
    }

    /// Queues a [`World::link`].
    #[inline]
    pub fn link<R: Relation>(&mut self, source: Entity, target: Entity)
    where
        S: HasRelation<R>,
    {
        self.push(source, move |world: &mut World<S>, source| world.link::<R>(source, target));
    }

    /// Queues a [`World::link_with`].
    pub fn link_with<R: LinkData>(&mut self, source: Entity, target: Entity, value: R)
    where
        S: HasRelation<R>,
    {
        self.push(source, move |world: &mut World<S>, source| {
            world.link_with(source, target, value)
        });
    }

    /// Queues a [`World::link_at`].
    pub fn link_at<R: Relation>(&mut self, source: Entity, target: Entity, position: usize)
    where
        S: HasRelation<R>,
    {
        self.push(source, move |world: &mut World<S>, source| {
            world.link_at::<R>(source, target, position)
        });
    }

    /// Queues a [`World::reorder_sources`].
    pub fn reorder_sources<R: Relation>(&mut self, target: Entity, sources: &[Entity])
    where
        S: HasRelation<R>,
    {
        let sources = sources.to_vec();
        self.push(target, move |world: &mut World<S>, target| {
            world.reorder_sources::<R>(target, &sources)
        });
    }

    /// Queues a [`World::unlink`].
    pub fn unlink<R: Relation>(&mut self, source: Entity, target: Entity)
    where
        S: HasRelation<R>,
    {
        self.push(source, move |world: &mut World<S>, source| world.unlink::<R>(source, target));
    }

    /// Queues a [`World::unlink_all`].
    pub fn unlink_all<R: Relation>(&mut self, source: Entity)
    where
        S: HasRelation<R>,
    {
        self.push(source, World::unlink_all::<R>);
    }

    /// Queues a [`World::trigger`].
    pub fn trigger<E: TargetedIn<S>>(&mut self, event: E) {
        const { emit_error(&check_trigger::<S, E>()) };
        self.push(event.target(), move |world: &mut World<S>, _| {
            world.run_observers_of(event).map(drop)
        });
    }

    /// Queues a [`World::despawn_matching`]. The filter is tried when the command is applied.
    pub fn despawn_matching<F: FilterIn<S> + 'static>(&mut self) {
        const { emit_error(&check_query(F::ACCESS)) };
        self.push(Entity::PLACEHOLDER, |world: &mut World<S>, _| {
            world.despawn_matching::<F>();
            Ok(())
        });
    }

    /// Queues a [`World::insert_matching`]. The filter is tried when the command is applied.
    pub fn insert_matching<F: FilterIn<S> + 'static, B: BundleOf<S> + Clone>(&mut self, bundle: B) {
        const { emit_error(&check_insert_matching(F::ACCESS, B::CONTENTS)) };
        self.push(Entity::PLACEHOLDER, move |world: &mut World<S>, _| {
            world.insert_matching::<F, B>(bundle).map(drop)
        });
    }

    /// Queues a [`World::remove_matching`]. The filter is tried when the command is applied.
    pub fn remove_matching<F: FilterIn<S> + 'static, B: BundleOf<S>>(&mut self) {
        const { emit_error(&check_remove_matching(F::ACCESS, B::CONTENTS)) };
        self.push(Entity::PLACEHOLDER, |world: &mut World<S>, _| {
            world.remove_matching::<F, B>().map(drop)
        });
    }
}

impl<S: Schema> SystemParam for Commands<'_, S> {
    termless!(Custom, Commands<'a, S>, CommandBuffer<S>);
}

impl<S: Schema> CustomParam<S> for Commands<'_, S> {
    const ACCESS: &'static Access = &Access::Commands;

    #[inline(always)]
    fn fetch<'a>(buffer: &'a mut CommandBuffer<S>, permit: Permit<'a, S, Self>) -> Commands<'a, S> {
        let (row, calls) = permit.command_counter();
        Commands { buffer, allocator: permit.allocator(), row, calls }
    }

    fn between_runs(
        buffer: &mut CommandBuffer<S>,
        phase: WorldPhase,
        world: &mut World<S>,
        report: &mut Report,
    ) {
        match phase {
            WorldPhase::Apply => apply(buffer, world, report),
            WorldPhase::Discard => buffer.discard(world),
            _ => {}
        }
    }
}

/// Carries out the commands that come before every command in the system's other queues.
fn apply<S: Schema>(buffer: &mut CommandBuffer<S>, world: &mut World<S>, report: &mut Report) {
    let limit = buffer.first().map_or(0, |first| report.order.limit_for(first));
    while let Some((entity, result)) =
        world.observed_for(Some(&mut report.skipped), |world| buffer.apply_first(limit, world))
    {
        if let Err(reason) = result {
            report.skipped.push(Skipped { system: report.system, entity, reason });
        }
    }
    if let Some(first) = buffer.first() {
        report.order.offer(first);
    }
}

impl<S: Schema> CustomParam<AnyWorld> for Commands<'_, S> {
    const ACCESS: &'static Access = &Access::Commands;

    fn fetch<'a>(_: &'a mut Self::State, _: Permit<'a, AnyWorld, Self>) -> Self::Item<'a> {
        unreachable!("nothing runs on `AnyWorld`")
    }
}

impl<S: Schema> fmt::Debug for Commands<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands").field("queued", &self.buffer.len()).finish()
    }
}

//! The command that spawns templates.

use core::fmt;

use super::Template;
use crate::entity::Entity;
use crate::meta::{Access, BundleInfo, BundleUse, check_bundle, emit_error};
use crate::progress::{Report, WorldPhase};
use crate::raw::{
    AllocatorRef, AnyWorld, Bundle, BundleOf, Custom, CustomParam, Permit, Schema, SystemParam,
    World, termless,
};
use crate::system::{CommandQueue, CommandSender, Commands};

/// A parameter that spawns templates of the schema `S`, each with the bundle `B` on top.
///
/// ```
/// # use ecs::prelude::*;
/// use ecs::template::{SpawnTemplate, TemplateError, Templates};
/// # #[derive(Component, serde::Serialize, serde::Deserialize)] struct Position(f32);
///
/// #[derive(Resource)]
/// #[resource(external)]
/// struct Bestiary(Templates<Game>);
/// #[derive(Schema)]
/// #[schema(components(Position), resources(Bestiary))]
/// struct Game;
///
/// #[system]
/// fn ambush(
///     bestiary: Option<Res<Bestiary>>,
///     mut spawn: SpawnTemplate<Game, Position>,
/// ) -> Result<(), TemplateError> {
///     if let Some(bestiary) = bestiary {
///         spawn.spawn(bestiary.0.get("goblin")?, Position(3.0));
///     }
///     Ok(())
/// }
/// ```
pub struct SpawnTemplate<'a, S, B = ()>(CommandSender<'a, (Template<S>, B)>, AllocatorRef<'a>);

impl<S: Schema, B: Bundle> SpawnTemplate<'_, S, B> {
    /// Queues a [`World::spawn_template`](crate::World::spawn_template). The handle can be stored
    /// and given to other commands at once, and is alive from the end of the stage.
    pub fn spawn(&mut self, template: &Template<S>, bundle: B) -> Entity {
        let entity = self.1.reserve();
        self.0.send(entity, (template.clone(), bundle));
        entity
    }
}

impl<S: Schema> Commands<'_, S> {
    /// Queues a [`World::spawn_template`], and returns the handle.
    pub fn spawn_template<B: BundleOf<S>>(&mut self, template: &Template<S>, bundle: B) -> Entity {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::Insert)) };
        let template = template.clone();
        self.push_spawn(move |world: &mut World<S>, entity| {
            world.spawn_instance(&template, bundle, Some(entity)).map(drop)
        })
    }
}

impl<S: Schema, B: Bundle> SystemParam for SpawnTemplate<'_, S, B> {
    termless!(Custom, SpawnTemplate<'a, S, B>, CommandQueue<(Template<S>, B)>);
}

/// The bundle is judged as an insertion, since the template may have what it requires.
const SPAWNS: &Access = &Access::Spawn(&BundleInfo::Group(&[]));

impl<S: Schema, B: BundleOf<S>> CustomParam<S> for SpawnTemplate<'_, S, B> {
    const ACCESS: &'static Access = &Access::All(&[SPAWNS, &Access::Insert(B::CONTENTS)]);

    fn fetch<'a>(queue: &'a mut Self::State, permit: Permit<'a, S, Self>) -> Self::Item<'a> {
        let allocator = permit.allocator();
        SpawnTemplate(CommandSender::new(queue, permit), allocator)
    }

    fn between_runs(
        queue: &mut Self::State,
        phase: WorldPhase,
        world: &mut World<S>,
        report: &mut Report,
    ) {
        match phase {
            WorldPhase::Apply => queue.apply(world, report, |world, entity, (template, bundle)| {
                world.spawn_instance(&template, bundle, Some(entity)).map(drop)
            }),
            WorldPhase::Discard => queue.discard(world, true),
            _ => {}
        }
    }
}

impl<S: Schema, B: BundleOf<AnyWorld>> CustomParam<AnyWorld> for SpawnTemplate<'_, S, B> {
    const ACCESS: &'static Access = &Access::All(&[SPAWNS, &Access::Insert(B::CONTENTS)]);

    fn fetch<'a>(_: &'a mut Self::State, _: Permit<'a, AnyWorld, Self>) -> Self::Item<'a> {
        unreachable!("nothing runs on `AnyWorld`")
    }
}

impl<S, B> fmt::Debug for SpawnTemplate<'_, S, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpawnTemplate").field("queued", &self.0.queued()).finish()
    }
}

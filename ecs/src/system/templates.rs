//! The command that spawns templates.

#![allow(unsafe_code)]

use core::fmt;

use super::commands::{Queue, Sender};
use super::param::{FetchContext, ParamIn, SystemParam};
use super::turn::{Phase, Turn};
use crate::entity::{Allocator, Entity};
use crate::meta::{Access, BundleInfo};
use crate::raw::{AnyWorld, Bundle, BundleOf, Schema};
use crate::template::Template;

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
pub struct SpawnTemplate<'a, S, B = ()>(Sender<'a, (Template<S>, B)>, *mut Allocator);

impl<S: Schema, B: Bundle> SpawnTemplate<'_, S, B> {
    /// Queues a [`World::spawn_template`](crate::World::spawn_template). The handle can be stored
    /// and given to other commands at once, and is alive from the end of the stage.
    pub fn spawn(&mut self, template: &Template<S>, bundle: B) -> Entity {
        // SAFETY: the plan runs one spawning system at a time, and this can't leave its thread.
        let entity = unsafe { (*self.1).reserve() };
        self.0.send(entity, (template.clone(), bundle));
        entity
    }
}

impl<S: Schema, B: Bundle> SystemParam for SpawnTemplate<'_, S, B> {
    type Item<'a> = SpawnTemplate<'a, S, B>;
    type Data = ();
    type Input = ();
    type State = Queue<(Template<S>, B)>;
}

/// The bundle is judged as an insertion, since the template may have what it requires.
const SPAWNS: &Access = &Access::Spawn(&BundleInfo::Group(&[]));

// SAFETY: it lends its own queue, and the allocator that it declares.
unsafe impl<S: Schema, B: BundleOf<S>> ParamIn<S> for SpawnTemplate<'_, S, B> {
    const ACCESS: &'static Access = &Access::All(&[SPAWNS, &Access::Insert(B::CONTENTS)]);
    const MATCHER: () = ();

    unsafe fn lend<'a>(
        queue: &'a mut Self::State,
        from: FetchContext<'a>,
        (): (),
    ) -> Self::Item<'a> {
        // SAFETY: the core is valid while parameters are lent.
        let allocator = unsafe { (*from.core).storage.allocator.get() };
        // SAFETY: a system that spawns has no slots.
        SpawnTemplate(unsafe { Sender::new(queue, from) }, allocator)
    }

    fn apply(queue: &mut Self::State, turn: &mut Turn<'_, S>) {
        match turn.phase {
            Phase::Apply => queue.apply(turn, |world, entity, (template, bundle)| {
                world.spawn_reserved_with(entity, || template.draft(bundle))?;
                world.link_to_prototype(entity, &template)
            }),
            Phase::Discard => queue.discard(turn, true),
            _ => {}
        }
    }
}

// SAFETY: it lends nothing.
unsafe impl<S: Schema, B: BundleOf<AnyWorld>> ParamIn<AnyWorld> for SpawnTemplate<'_, S, B> {
    const ACCESS: &'static Access = &Access::All(&[SPAWNS, &Access::Insert(B::CONTENTS)]);
    const MATCHER: () = ();

    unsafe fn lend<'a>(_: &'a mut Self::State, _: FetchContext<'a>, (): ()) -> Self::Item<'a> {
        unreachable!("nothing runs on `AnyWorld`")
    }
}

impl<S, B> fmt::Debug for SpawnTemplate<'_, S, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpawnTemplate").field("queued", &self.0.queued()).finish()
    }
}

//! Copies of the components of other ranks' entities.

use alloc::vec::Vec;
use core::any::type_name;
use core::mem::take;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::encoding::{decode_next, encode, encode_portable};
use super::{Error, GlobalId};
use crate::{Component, Entity, Has, HasResource, Resource, Schema, World};

/// A resource with the `C` of each entity that this rank sees but doesn't own, as of the last
/// exchange. List the resource in the schema, and [`mirror`](super::ShardBuilder::mirror) `C`.
///
/// Ghosts are not entities, so no query matches them and nothing can change them. A job of one rank
/// has no ghosts.
///
/// ```
/// # use ecs::{mpi::Ghosts, prelude::*};
/// # #[derive(Component)] struct Position(f32);
/// # #[derive(Component)] struct Crowd(usize);
/// #[system]
/// fn look(at: &Position, crowd: &mut Crowd, own: Query<&Position>, ghosts: Res<Ghosts<Position>>) {
///     let all = own.iter().map(|it| it.0).chain(ghosts.iter().map(|(_, it)| it.0));
///     crowd.0 = all.filter(|there| (there - at.0).abs() < 5.0).count();
/// }
/// ```
#[derive(Resource, Clone, Debug)]
#[resource(crate = crate, transient)]
pub struct Ghosts<C>(Vec<(GlobalId, C)>);

impl<C> Ghosts<C> {
    /// All the ghosts, in the order of their ids.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (GlobalId, &C)> + Clone {
        self.0.iter().map(|(id, value)| (*id, value))
    }

    /// The ghost with this id.
    pub fn get(&self, id: GlobalId) -> Option<&C> {
        Some(&self.0[self.0.binary_search_by_key(&id, |ghost| ghost.0).ok()?].1)
    }

    /// How many ghosts there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no ghosts.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<C> Default for Ghosts<C> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// The bytes of some ghosts of one component, and the rank that sent them.
pub type GhostBatch<'a> = (usize, &'a [u8]);

/// What an exchange does with one mirrored component.
pub trait Mirror<S: Schema> {
    /// Appends the entity's ghost to `bytes`, if the entity has the component.
    fn write(&self, world: &World<S>, entity: Entity, bytes: &mut Vec<u8>) -> Result<(), Error>;

    /// Replaces the world's ghosts, and calls `seen` with the id and the sender of each.
    fn read(
        &self,
        world: &mut World<S>,
        batches: &[GhostBatch<'_>],
        seen: &mut dyn FnMut(GlobalId, usize),
    ) -> Result<(), Error>;
}

pub struct MirrorOf<C>(pub core::marker::PhantomData<C>);

impl<S, C> Mirror<S> for MirrorOf<C>
where
    S: Schema + Has<GlobalId> + Has<C> + HasResource<Ghosts<C>>,
    C: Component + Serialize + DeserializeOwned,
{
    fn write(&self, world: &World<S>, entity: Entity, bytes: &mut Vec<u8>) -> Result<(), Error> {
        let Some(value) = world.get::<C>(entity) else { return Ok(()) };
        let id = world.get::<GlobalId>(entity).ok_or_else(|| {
            Error::data(format_args!(
                "another rank is to see the `{}` of entity {entity}, which needs a `GlobalId` for that",
                type_name::<C>()
            ))
        })?;
        *bytes = encode_portable::<C>(&value, encode(&*id, take(bytes))?)?;
        Ok(())
    }

    fn read(
        &self,
        world: &mut World<S>,
        batches: &[GhostBatch<'_>],
        seen: &mut dyn FnMut(GlobalId, usize),
    ) -> Result<(), Error> {
        let ghosts = &mut world.resource_mut::<Ghosts<C>>().0;
        ghosts.clear();
        for &(sender, mut bytes) in batches {
            while !bytes.is_empty() {
                let id = decode_next(&mut bytes)?;
                ghosts.push((id, decode_next(&mut bytes)?));
                seen(id, sender);
            }
        }
        ghosts.sort_unstable_by_key(|ghost| ghost.0);
        match ghosts.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(Error::data(format_args!("two entities have the id {}", pair[0].0))),
            None => Ok(()),
        }
    }
}

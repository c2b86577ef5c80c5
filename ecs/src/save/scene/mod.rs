//! A save taken apart into entities, links and resources.

mod compact;
mod pack;
mod unpack;

use alloc::vec::Vec;
use core::fmt;
use std::collections::HashMap;

use super::binary::parse;
use super::boundary::Boundary;
use super::catalogue::Catalogue;
use super::image::Image;
use super::{Member, Outline, Record, SaveError, Unknown, Value};
use crate::entity::Entity;
use crate::error::Error;
use crate::raw::{Schema, World};

/// The contents of a world of the schema `S`, or some of them, as data that can be edited,
/// [merged](World::merge) or stored in a form of your own. Through serde, a scene is the readable
/// form of a save.
///
/// Nothing is checked until the scene goes into a world.
#[non_exhaustive]
pub struct Scene<S> {
    /// Each entity's handle and components.
    pub entities: Vec<(Entity, Record<S>)>,
    /// Each link's relation, source and target, in the order in which to make them.
    pub links: Vec<(Member<S>, Entity, Entity)>,
    /// The data of `links`. A link of a relation with data that has no value here gets the default,
    /// and a value whose link isn't listed is left out.
    pub link_values: HashMap<(Member<S>, Entity, Entity), Value<S>>,
    /// The resources.
    pub resources: Vec<Value<S>>,
    /// The events that are yet to be read or sent, and the removed components and the data of cut
    /// links that a recorded schedule is yet to see. Keep these values in order, and with the outline
    /// that describes them.
    pub queued: Vec<Value<S>>,
    /// Everything else that a world needs to go on exactly.
    pub outline: Outline,
    /// Only a partial scene has one.
    pub(super) boundary: Option<Boundary>,
}

impl<S: Schema> World<S> {
    /// All that a save of the world would hold.
    ///
    /// # Errors
    ///
    /// As for [`to_bytes`](Self::to_bytes).
    pub fn to_scene(&self) -> Result<Scene<S>, Error> {
        Ok(self.scene(Catalogue::of::<S>())?)
    }

    pub(super) fn scene(&self, catalogue: &Catalogue) -> Result<Scene<S>, SaveError> {
        let mut values = Vec::new();
        let mut directory = self.capture(catalogue, &mut values)?;
        directory.generations = alloc::vec![0; directory.outline.slots as usize];
        self.storage().slots().read_generations(0, &mut directory.generations);
        Scene::from_image(
            Image { directory, values: &values, has_shapes: true },
            catalogue,
            Unknown::Refuse,
        )
    }

    /// As [`from_bytes`](Self::from_bytes), for a scene. The scene's entities keep their handles.
    ///
    /// # Errors
    ///
    /// As for `from_bytes`, or [`Error::DeadLink`].
    pub fn from_scene(scene: &Scene<S>) -> Result<Self, Error> {
        let catalogue = Catalogue::of::<S>();
        Self::from_image(&scene.to_image(catalogue, &mut Vec::new())?, catalogue)
    }

    /// As [`load`](Self::load), for a scene.
    ///
    /// # Errors
    ///
    /// As for [`from_scene`](Self::from_scene). The world is then unchanged.
    pub fn load_scene(&mut self, scene: &Scene<S>) -> Result<(), Error> {
        let catalogue = Catalogue::of::<S>();
        self.load_image(&scene.to_image(catalogue, &mut Vec::new())?, catalogue, Unknown::Refuse)
    }
}

impl<S: Schema> Scene<S> {
    /// The contents of a save in the compact form.
    ///
    /// # Errors
    ///
    /// As for [`World::from_bytes`], except that rules, keys and cycles aren't checked.
    pub fn from_bytes(bytes: &[u8], unknown: Unknown) -> Result<Self, SaveError> {
        Self::from_image(parse(bytes)?, Catalogue::of::<S>(), unknown)
    }
}

impl<S> Default for Scene<S> {
    fn default() -> Self {
        let (entities, links, link_values, resources, queued, outline) = Default::default();
        Self { entities, links, link_values, resources, queued, outline, boundary: None }
    }
}

impl<S> Clone for Scene<S> {
    fn clone(&self) -> Self {
        Self {
            entities: self.entities.clone(),
            links: self.links.clone(),
            link_values: self.link_values.clone(),
            resources: self.resources.clone(),
            queued: self.queued.clone(),
            outline: self.outline.clone(),
            boundary: self.boundary.clone(),
        }
    }
}

impl<S> fmt::Debug for Scene<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let links = self.links.iter().map(|link @ (relation, source, target)| {
            fmt::from_fn(move |f| match self.link_values.get(link) {
                Some(value) => (value, source, target).fmt(f),
                None => (relation, source, target).fmt(f),
            })
        });
        f.debug_struct("Scene")
            .field("entities", &self.entities)
            .field("links", &Vec::from_iter(links))
            .field("resources", &self.resources)
            .finish_non_exhaustive()
    }
}

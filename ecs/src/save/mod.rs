//! Worlds as data: saves, scenes, and components by name. Feature `serde`.
//!
//! Each component, event, resource and relation with data must be `Serialize + Deserialize`, or be
//! declared `transient`; else these calls don't compile.
//!
//! | To | Call |
//! |---|---|
//! | save and load compactly | [`World::to_bytes`], [`World::from_bytes`], [`World::load`] |
//! | save and load as JSON, RON and the like | serde, on a [`World`] or a [`Scene`] |
//! | read such a file, however it is encoded | [`Scene::from_json`], [`Scene::from_ron`] |
//! | carry a schedule's progress too | [`Schedule::record_progress`] first |
//! | write a file that a crash can't damage | [`write_file`] |
//! | add a save's entities to a live world | [`World::merge`] |
//! | save part of a world, and bring it back | [`World::to_partial_scene`], [`World::merge_with`] |
//! | move one entity, or build one by name | [`Record`], [`Member`] |
//! | detect a desync | [`World::checksum`] |
//!
//! ```
//! use ecs::prelude::*;
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Component, Serialize, Deserialize)]
//! struct Health(i32);
//!
//! #[derive(Schema)]
//! #[schema(components(Health))]
//! struct Game;
//!
//! let mut world = World::<Game>::new();
//! let bunny = world.spawn(Health(9));
//!
//! let loaded = World::<Game>::from_bytes(&world.to_bytes()?)?;
//! assert_eq!(loaded.get::<Health>(bunny).unwrap().0, 9);
//!
//! let loaded: World<Game> = serde_json::from_str(&serde_json::to_string(&world)?)?;
//! assert_eq!(loaded.checksum()?, world.checksum()?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod binary;
mod bookmark;
mod boundary;
mod by_index;
mod capture;
mod catalogue;
mod changes;
mod checksum;
mod codec;
mod column;
mod convert;
mod error;
mod events;
mod file;
mod image;
mod install;
mod kind;
mod link_codec;
mod links;
mod load;
mod member;
mod merge;
mod parse;
mod part;
mod partial;
mod prefab;
mod prototype;
mod queued;
mod readable;
mod record;
mod recording;
mod relation;
mod rows;
mod scene;
mod timer_ids;
mod unknown;
mod value;

pub use crate::error::{SaveError, SaveErrorKind};
pub use binary::FORMAT;
pub use file::write_file;
pub use image::Outline;
pub use kind::MemberKind;
pub use member::Member;
pub use record::Record;
pub use scene::Scene;
pub use unknown::Unknown;
pub use value::Value;

pub(crate) use bookmark::Bookmark;
pub(crate) use links::build_graph;
pub(crate) use queued::Queued;

#[cfg(doc)]
use crate::{Schedule, World};

/// What the derives' output refers to.
pub(crate) mod glue {
    pub use super::catalogue::CatalogueCell;
    pub use super::codec::{ComponentCodec, SavedResource};
    pub use super::column::Saveable;
    pub use super::link_codec::LinkCodec;
    pub use super::recording::Playback;
}

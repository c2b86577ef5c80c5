//! Named entities that are composed at run time, from JSON or RON. Feature `serde`.
//!
//! Load files into [`Templates`], get a [`Template`] by its name, and pass that to
//! [`World::spawn_template`] or, in a system, to [`SpawnTemplate`]. A template can have children and
//! links. A schema that includes [`Sharing`] can also keep a template's unchanging data once, on a
//! [`Prototype`]. [`World::reload_templates`] reads the files again while the game runs.
//!
//! ```
//! use ecs::prelude::*;
//! use ecs::template::Templates;
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Component, Serialize, Deserialize)]
//! struct Weapon { damage: u32, range: f32 }
//! #[derive(Schema)]
//! #[schema(components(Weapon))]
//! struct Game;
//!
//! let mut templates = Templates::<Game>::new();
//! templates.load_bytes("arms.json", r#"{
//!     "rifle": { "components": { "Weapon": { "damage": 7, "range": 40 } } },
//!     "sniper": { "extends": "rifle", "components": { "Weapon": { "range": 300 } } }
//! }"#)?;
//!
//! let mut world = World::<Game>::new();
//! let sniper = world.spawn_template(templates.get("sniper")?, ())?;
//! assert_eq!(world.get::<Weapon>(sniper).unwrap().damage, 7);
//! # Ok::<(), ecs::Error>(())
//! ```

#![forbid(unsafe_code)]

mod build;
mod cache;
mod command;
mod compiled;
mod compose;
mod definition;
mod draft;
mod error;
mod folder;
mod inherited;
mod json_schema;
mod load;
mod matching;
mod origin;
mod overlay;
mod plan;
mod reference;
mod repeats;
mod resolve;
mod rules;
mod scope;
mod set;
mod sharing;
mod source;
mod spawn;
mod structure;
mod tree;
mod unparsed;
mod update;
mod value;
#[cfg(feature = "watch")]
mod watch;

pub use crate::error::{TemplateError, TemplateErrorKind};
pub use command::SpawnTemplate;
pub use compiled::{Template, TemplateChild, TemplateLink, TemplateParts};
pub use reference::EntityPath;
pub use set::Templates;
pub use sharing::{InstanceOf, Prototype, Sharing};
#[cfg(feature = "watch")]
pub use watch::TemplateWatcher;

#[cfg(doc)]
use crate::World;

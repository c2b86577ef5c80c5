//! The members that a schema needs for shared templates.

use alloc::string::String;
use core::borrow::Borrow;

use serde::{Deserialize, Serialize};

use crate::{Component, Relation, Schema};

/// The module that a schema includes to have shared templates: `include(Sharing)`.
#[derive(Schema, Debug)]
#[schema(crate = crate, components(Prototype), relations(InstanceOf))]
pub struct Sharing;

/// The key of the entity that holds a template's shared components: the template's name.
///
/// A system leaves prototypes out with `Without<Prototype>`, and
/// `world.lookup::<Prototype>().get(name)` finds one.
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(crate = crate, module = Sharing, key, name = "ecs.Prototype")]
#[serde(transparent)]
pub struct Prototype(String);

impl Prototype {
    /// The name of the prototype's template.
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Prototype {
    fn borrow(&self) -> &str {
        &self.0
    }
}

/// Links an instance to its [`Prototype`]. A system reads a shared component `C` with
/// `Related<InstanceOf, &C>`.
#[derive(Relation, Debug)]
#[relation(crate = crate, module = Sharing, name = "ecs.InstanceOf")]
pub struct InstanceOf;

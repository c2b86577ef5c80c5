//! Recognising the prototype of a shared template, whose types belong to a higher layer.

use super::catalogue::Catalogue;
use super::{Member, MemberKind};
use crate::raw::Schema;

// Saves store these stable names, so they never change.
const PROTOTYPE: &str = "ecs.Prototype";
pub const INSTANCE_OF: &str = "ecs.InstanceOf";

impl<S: Schema> Member<S> {
    /// The component `template::Prototype`, if the schema has it.
    pub(super) fn prototype() -> Option<Self> {
        let entry = Catalogue::of::<S>().get(MemberKind::Component, PROTOTYPE)?;
        Some(Self::at(entry.position))
    }
}

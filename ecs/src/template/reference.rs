//! How one entity of a template refers to another.

use alloc::string::String;
use alloc::vec::Vec;
use core::num::NonZeroU32;

use crate::encoding::for_each_handle;
use crate::entity::Entity;
use crate::save::Value;

/// The way from one entity of a template's tree to another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct EntityPath {
    /// How many times to go to the parent first.
    pub up: usize,
    /// The [names](super::TemplateChild::name) of the children to go down through from there.
    pub down: Vec<String>,
}

impl EntityPath {
    pub(super) const PARENT: Self = Self { up: 1, down: Vec::new() };
}

/// The handle that stands for the reference with this number, until the template is spawned.
pub fn stand_in(number: usize) -> Entity {
    Entity::new(number as u32, NonZeroU32::MAX)
}

/// The number of the reference that a handle stands for, in a template with `count` references.
pub fn reference_number(entity: Entity, count: usize) -> Option<usize> {
    Some(entity.index() as usize).filter(|&number| number < count && entity == stand_in(number))
}

/// Whether a value has a stand-in, in a template with `count` references.
pub fn has_reference<S>(value: &Value<S>, count: usize) -> bool {
    let mut has_one = false;
    let note = |entity| has_one |= reference_number(entity, count).is_some();
    // A value that can't be read is reported when it is spawned.
    let _ = count > 0 && value.lend(|value| for_each_handle(&value, note)).is_ok();
    has_one
}

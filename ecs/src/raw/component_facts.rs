//! The record that says why a component has its layout.
//!
//! Its fields are an id, the name, the size of a value, and a word for the layout. The word
//! `field` is followed by that field's name and type, and `many` by the number of scalars.

use super::component::{Component, Presence};
use super::layout::Layout;
use crate::facts::{FactRecord, embed};
use crate::meta::Name;

/// What the derive saw of a component, from which its layout follows.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Definition {
    /// It names its layout, or has no fields.
    Declared,
    Enum,
    Union,
    Generic,
    /// `scalars` has the count for each field that can be split by default.
    Struct {
        copy: bool,
        scalars: &'static [Option<usize>],
    },
}

/// What a system's record calls a component. The instances of a generic one share an id.
pub const fn component_id(name: &Name) -> u64 {
    if name.key == Name::UNKNOWN { Name::key(name.written) } else { name.key }
}

pub fn component_anchor<C: Component>() {
    embed!(record::<C>());
}

const fn record<C: Component>() -> FactRecord {
    let mut record = FactRecord::new("component");
    record.number(component_id(&C::NAME));
    record.text(C::NAME.written);
    record.number(size_of::<C>() as u64);
    match C::DEFINITION {
        _ if C::Layout::SPLIT => record.text("split"),
        _ if C::Presence::SPARSE => record.text("sparse"),
        Definition::Declared => record.text("declared"),
        Definition::Enum => record.text("enum"),
        Definition::Union => record.text("union"),
        Definition::Generic => record.text("generic"),
        Definition::Struct { copy: false, .. } => record.text("not-copy"),
        Definition::Struct { scalars, .. } => explain_struct(&mut record, scalars, C::FIELDS),
    }
    record
}

/// For a `Copy` struct that is whole by default.
const fn explain_struct(
    record: &mut FactRecord,
    scalars: &[Option<usize>],
    fields: &[(&str, &str)],
) {
    let (mut total, mut at) = (0, 0);
    while at < scalars.len() {
        let Some(count) = scalars[at] else {
            record.text("field");
            record.text(fields[at].0);
            return record.text(fields[at].1);
        };
        (total, at) = (total + count, at + 1);
    }
    if total <= 1 {
        record.text("one");
    } else {
        record.text("many");
        record.number(total as u64);
    }
}

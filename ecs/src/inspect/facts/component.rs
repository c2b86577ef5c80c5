//! The record that tells `ecs-report` why a component has its layout.
//!
//! The record's fields are an id, the name, the size of a value, and a word for the layout. The
//! word `field` is followed by that field's name and type, and `many` by the number of scalars.

use super::Facts;
use super::record::{FactRecord, embed};
use crate::meta::{Definition, Name};
use crate::raw::{Component, ComponentFacts, ComponentInfo};

impl ComponentFacts for Facts {
    fn keep<C: Component>() {
        embed!(record::<C>());
    }
}

/// A component's number in the records. A generic type's instances share one.
pub const fn report_id(name: &Name) -> u64 {
    if name.is_generic() { Name::key(name.written) } else { name.key }
}

const fn record<C: Component>() -> FactRecord {
    let (mut record, info) = (FactRecord::new("component"), ComponentInfo::of::<C>());
    record.number(report_id(&C::NAME));
    record.text(C::NAME.written);
    record.number(size_of::<C>() as u64);
    match C::DEFINITION {
        _ if info.meta().split => record.text("split"),
        _ if info.meta().sparse => record.text("sparse"),
        Definition::Declared => record.text("declared"),
        Definition::Enum => record.text("enum"),
        Definition::Union => record.text("union"),
        Definition::Generic => record.text("generic"),
        Definition::Struct { copy: false, .. } => record.text("not-copy"),
        Definition::Struct { scalars, .. } => explain_struct(&mut record, scalars, C::FIELDS),
    }
    record
}

/// Says why a `Copy` struct is not split by default.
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

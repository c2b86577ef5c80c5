//! The record that tells `ecs-report` why a component has its layout.
//!
//! The record's fields are an id, the name, the size of a value, and a word for the layout. The
//! word `field` is followed by that field's name and type, and `many` by the number of scalars.

use super::name::Name;
use crate::facts::FactRecord;

/// What the derive saw of a component, from which its layout follows.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Definition {
    /// The component names its layout, or has no fields.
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

impl Definition {
    /// `fields` has the name and the type of each of the component's fields.
    pub(crate) const fn record(
        self,
        name: &Name,
        size: usize,
        fields: &[(&str, &str)],
        split: bool,
        sparse: bool,
    ) -> FactRecord {
        let mut record = FactRecord::new("component");
        record.number(name.report_id());
        record.text(name.written);
        record.number(size as u64);
        match self {
            _ if split => record.text("split"),
            _ if sparse => record.text("sparse"),
            Self::Declared => record.text("declared"),
            Self::Enum => record.text("enum"),
            Self::Union => record.text("union"),
            Self::Generic => record.text("generic"),
            Self::Struct { copy: false, .. } => record.text("not-copy"),
            Self::Struct { scalars, .. } => explain_struct(&mut record, scalars, fields),
        }
        record
    }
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

//! All that one rank tells another in an exchange.

use alloc::vec::Vec;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::mail::Letter;
use super::{Error, GlobalId};
use crate::save::{Member, Record};
use crate::{Entity, Schema};

/// Handles are the sender's. Members, relations and routes go by number, since the ranks have
/// compared their lists.
#[derive(Default, Serialize, Deserialize)]
pub struct Parcel {
    pub entities: Vec<(Entity, Vec<Part>)>,
    /// The relation, source and target of each link among those.
    pub links: Vec<(usize, Entity, Entity)>,
    /// For each mirrored component, ids and values in turn.
    pub ghosts: Vec<Vec<u8>>,
    /// The new owners of those that the sender has just given up.
    pub forwarding: Vec<(GlobalId, usize)>,
    pub letters: Vec<Letter>,
}

/// One component of a moving entity.
#[derive(Serialize, Deserialize)]
pub struct Part {
    member: usize,
    is_enabled: bool,
    value: Vec<u8>,
}

/// The schema's members, by number.
pub struct Members<S> {
    all: Vec<Member<S>>,
    numbers: HashMap<Member<S>, usize>,
}

impl<S: Schema> Members<S> {
    pub fn new() -> Self {
        Self { all: Member::all().collect(), numbers: Member::all().zip(0..).collect() }
    }

    pub fn parts(&self, record: &Record<S>) -> Vec<Part> {
        let parts = record.iter().map(|(value, is_enabled)| Part {
            member: self.numbers[&value.member()],
            is_enabled,
            value: value.as_bytes().into(),
        });
        parts.collect()
    }

    pub fn record(&self, parts: &[Part]) -> Result<Record<S>, Error> {
        let mut record = Record::new();
        for part in parts {
            let member = self.all[part.member];
            record.insert(member.decode(&part.value).map_err(Error::data)?);
            if !part.is_enabled && !record.disable(member) {
                return Err(Error::data(format_args!("`{member:?}` can't be disabled")));
            }
        }
        Ok(record)
    }
}

//! All that one rank tells another in an exchange.

use alloc::vec::Vec;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::mail::RoutedEvent;
use super::{Error, GlobalId};
use crate::save::{Member, Record, Scene, Value};
use crate::{Entity, Schema};

/// One rank's message to another. The handles are the sender's. Members, relations and routes go by
/// number, since the ranks have compared their lists.
#[derive(Default, Serialize, Deserialize)]
pub struct Packet {
    pub entities: Vec<(Entity, Vec<PackedComponent>)>,
    /// The relation, source and target of each link among the moving entities that has no value.
    pub links: Vec<(usize, Entity, Entity)>,
    pub links_with_values: Vec<PackedLink>,
    /// For each mirrored component, ids and values in turn.
    pub ghosts: Vec<Vec<u8>>,
    /// The new owner of each entity that the sender has just given up.
    pub forwarding: Vec<(GlobalId, usize)>,
    pub events: Vec<RoutedEvent>,
}

/// One component of a moving entity.
#[derive(Serialize, Deserialize)]
pub struct PackedComponent {
    member: usize,
    is_enabled: bool,
    value: Vec<u8>,
}

/// A link among the moving entities, with its value.
#[derive(Serialize, Deserialize)]
pub struct PackedLink {
    member: usize,
    ends: [Entity; 2],
    value: Vec<u8>,
}

/// The schema's members, by number.
pub struct MemberNumbers<S> {
    all: Vec<Member<S>>,
    numbers: HashMap<Member<S>, usize>,
}

impl<S: Schema> MemberNumbers<S> {
    pub fn new() -> Self {
        Self { all: Member::all().collect(), numbers: Member::all().zip(0..).collect() }
    }

    pub fn parts(&self, record: &Record<S>) -> Vec<PackedComponent> {
        let parts = record.iter().map(|(value, is_enabled)| PackedComponent {
            member: self.numbers[&value.member()],
            is_enabled,
            value: value.as_bytes().into(),
        });
        parts.collect()
    }

    pub fn link(&self, ends: [Entity; 2], value: &Value<S>) -> PackedLink {
        PackedLink { member: self.numbers[&value.member()], ends, value: value.as_bytes().into() }
    }

    pub fn add_link(&self, link: &PackedLink, scene: &mut Scene<S>) -> Result<(), Error> {
        let (member, [source, target]) = (self.all[link.member], link.ends);
        scene.links.push((member, source, target));
        let value = member.decode(&link.value).map_err(Error::data)?;
        scene.link_values.insert((member, source, target), value);
        Ok(())
    }

    pub fn record(&self, parts: &[PackedComponent]) -> Result<Record<S>, Error> {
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

//! What a save holds, as plain data. These types are the format: see `docs/reference/format.md`.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use serde::{Deserialize, Serialize};

use super::boundary::PartialDirectory;
use super::catalogue::MemberEntry;
use super::column::{Encoder, append};
use super::queued::Queued;
use super::{Bookmark, MemberKind, SaveError};
use crate::encoding::TypeTree;
use crate::entity::Entity;

/// A count that only grows is refused above this value, so that it has room to go on growing.
pub const LARGEST_COUNT: u64 = 1 << 62;

/// A timer is refused if its due time or its length is above this value.
pub const LATEST_DUE: u128 = 4 * Duration::MAX.as_nanos();

/// All that a [`Scene`](super::Scene) needs besides its values for a world to go on exactly: the
/// order of iteration, the next handles, the time, timers, and the progress of schedules.
///
/// An outline is opaque, and is stored through serde. Where it doesn't fit the scene's entities, as
/// after an edit, the entities win. With the default outline, the entities are iterated as if they
/// were spawned in the scene's order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Outline {
    pub(super) ticks: u64,
    pub(super) elapsed: Duration,
    /// How many entity indices have been used.
    pub(super) slots: u32,
    /// The next handles, last one first.
    pub(super) free: Vec<Entity>,
    /// The components of each table, sparse ones aside.
    pub(super) tables: Vec<Vec<String>>,
    pub(super) notes: Vec<Notes>,
    pub(super) progress: Vec<Bookmark>,
}

/// What a save holds of one member besides its values. Entities are given by index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Notes {
    pub kind: MemberKind,
    pub name: String,
    /// In a scene, the order of a sparse component's holders. For a relation, see `moved_links`.
    pub order: Vec<u32>,
    /// The order in which entities joined an index.
    pub index_order: Vec<u32>,
    /// The latest stamp of a journal or of a relation, or how many timers were ever set.
    pub count: u64,
    /// Each entity that has the component, with the stamps of the component's addition and last
    /// change; or each link's source, target and stamp.
    pub stamps: Vec<(u32, u64, u64)>,
    /// What each queued value is. The queued values follow the values that entities hold.
    pub queue: Vec<Queued>,
}

impl Notes {
    pub const NONE: &Self = &Self::new(MemberKind::Component, String::new());

    pub const fn new(kind: MemberKind, name: String) -> Self {
        Self {
            kind,
            name,
            order: Vec::new(),
            index_order: Vec::new(),
            count: 0,
            stamps: Vec::new(),
            queue: Vec::new(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Directory {
    pub outline: Outline,
    /// The generation of each index, or zero if no entity has the index.
    pub generations: Vec<u32>,
    /// The entities of each table, in runs of consecutive indices: a run's first index, and its
    /// length.
    pub rows: Vec<Vec<(u32, u32)>>,
    pub sections: Vec<Section>,
    /// Only a partial save has this, after the rest.
    #[serde(skip)]
    pub partial: Option<PartialDirectory>,
}

/// The data of one member.
#[derive(Clone, Serialize, Deserialize)]
pub struct Section {
    pub kind: MemberKind,
    pub name: String,
    pub version: u32,
    /// The sum of the shapes of the section's values.
    pub shape: u64,
    /// The entity that holds each value. With `None`, the holders are the rows of the tables that
    /// list the component.
    pub holders: Option<Vec<u32>>,
    pub disabled: Vec<u32>,
    pub links: Vec<[u32; 2]>,
    /// The length of the section's values, which follow the values of the section before.
    pub bytes: u64,
}

impl Section {
    pub fn new(entry: &MemberEntry) -> Self {
        Self {
            kind: entry.kind,
            name: entry.name.clone(),
            version: entry.version(),
            shape: 0,
            holders: None,
            disabled: Vec::new(),
            links: Vec::new(),
            bytes: 0,
        }
    }

    /// Takes the length and the shape of the values that the encoder has written.
    pub fn finish(&mut self, values: Encoder<'_>) -> Description {
        let tagged_bytes = values.tagged_bytes() as u64;
        let (shape, bytes, tree) = values.finish();
        (self.shape, self.bytes) = (shape, bytes as u64);
        Description { tree, tagged_bytes }
    }
}

/// How a section's values are encoded. In format 2, those of all the sections follow the values.
#[derive(Serialize, Deserialize)]
pub struct Description {
    /// The type of the values that are in postcard.
    pub tree: TypeTree,
    /// How many of the section's last bytes are in the tagged encoding.
    pub tagged_bytes: u64,
}

impl Description {
    pub fn append_all(descriptions: &[Self], values: &mut Vec<u8>) {
        append(values, descriptions).expect("a description is plain data");
    }
}

/// A save that has been parsed, but not yet validated.
pub struct Image<'a> {
    pub directory: Directory,
    pub values: &'a [u8],
    /// False for an image that was built from values of the current types, whose shapes need no
    /// check.
    pub has_shapes: bool,
}

impl Directory {
    /// The entity with an index, if there is one.
    pub fn entity(&self, index: u32) -> Option<Entity> {
        let generation = *self.generations.get(index as usize)?;
        Entity::from_bits(u64::from(index) << 32 | u64::from(generation))
    }

    pub fn known(&self, index: u32) -> Result<Entity, SaveError> {
        let stray =
            || SaveError::invalid(format_args!("it names index {index}, which is no entity's"));
        self.entity(index).ok_or_else(stray)
    }

    /// The entities of a table, by index.
    pub fn indices(&self, table: usize) -> impl Iterator<Item = u32> {
        self.rows[table].iter().flat_map(|&(first, count)| first..first + count)
    }

    pub fn check_entities(&self) -> Result<(), SaveError> {
        let Self { outline, generations, rows, .. } = self;
        if rows.len() != outline.tables.len() || generations.len() != outline.slots as usize {
            return Err(SaveError::invalid("its lists differ in length"));
        } else if outline.ticks > LARGEST_COUNT {
            return Err(SaveError::invalid("its count of ticks is impossible"));
        }
        let mut listed = alloc::vec![false; generations.len()];
        let mut list = |first: u32, count: u32, is_alive: bool| {
            let run = first as usize..(first as usize).saturating_add(count as usize);
            let (Some(listed), 1..) = (listed.get_mut(run.clone()), count) else {
                return Err(SaveError::invalid(format_args!(
                    "index {first} starts a run that is empty or past the end"
                )));
            };
            let is_wrong =
                |(listed, generation): (&bool, &u32)| *listed | ((*generation != 0) != is_alive);
            let each = listed.iter().zip(&generations[run]).map(is_wrong);
            if each.clone().fold(false, |any, wrong| any | wrong) {
                let index = first as usize + each.take_while(|wrong| !wrong).count();
                return Err(SaveError::invalid(format_args!(
                    "it lists index {index} twice, or as both used and free"
                )));
            }
            listed.fill(true);
            Ok(())
        };
        rows.iter().flatten().try_for_each(|&(first, count)| list(first, count, true))?;
        let alive: usize = rows.iter().flatten().map(|&(_, count)| count as usize).sum();
        if alive != generations.iter().filter(|&&generation| generation != 0).count() {
            return Err(SaveError::invalid("an entity is in no table"));
        }
        outline.free.iter().try_for_each(|entity| list(entity.index(), 1, false))
    }

    pub fn check_holders(&self, section: &Section) -> Result<(), SaveError> {
        let Some(holders) = &section.holders else { return Ok(()) };
        let mut seen = alloc::vec![false; self.generations.len()];
        holders.iter().try_for_each(|&index| {
            let entity = self.known(index)?;
            if core::mem::replace(&mut seen[index as usize], true) {
                return Err(SaveError::invalid(format_args!(
                    "entity {entity} has `{}` twice",
                    section.name
                )));
            }
            Ok(())
        })
    }
}

impl Notes {
    pub fn check(&self, slots: usize) -> Result<(), SaveError> {
        let mut ids = hashbrown::HashSet::new();
        let is_possible = |queued: &Queued| match (*queued, self.kind) {
            (Queued::Event, MemberKind::Event) => true,
            (Queued::Timer { id, due, length, repeats, .. }, MemberKind::Event) => {
                id < self.count
                    && ids.insert(id)
                    && due.max(length) <= LATEST_DUE
                    && (length != 0 || !repeats)
            }
            (Queued::Removal { entity, .. }, MemberKind::Component) => {
                (entity.index() as usize) < slots
            }
            (Queued::Unlink { made, .. }, MemberKind::Relation) => (1..=self.count).contains(&made),
            _ => false,
        };
        if self.count <= LARGEST_COUNT && self.queue.iter().all(is_possible) {
            return Ok(());
        }
        Err(SaveError::invalid(format_args!(
            "the timers or changes of `{}` are impossible",
            self.name
        )))
    }
}

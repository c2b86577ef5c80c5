//! What a save holds, as plain data. These types are the format: see `docs/format.md`.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use serde::{Deserialize, Serialize};

use super::boundary::PartialDirectory;
use super::catalogue::{Catalogue, MemberEntry};
use super::column::{Decoder, Encoder, append};
use super::queued::Queued;
use super::{Bookmark, MemberKind, SaveError, SaveErrorKind, Unknown};
use crate::encoding::{Guard, TypeTree};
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

/// A section, and the schema's member that the section is for.
pub struct Part<'a> {
    pub entry: &'a MemberEntry,
    pub section: &'a Section,
    pub notes: &'a Notes,
    /// The tables whose rows hold the section's values.
    pub tables: Vec<usize>,
    /// False for a relation that had no data when it was saved, or that has none now.
    pub has_values: bool,
    pub values: Cow<'a, [u8]>,
    /// The version of the values, the sum of their shapes, and what their description says.
    pub version: u32,
    pub shape: Option<u64>,
    pub tree: Option<TypeTree>,
    pub tagged_bytes: usize,
}

impl Image<'_> {
    /// Matches the sections with the schema's members. On success, each entity is in exactly one
    /// table, and each holder is a live entity that its section lists once.
    pub fn parts<'a>(
        &'a self,
        catalogue: &'a Catalogue,
        unknown: Unknown,
    ) -> Result<Vec<Part<'a>>, SaveError> {
        let Directory { outline, rows, sections, .. } = &self.directory;
        self.directory.check_entities()?;
        let mut parts: Vec<Option<Part<'_>>> = catalogue.entries.iter().map(|_| None).collect();
        let (mut rest, mut descriptions) = (self.values, self.descriptions()?.into_iter());
        for section in sections {
            let values = usize::try_from(section.bytes).ok().and_then(|len| rest.split_off(..len));
            let values = values.ok_or_else(|| SaveError::invalid("a section runs past the end"))?;
            let description = descriptions.next();
            let Some(entry) = catalogue.get(section.kind, &section.name) else {
                catalogue.pass_over(section.kind, &section.name, unknown)?;
                continue;
            };
            let had_values = section.kind != MemberKind::Relation
                || (section.shape, section.bytes) != (0, 0)
                || !self.has_shapes && entry.has_values();
            let has_values = had_values && entry.has_values();
            if has_values {
                entry.check_version(section.version)?;
            } else if had_values {
                entry.pass_over_values(unknown)?;
            }
            let shape = Some(section.shape).filter(|_| self.has_shapes && has_values);
            let description = description.filter(|_| has_values);
            let part = Part {
                entry,
                section,
                notes: Notes::NONE,
                tables: Vec::new(),
                has_values,
                values: Cow::Borrowed(if has_values { values } else { &[] }),
                version: section.version,
                shape,
                tagged_bytes: description.as_ref().map_or(0, |it| it.tagged_bytes as usize),
                tree: description.map(|it| it.tree).filter(|_| self.has_shapes),
            };
            if parts[entry.position].replace(part).is_some() {
                return Err(SaveError::invalid(format_args!("it has `{}` twice", entry.name)));
            }
            self.directory.check_holders(section)?;
        }
        for notes in &outline.notes {
            let Some(entry) = catalogue.get(notes.kind, &notes.name) else { continue };
            notes.check(self.directory.generations.len())?;
            parts[entry.position].iter_mut().for_each(|part| part.notes = notes);
        }
        for (table, names) in
            outline.tables.iter().enumerate().filter(|(at, _)| !rows[*at].is_empty())
        {
            for entry in names.iter().filter_map(|name| catalogue.get(MemberKind::Component, name))
            {
                match &mut parts[entry.position] {
                    Some(part)
                        if part.section.holders.is_none() && part.tables.last() != Some(&table) =>
                    {
                        part.tables.push(table);
                    }
                    _ => {
                        return Err(SaveError::invalid(format_args!(
                            "a table doesn't agree with the values of `{}`",
                            entry.name
                        )));
                    }
                }
            }
        }
        Ok(parts.into_iter().flatten().collect())
    }

    /// One for each section, or none.
    fn descriptions(&self) -> Result<Vec<Description>, SaveError> {
        let sections = &self.directory.sections;
        let length = sections.iter().map(|section| section.bytes).fold(0, u64::saturating_add);
        let after = usize::try_from(length).ok().and_then(|length| self.values.get(length..));
        let Some(after @ [_, ..]) = after else { return Ok(Vec::new()) };
        let fits = |(description, section): (&Description, &Section)| {
            description.tagged_bytes <= section.bytes
        };
        match postcard::take_from_bytes::<Vec<Description>>(after) {
            Ok((all, [])) if all.len() == sections.len() && all.iter().zip(sections).all(fits) => {
                Ok(all)
            }
            _ => Err(SaveError::invalid("the descriptions of its sections can't be read")),
        }
    }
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

    fn check_entities(&self) -> Result<(), SaveError> {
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

    fn check_holders(&self, section: &Section) -> Result<(), SaveError> {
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

impl Part<'_> {
    /// The entities that hold the section's values, by index.
    pub fn holders(&self, directory: &Directory) -> Vec<u32> {
        let in_tables = || self.tables.iter().flat_map(|&table| directory.indices(table)).collect();
        self.section.holders.clone().unwrap_or_else(in_tables)
    }

    pub fn count_holders(&self, directory: &Directory) -> usize {
        let runs = self.tables.iter().flat_map(|&table| &directory.rows[table]);
        self.section.holders.as_ref().map_or_else(|| runs.map(|run| run.1 as usize).sum(), Vec::len)
    }

    pub fn count_values(&self, directory: &Directory) -> usize {
        let queued = self.notes.queue.len();
        match self.entry.kind {
            MemberKind::Relation if self.has_values => self.section.links.len() + queued,
            MemberKind::Relation => 0,
            MemberKind::Resource => 1,
            MemberKind::Event => queued,
            MemberKind::Component => self.count_holders(directory) + queued,
        }
    }

    /// Reads the values and keeps none.
    pub fn check_values(&self, directory: &Directory) -> Result<(), SaveError> {
        let mut scratch = Vec::new();
        let mut encoder = Encoder::new(&mut scratch);
        self.decode(|decoder| {
            (0..self.count_values(directory)).try_for_each(|_| {
                (self.entry.codec().recode)(decoder, &mut encoder)?;
                encoder.take_value();
                Ok(())
            })
        })
    }

    /// Calls `read` on the section's values, and fails unless `read` takes all of them.
    pub fn decode<T>(
        &self,
        read: impl FnOnce(&mut Decoder<'_>) -> Result<T, String>,
    ) -> Result<T, SaveError> {
        let guard = Guard::new(self.values.len());
        let mut decoder =
            Decoder::new(&self.values, &guard, self.version).with_tagged_bytes(self.tagged_bytes);
        let result =
            read(&mut decoder).and_then(|value| decoder.finish(self.shape).map(|()| value));
        result.map_err(|why| {
            let (name, version) = (&self.entry.name, self.section.version);
            let message = format_args!(
                "the saved `{name}` doesn't have the shape of its version {version} ({why}); if its type has changed, give it a higher `version` and a migration in `from(..)`"
            );
            SaveError::new(SaveErrorKind::ChangedShape, message).about(name)
        })
    }
}

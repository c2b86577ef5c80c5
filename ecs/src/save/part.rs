//! The sections of an image, matched with the schema's members.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use super::catalogue::{Catalogue, MemberEntry};
use super::column::{Decoder, Encoder};
use super::image::{Description, Directory, Image, Notes, Section};
use super::{MemberKind, SaveError, SaveErrorKind, Unknown};
use crate::encoding::{Guard, TypeTree};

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

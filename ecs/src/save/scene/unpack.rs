//! From the sections of a save to the records of a scene.

use alloc::vec::Vec;

use crate::entity::Entity;
use crate::raw::Schema;
use crate::save::catalogue::Catalogue;
use crate::save::column::Encoder;
use crate::save::image::{Directory, Image, Notes};
use crate::save::part::Part;
use crate::save::{Member, MemberKind, Outline, Record, SaveError, Scene, Unknown, Value};

impl<S: Schema> Scene<S> {
    pub(in crate::save) fn from_image(
        image: Image<'_>,
        catalogue: &Catalogue,
        unknown: Unknown,
    ) -> Result<Self, SaveError> {
        image.read_parts(catalogue, unknown, |parts| Self::from_parts(parts, &image.directory))
    }

    fn from_parts(parts: &[Part<'_>], directory: &Directory) -> Result<Self, SaveError> {
        let mut scene = Self::default();
        let mut positions = alloc::vec![0; directory.generations.len()];
        for index in (0..directory.rows.len()).flat_map(|table| directory.indices(table)) {
            positions[index as usize] = scene.entities.len();
            scene.entities.push((handle(directory, index)?, Record::new()));
        }
        scene.outline = Outline { notes: Vec::new(), ..directory.outline.clone() };
        if let Some(partial) = &directory.partial {
            if partial.handles.len() != scene.entities.len() {
                return Err(SaveError::invalid("it doesn't have one handle for each entity"));
            }
            (scene.outline.slots, scene.outline.tables) = (partial.slots, Vec::new());
            scene.boundary = Some(partial.boundary.clone());
        }
        for part in parts {
            scene.add_part(part, directory, &positions)?;
        }
        Ok(scene)
    }

    fn add_part(
        &mut self,
        part: &Part<'_>,
        directory: &Directory,
        positions: &[usize],
    ) -> Result<(), SaveError> {
        let (member, section) = (Member::<S>::at(part.entry.position), part.section);
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes);
        let values: Vec<_> = part.decode(|decoder| {
            let mut next = |_| {
                (part.entry.codec().recode)(decoder, &mut encoder)?;
                Ok(Value::new(member, encoder.take_value()))
            };
            (0..part.count_values(directory)).map(&mut next).collect()
        })?;
        let mut values = values.into_iter();
        let mut notes =
            Notes { kind: member.kind(), name: member.name().into(), ..part.notes.clone() };
        match member.kind() {
            MemberKind::Resource => self.resources.extend(&mut values),
            MemberKind::Component => {
                for (holder, value) in part.holders(directory).into_iter().zip(&mut values) {
                    self.entities[positions[holder as usize]].1.insert(value);
                }
                for &index in &section.disabled {
                    directory.known(index)?;
                    let (entity, record) = &mut self.entities[positions[index as usize]];
                    if !record.disable(member) {
                        return Err(SaveError::not_disabled(*entity, member.name()));
                    }
                }
                if directory.partial.is_none() {
                    notes.order = section.holders.clone().unwrap_or_default();
                }
            }
            MemberKind::Relation => {
                for &[source, target] in &section.links {
                    let link = (member, handle(directory, source)?, handle(directory, target)?);
                    self.links.push(link);
                    self.link_values.extend(values.next().map(|value| (link, value)));
                }
            }
            MemberKind::Event => {}
        }
        self.queued.extend(values);
        if notes != Notes::new(member.kind(), member.name().into()) {
            self.outline.notes.push(notes);
        }
        Ok(())
    }
}

/// The handle that an index of the directory stands for.
fn handle(directory: &Directory, index: u32) -> Result<Entity, SaveError> {
    let renumbered = directory.partial.as_ref().and_then(|partial| partial.handle(index));
    renumbered.map_or_else(|| directory.known(index), Ok)
}

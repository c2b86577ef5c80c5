//! From the sections of a save to the records of a scene.

use alloc::vec::Vec;

use crate::raw::Schema;
use crate::save::catalogue::Catalogue;
use crate::save::column::Encoder;
use crate::save::image::{Directory, Image, Notes, Part};
use crate::save::{Member, MemberKind, Outline, Record, SaveError, Scene, Unknown, Value};

impl<S: Schema> Scene<S> {
    pub(in crate::save) fn from_image(
        image: Image<'_>,
        catalogue: &Catalogue,
        unknown: Unknown,
    ) -> Result<Self, SaveError> {
        let (directory, mut scene) = (&image.directory, Self::default());
        let parts = image.parts(catalogue, unknown)?;
        let mut positions = alloc::vec![0; directory.generations.len()];
        for index in (0..directory.rows.len()).flat_map(|table| directory.indices(table)) {
            positions[index as usize] = scene.entities.len();
            scene.entities.push((directory.known(index)?, Record::new()));
        }
        scene.outline = Outline { notes: Vec::new(), ..directory.outline.clone() };
        for part in &parts {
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
        let count = match member.kind() {
            MemberKind::Relation if part.has_values => section.links.len() + part.notes.queue.len(),
            MemberKind::Relation => 0,
            MemberKind::Resource => 1,
            MemberKind::Event => part.notes.queue.len(),
            MemberKind::Component => part.count_holders(directory) + part.notes.queue.len(),
        };
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes);
        let values: Vec<_> = part.decode(|decoder| {
            let mut next = |_| {
                encoder.bytes.clear();
                (part.entry.codec().recode)(decoder, &mut encoder)?;
                Ok(Value::new(member, encoder.bytes.clone()))
            };
            (0..count).map(&mut next).collect()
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
                    let entity = directory.known(index)?;
                    if !self.entities[positions[index as usize]].1.disable(member) {
                        return Err(SaveError::not_disabled(entity, member.name()));
                    }
                }
                notes.order = section.holders.clone().unwrap_or_default();
            }
            MemberKind::Relation => {
                for &[source, target] in &section.links {
                    let link = (member, directory.known(source)?, directory.known(target)?);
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

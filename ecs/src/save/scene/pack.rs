//! From the records of a scene to the sections of a save.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use hashbrown::HashMap;

use crate::entity::Entity;
use crate::error::Error;
use crate::raw::Schema;
use crate::save::boundary::{Boundary, PartialDirectory};
use crate::save::catalogue::Catalogue;
use crate::save::column::Encoder;
use crate::save::image::{Description, Directory, Image, Notes, Section};
use crate::save::{Member, MemberKind, Outline, SaveError, Scene, Value};

/// A scene may leave this many indices unused, and sixteen more for each index that it uses. Slots
/// take memory whether they are used or not.
const SPARE_SLOTS: usize = 1 << 16;

/// The index of the entity that holds a value, if any; whether the value is enabled; and the value.
type SectionValue<'a, S> = (Option<u32>, bool, &'a Value<S>);

/// The nodes at the ends of each of a relation's links, and each link's value.
pub type LinkList<'a, S> = (Vec<[u32; 2]>, Vec<Option<&'a Value<S>>>);

impl<S: Schema> Scene<S> {
    pub(in crate::save) fn value_of(
        &self,
        link @ &(relation, source, target): &(Member<S>, Entity, Entity),
    ) -> Result<Option<&Value<S>>, SaveError> {
        match self.link_values.get(link) {
            Some(value) if value.member() != relation => {
                let what = format_args!(
                    "the link of entity {source} to {target} by `{relation:?}` has a value of `{:?}`",
                    value.member()
                );
                Err(SaveError::invalid(what).about(relation.name()).at_link(source, target))
            }
            value => Ok(value),
        }
    }

    /// The links of each relation that has any, between the nodes that `node` gives for entities.
    /// For a link with an end that has no node, `pass_over` gets the error, and returns `Ok` to
    /// leave the link out.
    pub(in crate::save) fn links_by_relation(
        &self,
        node: &dyn Fn(Entity) -> Option<u32>,
        pass_over: fn(Error) -> Result<(), Error>,
    ) -> Result<BTreeMap<usize, LinkList<'_, S>>, Error> {
        let mut by_relation = BTreeMap::<_, LinkList<'_, S>>::new();
        for link @ &(member, source, target) in &self.links {
            let Some(info) = member.entry.info.filter(|_| member.kind() == MemberKind::Relation)
            else {
                return Err(
                    SaveError::invalid(format_args!("`{member:?}` is not a relation")).into()
                );
            };
            let end = |dead| {
                node(dead).ok_or(Error::DeadLink {
                    relation: info.display_name(),
                    source,
                    target,
                    dead,
                })
            };
            match end(source).and_then(|source| Ok([source, end(target)?])) {
                Ok(ends) => {
                    let list = by_relation.entry(member.entry.index).or_default();
                    list.0.push(ends);
                    list.1.push(self.value_of(link)?);
                }
                Err(error) => pass_over(error)?,
            }
        }
        Ok(by_relation)
    }

    /// The scene as an image. Every entity is put in one last table with no components, and each
    /// section lists the entities that hold its values.
    pub(in crate::save) fn to_image<'a>(
        &self,
        catalogue: &Catalogue,
        values: &'a mut Vec<u8>,
    ) -> Result<Image<'a>, Error> {
        let mut directory = match &self.boundary {
            Some(boundary) => self.partial_directory(boundary),
            None => self.entity_directory()?,
        };
        let numbers = directory.partial.as_ref().map(PartialDirectory::numbers);
        let node = |entity: Entity| match &numbers {
            Some(numbers) => numbers.get(&entity).copied(),
            None => (directory.entity(entity.index()) == Some(entity)).then_some(entity.index()),
        };
        let mut links = self.links_by_relation(&node, Err)?;

        let mut by_member: Vec<Vec<SectionValue<'_, S>>> =
            alloc::vec![Vec::new(); catalogue.entries.len()];
        for (position, (entity, record)) in (0..).zip(&self.entities) {
            let holder = if numbers.is_some() { position } else { entity.index() };
            for (value, enabled) in record.iter() {
                by_member[value.member().entry.position].push((Some(holder), enabled, value));
            }
        }
        let mut notes = alloc::vec![None; catalogue.entries.len()];
        for own in &self.outline.notes {
            if let Some(entry) = catalogue.get(own.kind, &own.name) {
                notes[entry.position] = Some(own);
            }
        }
        for (list, is_resource) in [(&self.resources, true), (&self.queued, false)] {
            for value in list {
                let member = value.member();
                if (member.kind() == MemberKind::Resource) != is_resource {
                    return Err(SaveError::invalid(format_args!(
                        "the {} `{member:?}` is in the wrong list",
                        member.kind()
                    ))
                    .into());
                }
                by_member[member.entry.position].push((None, true, value));
            }
        }

        let mut descriptions = Vec::new();
        for (entry, mut held) in
            catalogue.entries.iter().zip(by_member).filter(|(entry, _)| entry.is_saved)
        {
            let mut section = Section::new(entry);
            let own: &Notes = notes[entry.position].unwrap_or(Notes::NONE);
            let unheld = held.iter().filter(|(holder, ..)| holder.is_none()).count();
            let expected = match entry.kind {
                MemberKind::Resource => unheld.min(1),
                MemberKind::Relation if unheld == 0 => 0,
                _ => own.queue.len(),
            };
            if unheld != expected {
                return Err(SaveError::unheld_values(unheld, &entry.name).into());
            }
            let mut encoder = Encoder::new(values);
            if entry.kind == MemberKind::Relation {
                let (ends, mut given) = links.remove(&entry.index).unwrap_or_default();
                section.links = ends;
                // Cut links have no values if they were saved before the relation had data.
                given.resize(given.len() + own.queue.len() - unheld, None);
                append_link_values(Member::at(entry.position), &given, &mut encoder)?;
            } else if held.is_empty() && (own.count == 0 || entry.kind == MemberKind::Resource) {
                continue;
            }
            if entry.kind == MemberKind::Component && !own.order.is_empty() {
                let ranks: HashMap<_, _> = own.order.iter().zip(0..).collect();
                held.sort_by_key(|(holder, ..)| {
                    holder.and_then(|holder| ranks.get(&holder).copied()).unwrap_or(usize::MAX)
                });
            }
            section.holders = (entry.kind == MemberKind::Component)
                .then(|| held.iter().filter_map(|part| part.0).collect());
            section.disabled =
                held.iter().filter(|part| !part.1).filter_map(|part| part.0).collect();
            held.iter().try_for_each(|(.., value)| value.append_to(&mut encoder))?;
            descriptions.push(section.finish(encoder));
            directory.sections.push(section);
        }
        Description::append_all(&descriptions, values);
        Ok(Image { directory, values, has_shapes: false })
    }

    fn entity_directory(&self) -> Result<Directory, SaveError> {
        let mut outline = self.outline.clone();
        let handles = self.entities.iter().map(|(entity, _)| *entity);
        let used = handles.clone().chain(outline.free.iter().copied());
        let slots = used
            .clone()
            .map(|entity| u64::from(entity.index()) + 1)
            .fold(outline.slots.into(), u64::max);
        let most = (16 * used.count() as u64 + SPARE_SLOTS as u64).min(u32::MAX.into());
        if slots > most {
            let what = format_args!(
                "its handles go up to index {}, but it has entities for no more than {most}; `merge` gives them new ones",
                slots - 1
            );
            return Err(SaveError::invalid(what));
        }
        let mut generations = alloc::vec![0; slots as usize];
        for entity in handles.clone() {
            if core::mem::replace(&mut generations[entity.index() as usize], entity.generation())
                != 0
            {
                return Err(SaveError::invalid(format_args!(
                    "it lists entity {entity}, or its index, twice"
                )));
            }
        }
        outline.slots = slots as u32;
        outline.free.retain(|entity| generations[entity.index() as usize] == 0);
        let mut rows = alloc::vec![Vec::new(); outline.tables.len()];
        outline.tables.push(Vec::new());
        rows.push(handles.map(|entity| (entity.index(), 1)).collect());
        Ok(Directory { outline, generations, rows, ..Directory::default() })
    }

    fn partial_directory(&self, boundary: &Boundary) -> Directory {
        let handles = Vec::from_iter(self.entities.iter().map(|(entity, _)| *entity));
        let (count, tables) = (handles.len() as u32, alloc::vec![Vec::new()]);
        let (slots, boundary) = (self.outline.slots, boundary.clone());
        Directory {
            outline: Outline { slots: count, free: Vec::new(), tables, ..self.outline.clone() },
            generations: alloc::vec![1; handles.len()],
            rows: alloc::vec![Vec::from_iter((count != 0).then_some((0, count)))],
            partial: Some(PartialDirectory { slots, handles, boundary }),
            ..Directory::default()
        }
    }
}

/// Appends the values of a relation with data, and its default for each that is missing.
fn append_link_values<S>(
    relation: Member<S>,
    given: &[Option<&Value<S>>],
    to: &mut Encoder<'_>,
) -> Result<(), SaveError> {
    let needs_default = given.iter().any(Option::is_none);
    let default = needs_default.then(|| relation.link_default()).flatten().transpose()?;
    let mut values = given.iter().filter_map(|value| value.or(default.as_ref()));
    values.try_for_each(|value| value.append_to(to))
}

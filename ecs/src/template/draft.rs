//! The parts of an entity while it is composed, and how it takes those of a base.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;

use hashbrown::HashMap;

use super::compiled::ChildOrigin;
use super::plan::linking;
use super::reference::{reference_number, stand_in};
use super::rules::members;
use super::{Template, TemplateLink, TemplateParts};
use crate::entity::Entity;
use crate::raw::Schema;
use crate::save::{Member, Record, SaveError, Value};

pub struct EntityDraft<S> {
    pub parts: TemplateParts<S>,
    /// One for each child.
    pub origins: Vec<ChildOrigin>,
}

/// Gives a component a value and a state.
pub fn put<S>(record: &mut Record<S>, value: Value<S>, is_enabled: bool) {
    let member = value.member();
    record.insert(value);
    // The state is that of another value of the component, so it has `toggle` if it is disabled.
    let _ = is_enabled || record.disable(member);
}

impl<S: Schema> EntityDraft<S> {
    pub fn new() -> Self {
        Self { parts: TemplateParts::default(), origins: Vec::new() }
    }

    /// Takes all of a base's parts, each in place of the same part of an earlier base.
    pub fn inherit(&mut self, base: &Template<S>) -> Result<(), SaveError> {
        let (mut new, parts) = (base.parts().clone(), &mut self.parts);
        let (earlier, count) = (parts.references.len(), new.references.len());
        if earlier != 0 && count != 0 {
            remap(&mut new, &|it| {
                reference_number(it, count).map_or(it, |it| stand_in(earlier + it))
            })?;
        }
        parts.references.append(&mut new.references);
        for member in members(&new.own).chain(members(&new.shared)) {
            parts.own.remove(member);
            parts.shared.remove(member);
        }
        for (record, new) in [(&mut parts.own, &new.own), (&mut parts.shared, &new.shared)] {
            new.iter().for_each(|(value, is_enabled)| put(record, value.clone(), is_enabled));
        }

        let identity = |origin: ChildOrigin, name: &Option<String>| {
            (origin, name.clone().filter(|_| origin == ChildOrigin::Named))
        };
        let known = self.origins.iter().zip(&parts.children);
        let known: HashMap<_, _> =
            known.map(|(&origin, it)| identity(origin, &it.name)).zip(0..).collect();
        for (child, &origin) in new.children.into_iter().zip(&base.0.origins) {
            match known.get(&identity(origin, &child.name)) {
                Some(&position) => parts.children[position] = child,
                None => {
                    parts.children.push(child);
                    self.origins.push(origin);
                }
            }
        }
        self.add_links(new.links);
        Ok(())
    }

    /// Adds links. Each replaces an earlier one to the same target, or to any target if the
    /// relation allows only one.
    pub fn add_links(&mut self, new: Vec<TemplateLink<S>>) {
        let identity = |link: &TemplateLink<S>| {
            (link.relation, linking(link.relation).many_targets.then(|| link.target.clone()))
        };
        let mut known: HashMap<_, _> = self.parts.links.iter().map(identity).zip(0..).collect();
        for link in new {
            match known.remove(&identity(&link)) {
                Some(position) => self.parts.links[position] = link,
                None => self.parts.links.push(link),
            }
        }
    }

    /// Leaves out the children and the links of a relation, and says whether there were any.
    pub fn remove_relation(&mut self, relation: Member<S>) -> bool {
        let TemplateParts { children, links, .. } = &mut self.parts;
        let before = children.len() + links.len();
        let mut relations = children.iter().map(|child| child.relation);
        self.origins.retain(|_| relations.next() != Some(relation));
        children.retain(|child| child.relation != relation);
        links.retain(|link| link.relation != relation);
        children.len() + links.len() != before
    }

    /// Drops the references that no value has any more, and numbers the rest in the order of use.
    pub fn tidy_references(&mut self) -> Result<(), SaveError> {
        let (old, numbers) =
            (core::mem::take(&mut self.parts.references), RefCell::new(HashMap::new()));
        if old.is_empty() {
            return Ok(());
        }
        remap(&mut self.parts, &|entity| {
            let Some(number) = reference_number(entity, old.len()) else { return entity };
            let mut numbers = numbers.borrow_mut();
            let next = numbers.len();
            stand_in(*numbers.entry(&old[number]).or_insert(next))
        })?;
        let mut used = Vec::from_iter(numbers.into_inner());
        used.sort_unstable_by_key(|&(_, number)| number);
        self.parts.references = used.into_iter().map(|(path, _)| path.clone()).collect();
        Ok(())
    }
}

/// Replaces each handle in the values that may have references.
fn remap<S>(
    parts: &mut TemplateParts<S>,
    remap: &dyn Fn(Entity) -> Entity,
) -> Result<(), SaveError> {
    for (value, is_enabled) in core::mem::take(&mut parts.own).iter() {
        put(&mut parts.own, value.remapped(remap)?, is_enabled);
    }
    for data in parts.links.iter_mut().flat_map(|link| &mut link.data) {
        *data = data.remapped(remap)?;
    }
    Ok(())
}

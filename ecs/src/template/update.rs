//! Bringing a world's prototypes up to date with their templates.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::rules::members;
use super::{Template, Templates};
use crate::entity::Entity;
use crate::error::Error;
use crate::raw::{DynamicBundle, KeyClaims, Schema, World};
use crate::save::{Member, Record};

/// A change to one prototype.
struct PrototypeEdit<S> {
    prototype: Entity,
    /// The indices of the components that it loses.
    removed: Vec<usize>,
    values: DynamicBundle<S>,
}

impl<S: Schema> World<S> {
    /// Writes the shared components of a template and of its children over those of their
    /// prototypes, where the world has them.
    ///
    /// Spawning never changes a prototype, so call this for a template that was edited since the
    /// world was saved. A component that the template no longer shares stays until it is removed.
    ///
    /// # Errors
    ///
    /// As for [`insert`](Self::insert). No prototype has then changed.
    pub fn update_prototype(&mut self, template: &Template<S>) -> Result<(), Error> {
        self.edit_prototypes(
            Template::with_descendants([template]).into_iter().map(|new| (None, new)),
        )
    }

    /// [Reloads](Templates::reload) a set, and returns whether any of its files has changed. Where
    /// a template's shared components have changed, its prototype in this world gets the new values,
    /// and loses the components that are shared no more. Instances keep their own components.
    ///
    /// # Errors
    ///
    /// [`Error::Template`] for a mistake in a file, or as for [`insert`](Self::insert) if a prototype
    /// can't take its new values. The set and the world then stay as they were.
    pub fn reload_templates(&mut self, templates: &mut Templates<S>) -> Result<bool, Error> {
        let Some(reloaded) = templates.reloaded()? else { return Ok(false) };
        let old = Template::with_descendants(templates.iter());
        let old: BTreeMap<_, _> =
            old.into_iter().map(|template| (template.name(), template)).collect();
        let new = Template::with_descendants(reloaded.iter()).into_iter();
        let pairs = new.map(|new| (old.get(new.name()).copied(), new));
        self.edit_prototypes(
            pairs.filter(|(old, new)| !old.is_some_and(|old| is_same(old.shared(), new.shared()))),
        )?;
        *templates = reloaded;
        Ok(true)
    }

    /// Changes the prototype of each template, which may come with its old version.
    fn edit_prototypes<'a>(
        &mut self,
        templates: impl Iterator<Item = (Option<&'a Template<S>>, &'a Template<S>)>,
    ) -> Result<(), Error> {
        let (mut edits, mut seen) = (Vec::new(), HashSet::new());
        for (old, new) in templates.filter(|(_, new)| seen.insert(new.name())) {
            let link = [Some(new), old].into_iter().find_map(|it| it?.0.prototype.as_ref());
            let holder = link.map(|link| self.holder_of_key(&link.key)).transpose()?;
            let Some(prototype) = holder.flatten() else { continue };
            let had = old.into_iter().flat_map(|old| members(old.shared()));
            let removed = had.filter(|&member| new.shared().get(member).is_none());
            let removed = removed.map(Member::index).collect();
            edits.push(PrototypeEdit { prototype, removed, values: new.shared().decode(None)? });
        }
        let mut claims = KeyClaims::default();
        for PrototypeEdit { prototype, removed, values } in &edits {
            self.check_replacement(*prototype, (removed, values), &mut claims)?;
        }
        drop(claims);
        self.observed(|world| {
            edits.into_iter().try_for_each(|PrototypeEdit { prototype, removed, values }| {
                removed.into_iter().for_each(|it| world.discard_despite_rules(prototype, it));
                world.insert_values(prototype, values)
            })
        })
    }
}

fn is_same<S>(one: &Record<S>, other: &Record<S>) -> bool {
    let mut pairs = one.iter().zip(other.iter());
    one.iter().len() == other.iter().len()
        && pairs.all(|(one, other)| one.1 == other.1 && one.0.is_equivalent(other.0))
}

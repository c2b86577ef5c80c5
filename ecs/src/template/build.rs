//! Checking a template's parts, so that only a world's keys or a bundle can refuse an instance.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::panic::AssertUnwindSafe;
use core::sync::atomic::{AtomicU64, Ordering};

use hashbrown::HashSet;
use serde::de::value::StrDeserializer;

use super::compiled::{ChildOrigin, PrototypeLink, SpawnCache, TemplateData, TreeExtent, TreePlan};
use super::error::shown;
use super::plan::linking;
use super::reference::EntityPath;
use super::rules::{Culprit, Refusal, check_rules, member_named, members, violation};
use super::{InstanceOf, Prototype, Template, TemplateError, TemplateErrorKind, TemplateParts};
use crate::meta::Role;
use crate::raw::{Component, Relation, Schema};
use crate::save::{Member, MemberKind, Record};

/// The most entities in the tree of one template.
const MAX_ENTITIES: usize = 100_000;
/// The most bytes of encoded values in the tree of a template that has children.
const MAX_TREE_BYTES: usize = 256 << 20;

impl ChildOrigin {
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self::Listed(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl TreeExtent {
    pub const ONE: Self = Self { entities: 1, bytes: 0, reach: 0 };

    /// Adds a child's tree, and fails if the whole is then over a limit.
    pub fn add_child(&mut self, child: Self) -> Result<(), TemplateError> {
        self.entities += child.entities;
        self.bytes = self.bytes.saturating_add(child.bytes);
        self.reach = self.reach.max(child.reach.saturating_sub(1));
        let limit = match self {
            Self { entities, .. } if *entities > MAX_ENTITIES => format!("{MAX_ENTITIES} entities"),
            Self { bytes, .. } if *bytes > MAX_TREE_BYTES => {
                format!("{} MiB", MAX_TREE_BYTES >> 20)
            }
            _ => return Ok(()),
        };
        let why = format_args!("with its children, the template expands to more than {limit}");
        Err(TemplateError::new(TemplateErrorKind::TooLarge, why).in_field("children"))
    }
}

impl<S> TemplateParts<S> {
    fn paths(&self) -> impl Iterator<Item = &EntityPath> {
        self.references.iter().chain(self.links.iter().map(|link| &link.target))
    }

    /// Whether checking the parts takes a walk through their whole tree.
    pub(super) fn needs_walk(&self) -> bool {
        self.paths().next().is_some()
            || self.children.iter().any(|it| it.template.0.extent.reach > 0)
    }
}

impl<S: Schema> Template<S> {
    /// Makes a template, to be [put in a set](super::Templates::insert) or to be another's child.
    /// A reference that leads above the template is checked when the template becomes a child.
    ///
    /// # Errors
    ///
    /// [`TemplateErrorKind::Rule`], [`TemplateErrorKind::UnknownEntity`] or
    /// [`TemplateErrorKind::TooLarge`].
    pub fn from_parts(name: &str, parts: TemplateParts<S>) -> Result<Self, TemplateError> {
        let origins = parts.children.iter().map(|_| ChildOrigin::fresh()).collect();
        Self::new(name, parts, origins).map_err(|refusal| refusal.error.in_template(name))
    }

    pub(super) fn new(
        name: &str,
        parts: TemplateParts<S>,
        origins: Vec<ChildOrigin>,
    ) -> Result<Self, Refusal<S>> {
        let prototype = check_components(name, &parts.own, &parts.shared)?;
        check_relations(&parts)?;
        let reach = parts.paths().map(|path| path.up).max().unwrap_or(0);
        let mut extent = TreeExtent { bytes: parts.size(), reach, ..TreeExtent::ONE };
        for child in &parts.children {
            let added = extent.add_child(child.template.0.extent);
            added.map_err(|error| Refusal { error, about: Culprit::Whole })?;
        }
        let needs_walk = parts.needs_walk();
        let is_boxed = members(&parts.own).any(|it| matches!(it.info().role, Role::Key));
        let is_single =
            prototype.is_none() && parts.children.is_empty() && !needs_walk && !is_boxed;
        let (single, own, prototype_prefab, plan) = Default::default();
        let cache = AssertUnwindSafe(SpawnCache { single, own, prototype: prototype_prefab, plan });
        let name = name.into();
        let data =
            TemplateData { name, parts, origins, prototype, extent, is_single, is_boxed, cache };
        let template = Self(Arc::new(data));
        if needs_walk {
            TreePlan::new(&template)?.check_links()?;
        }
        Ok(template)
    }
}

fn check_components<S: Schema>(
    name: &str,
    own: &Record<S>,
    shared: &Record<S>,
) -> Result<Option<PrototypeLink<S>>, Refusal<S>> {
    let sharing = member_named::<S>(MemberKind::Component, Prototype::NAME)
        .zip(member_named::<S>(MemberKind::Relation, InstanceOf::NAME));
    if let Some((key, _)) = sharing.filter(|&(key, _)| own.get(key).or(shared.get(key)).is_some()) {
        return Err(violation(&[key], "the library gives it to prototypes; a template can't"));
    }
    if let Some(both) = members(own).find(|&member| shared.get(member).is_some()) {
        return Err(violation(&[both], "it can't be both shared and each instance's own"));
    }
    let link = match (members(shared).next(), sharing) {
        (None, _) => None,
        (Some(first), None) => {
            let why = "to share it, the schema must have `include(ecs::template::Sharing)`";
            return Err(violation(&[first], why));
        }
        (Some(_), Some((prototype, relation))) => {
            let key = prototype.parse(1, StrDeserializer::<ron::Error>::new(name));
            let key = key.map_err(|why| violation(&[prototype], &format!("{why}")))?;
            Some(PrototypeLink { key, relation: relation.index() })
        }
    };
    check_rules(own, shared, None)?;
    check_rules(shared, own, link.as_ref().map(|link| link.key.member()))?;
    Ok(link)
}

/// The checks on links that need no walk through the tree.
fn check_relations<S: Schema>(parts: &TemplateParts<S>) -> Result<(), Refusal<S>> {
    let check_kind = |relation: Member<S>| match relation.kind() {
        MemberKind::Relation if Some(relation.name()) == InstanceOf::NAME.stable => {
            Err(violation(&[relation], "the library links instances by it; a template can't"))
        }
        MemberKind::Relation => Ok(()),
        kind => Err(violation(&[relation], &format!("it is a {kind}, and no relation"))),
    };
    for link in &parts.links {
        check_kind(link.relation)?;
        if link.data.as_ref().is_some_and(|data| data.member() != link.relation) {
            return Err(violation(&[link.relation], "the link's data is of another member"));
        }
    }
    let mut with_source = HashSet::new();
    for child in &parts.children {
        let relation = child.relation;
        check_kind(relation)?;
        let (rules, links) = (linking(relation), &child.template.parts().links);
        let has_other_target =
            || links.iter().any(|it| it.relation == relation && it.target != EntityPath::PARENT);
        let why = if !rules.many_sources && !with_source.insert(relation) {
            "it is `one_to_one`, so an entity can have only one child by it".into()
        } else if !rules.many_targets && has_other_target() {
            let name = shown(child.template.name());
            format!("it allows one target, and the child `{name}` links to another than its parent")
        } else {
            continue;
        };
        return Err(violation(&[relation], &why));
    }
    Ok(())
}

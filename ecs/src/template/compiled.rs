//! A template with everything resolved and checked.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::panic::AssertUnwindSafe;
use std::sync::OnceLock;

use hashbrown::HashSet;

use super::reference::EntityPath;
use crate::meta::Linking;
use crate::raw::{Component, ErasedComponent, Has, Prefab, Schema};
use crate::save::{Member, Record, Value};

/// One template of a [`Templates`](super::Templates), with all that it inherits. A template never
/// changes, and a clone only counts a reference, so a clone also serves as the template's id.
pub struct Template<S>(pub(super) Arc<TemplateData<S>>);

/// All that a [`Template`] holds besides its name, for code that builds templates or stores them.
/// Start from `TemplateParts::default()`, and end with [`Template::from_parts`].
#[non_exhaustive]
pub struct TemplateParts<S> {
    /// The components of which each instance gets a copy.
    pub own: Record<S>,
    /// The components that are stored once, on the template's [`Prototype`](super::Prototype).
    pub shared: Record<S>,
    /// The children, in the order in which they are spawned and linked.
    pub children: Vec<TemplateChild<S>>,
    /// The links from this entity to others of its tree. One that repeats the entity's link to its
    /// parent gives that link its data.
    pub links: Vec<TemplateLink<S>>,
    /// The entities that the `own` components and the links' data refer to. In those values, the
    /// handle with the index `n` and the generation `u32::MAX` stands for the `n`th of these.
    pub references: Vec<EntityPath>,
}

/// An entity that is spawned with each instance of a template, and linked to the instance.
#[non_exhaustive]
pub struct TemplateChild<S> {
    /// The relation of the link, whose source is the child.
    pub relation: Member<S>,
    /// The name by which an [`EntityPath`] finds the child.
    pub name: Option<String>,
    /// The child's own template.
    pub template: Template<S>,
}

impl<S> TemplateChild<S> {
    /// A child with no name.
    pub fn new(relation: Member<S>, template: Template<S>) -> Self {
        Self { relation, name: None, template }
    }
}

/// A link between two entities of a template's tree.
#[non_exhaustive]
pub struct TemplateLink<S> {
    /// The link's relation.
    pub relation: Member<S>,
    /// The way from the link's source to its target.
    pub target: EntityPath,
    /// For a relation with `data`, the link's value. `None` gives the default.
    pub data: Option<Value<S>>,
}

impl<S> TemplateLink<S> {
    /// A link whose data, if the relation has any, is the default.
    pub fn new(relation: Member<S>, target: EntityPath) -> Self {
        Self { relation, target, data: None }
    }
}

pub(super) struct TemplateData<S> {
    pub name: Box<str>,
    pub parts: TemplateParts<S>,
    /// One for each child.
    pub origins: Vec<ChildOrigin>,
    pub prototype: Option<PrototypeLink<S>>,
    pub extent: TreeExtent,
    /// Whether an instance is one entity with no link, reference or boxing, so that it needs no plan.
    pub is_single: bool,
    /// Whether an own component is a key. Its value may differ between instances, as by a reference
    /// or a field that serde skips, so it must exist, in a box, before anything is spawned.
    pub is_boxed: bool,
    /// The values in a cache are never written, so a panic can't leave one half changed.
    pub cache: AssertUnwindSafe<SpawnCache<S>>,
}

/// Which child of a later base takes the place of an earlier base's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ChildOrigin {
    /// The child was given a `name`, and is known by that.
    Named,
    /// The child is known by this number, which it keeps wherever it is inherited.
    Listed(u64),
}

/// The measures of a template's whole tree.
#[derive(Clone, Copy)]
pub(super) struct TreeExtent {
    pub entities: usize,
    pub bytes: usize,
    /// How many levels above the template its references lead. Only a child's can be above zero.
    pub reach: usize,
}

/// What an instance of a shared template needs to find its prototype and link to it.
pub(super) struct PrototypeLink<S> {
    /// The value of the [`Prototype`](super::Prototype) key.
    pub key: Value<S>,
    /// The index of the relation [`InstanceOf`](super::InstanceOf) in the schema.
    pub relation: usize,
}

/// What the first spawn works out for the later ones.
pub(super) struct SpawnCache<S> {
    /// The own components of a template that [is single](TemplateData::is_single). They have a cell
    /// to themselves, so that one test tells a spawn both things.
    pub single: OnceLock<Prefab<S>>,
    /// The own components of any other template.
    pub own: OnceLock<Box<Prefab<S>>>,
    /// The key of the prototype.
    pub prototype: OnceLock<ErasedComponent>,
    pub plan: OnceLock<Box<TreePlan<S>>>,
}

/// A template's tree as lists, in which an entity is its position among the `nodes`.
pub(super) struct TreePlan<S> {
    /// The root, and then each child before its own children.
    pub nodes: Vec<PlannedNode<S>>,
    /// The first node of each shared template.
    pub prototypes: Vec<usize>,
    /// Each node's link to its parent, in order, and then the other links.
    pub links: Vec<PlannedLink<S>>,
    pub has_references: bool,
    /// Whether a link has data, or a node is [boxed](TemplateData::is_boxed).
    pub has_boxed_values: bool,
    /// Whether a node other than the root has a key, which may be taken.
    pub has_keys: bool,
}

pub(super) struct PlannedNode<S> {
    /// It is `None` for the root, which owns the plan.
    pub template: Option<Template<S>>,
    /// The node that each of the template's references leads to, unless that is above the root.
    pub references: Vec<Option<usize>>,
    /// The node's position among the plan's `prototypes`.
    pub prototype: Option<usize>,
}

pub(super) struct PlannedLink<S> {
    pub relation: (usize, Linking),
    pub ends: [usize; 2],
    pub data: Option<Value<S>>,
}

impl<S: Schema> Template<S> {
    /// A copy of the template's value of a component, be that its own or shared, enabled or not.
    /// Nothing is spawned. An [`Entity`](crate::Entity) in the value that names a part of the
    /// template is a handle that no entity has.
    ///
    /// Each call decodes the value, so keep what a hot loop needs.
    pub fn component<C: Component>(&self) -> Option<C>
    where
        S: Has<C>,
    {
        let mut values = self.own().iter().chain(self.shared().iter());
        let (value, _) = values.find(|(value, _)| value.member().index() == S::INDEX)?;
        Some(value.to_component().ok()?.into_value())
    }
}

impl<S> Template<S> {
    /// The template's name. A child that is written in place has one such as `orc/axe`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The components of which each instance gets a copy.
    pub fn own(&self) -> &Record<S> {
        &self.0.parts.own
    }

    /// The components that are stored once, on the template's [`Prototype`](super::Prototype). A
    /// template with no shared components has no prototype.
    pub fn shared(&self) -> &Record<S> {
        &self.0.parts.shared
    }

    /// All that the template holds, with its children and its links.
    pub fn parts(&self) -> &TemplateParts<S> {
        &self.0.parts
    }

    /// The template's address, which only its clones share.
    pub(super) fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// These templates and all their descendants, each once.
    pub(super) fn with_descendants<'a>(roots: impl IntoIterator<Item = &'a Self>) -> Vec<&'a Self> {
        let mut seen = HashSet::new();
        let mut all: Vec<_> = roots.into_iter().filter(|root| seen.insert(root.id())).collect();
        let mut next = 0;
        while let Some(template) = all.get(next).copied() {
            let children = template.parts().children.iter().map(|child| &child.template);
            all.extend(children.filter(|child| seen.insert(child.id())));
            next += 1;
        }
        all
    }
}

impl<S> TemplateParts<S> {
    /// The bytes in a copy of the parts, which shares the children's templates.
    pub(super) fn size(&self) -> usize {
        let value = |value: &Value<S>| size_of_val(value) + value.as_bytes().len();
        let name = |name: &String| size_of_val(name) + name.len();
        let path =
            |path: &EntityPath| size_of_val(path) + path.down.iter().map(name).sum::<usize>();
        let values = self.own.iter().chain(self.shared.iter()).map(|(it, _)| value(it));
        let children =
            self.children.iter().map(|it| size_of_val(it) + it.name.as_ref().map_or(0, name));
        let links =
            self.links.iter().map(|it| path(&it.target) + it.data.as_ref().map_or(0, value));
        values.chain(children).chain(links).chain(self.references.iter().map(path)).sum()
    }
}

impl<S> TemplateData<S> {
    fn give_up_children(&mut self, orphans: &mut Vec<Template<S>>) {
        // The children keep all the plan's templates alive meanwhile.
        self.cache.plan.take();
        orphans.extend(self.parts.children.drain(..).map(|child| child.template));
    }
}

/// This doesn't recurse, since a tree can be as deep as it is large.
impl<S> Drop for TemplateData<S> {
    fn drop(&mut self) {
        let mut orphans = Vec::new();
        self.give_up_children(&mut orphans);
        while let Some(orphan) = orphans.pop() {
            if let Some(mut data) = Arc::into_inner(orphan.0) {
                data.give_up_children(&mut orphans);
            }
        }
    }
}

impl<S> Default for TemplateParts<S> {
    fn default() -> Self {
        let (own, shared, children, links, references) = Default::default();
        Self { own, shared, children, links, references }
    }
}

/// A derive would ask the same of `S`.
macro_rules! by_field {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl<S> Clone for $name<S> {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),* }
            }
        }

        impl<S> PartialEq for $name<S> {
            fn eq(&self, other: &Self) -> bool {
                ($(&self.$field),*) == ($(&other.$field),*)
            }
        }
    )*};
}

by_field! {
    TemplateParts { own, shared, children, links, references }
    TemplateChild { relation, name, template }
    TemplateLink { relation, target, data }
}

impl<S> Clone for Template<S> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

/// Templates are equal if their names and their parts are.
impl<S> PartialEq for Template<S> {
    fn eq(&self, other: &Self) -> bool {
        let (mut pending, mut seen) = (alloc::vec![(self, other)], HashSet::new());
        while let Some((one, other)) = pending.pop() {
            if one.id() == other.id() || !seen.insert((one.id(), other.id())) {
                continue;
            }
            let [ours, theirs] = [one, other].map(|template| {
                let TemplateParts { own, shared, children, links, references } = template.parts();
                let children: Vec<_> = children.iter().map(|it| (it.relation, &it.name)).collect();
                (template.name(), own, shared, children, links, references)
            });
            if ours != theirs {
                return false;
            }
            let children = one.parts().children.iter().zip(&other.parts().children);
            pending.extend(children.map(|(one, other)| (&one.template, &other.template)));
        }
        true
    }
}

impl<S> TemplateParts<S> {
    fn show(&self, fields: &mut fmt::DebugStruct<'_, '_>) -> fmt::Result {
        fields.field("own", &self.own).field("shared", &self.shared);
        let lists: [(_, &dyn fmt::Debug, _); 3] = [
            ("children", &self.children, self.children.len()),
            ("links", &self.links, self.links.len()),
            ("references", &self.references, self.references.len()),
        ];
        for (name, list, _) in lists.into_iter().filter(|&(.., length)| length != 0) {
            fields.field(name, list);
        }
        fields.finish()
    }
}

impl<S> fmt::Debug for Template<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts().show(f.debug_struct("Template").field("name", &self.name()))
    }
}

impl<S> fmt::Debug for TemplateParts<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.show(&mut f.debug_struct("TemplateParts"))
    }
}

/// It gives only the name of the child's template, since a tree may be huge.
impl<S> fmt::Debug for TemplateChild<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TemplateChild")
            .field("relation", &self.relation)
            .field("name", &self.name)
            .field("template", &self.template.name())
            .finish()
    }
}

impl<S> fmt::Debug for TemplateLink<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TemplateLink")
            .field("relation", &self.relation)
            .field("target", &self.target)
            .field("data", &self.data)
            .finish()
    }
}

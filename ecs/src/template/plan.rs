//! Laying a template's tree out as lists, with each reference followed to its entity.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::compiled::{PlannedLink, PlannedNode, TreePlan};
use super::error::{KnownNames, shown};
use super::reference::EntityPath;
use super::rules::{Culprit, Refusal, violation};
use super::{Template, TemplateError, TemplateErrorKind};
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::Linking;
use crate::raw::Schema;
use crate::save::{Member, MemberKind, build_graph};

/// It panics unless the member is a relation.
pub fn linking<S: Schema>(relation: Member<S>) -> Linking {
    relation.info().role.linking().expect("it is a relation")
}

/// An entity's template, and its parent with the relation that links the two.
type FlatNode<'a, S> = (&'a Template<S>, Option<(usize, Member<S>)>);

/// A tree's entities, with what it takes to follow a path among them.
struct FlatTree<'a, S> {
    nodes: Vec<FlatNode<'a, S>>,
    /// The child of an entity that has a name, or `None` if several have it.
    named: HashMap<(usize, &'a str), Option<usize>>,
}

impl<'a, S: Schema> FlatTree<'a, S> {
    fn new(root: &'a Template<S>) -> Self {
        let mut tree = Self { nodes: Vec::new(), named: HashMap::new() };
        let mut pending = alloc::vec![(root, None, None)];
        while let Some((template, parent, name)) = pending.pop() {
            let node = tree.nodes.len();
            if let (Some((parent, _)), Some(name)) = (parent, name) {
                tree.named.entry((parent, name)).and_modify(|it| *it = None).or_insert(Some(node));
            }
            tree.nodes.push((template, parent));
            let children = template.parts().children.iter().rev();
            pending.extend(
                children.map(|it| (&it.template, Some((node, it.relation)), it.name.as_deref())),
            );
        }
        tree
    }

    /// The entity that a path leads to, or `None` if the path leaves the tree.
    fn follow(&self, from: usize, path: &EntityPath) -> Result<Option<usize>, Refusal<S>> {
        let start = (0..path.up).try_fold(from, |node, _| Some(self.nodes[node].1?.0));
        let Some(start) = start else { return Ok(None) };
        let step = |node, name: &str| match self.named.get(&(node, name)) {
            Some(&Some(child)) => Ok(child),
            found => {
                let (parent, name) = (self.nodes[node].0, shown(name));
                let why = match found {
                    Some(_) => {
                        format!("several children named `{name}`; give one a `name` of its own")
                    }
                    None => format!("no child named `{name}`{}", suggestion(parent, &name)),
                };
                let [user, parent] = [self.nodes[from].0, parent].map(|it| shown(it.name()));
                let whole = shown(&path.down.join("/"));
                let why = format_args!("`{user}` refers to `{whole}`, but `{parent}` has {why}");
                let error = TemplateError::new(TemplateErrorKind::UnknownEntity, why);
                Err(Refusal { error, about: Culprit::Reference(path.clone()) })
            }
        };
        path.down.iter().try_fold(start, |node, name| step(node, name)).map(Some)
    }
}

fn suggestion<S>(parent: &Template<S>, wanted: &str) -> String {
    let mut known = KnownNames::default();
    parent.parts().children.iter().flat_map(|child| &child.name).for_each(|name| known.push(name));
    known.advice(wanted)
}

impl<S: Schema> TreePlan<S> {
    pub fn new(root: &Template<S>) -> Result<Self, Refusal<S>> {
        let tree = FlatTree::new(root);
        let link = |relation: Member<S>, ends, data| {
            // The links are checked at load, and searching for a cycle at each could take quadratic time.
            let relation = (relation.index(), Linking { acyclic: false, ..linking(relation) });
            PlannedLink { relation, ends, data }
        };
        let parents = tree.nodes.iter().enumerate().filter_map(|(node, it)| Some((node, it.1?)));
        let to_parent = |(node, (parent, relation))| link(relation, [node, parent], None);
        let mut links: Vec<_> = parents.map(to_parent).collect();
        let (mut nodes, mut prototypes, mut by_name) = (Vec::new(), Vec::new(), HashMap::new());
        for (node, &(template, parent)) in tree.nodes.iter().enumerate() {
            for own in &template.parts().links {
                let Some(target) = tree.follow(node, &own.target)? else { continue };
                if parent == Some((target, own.relation)) {
                    links[node - 1].data.clone_from(&own.data);
                } else {
                    links.push(link(own.relation, [node, target], own.data.clone()));
                }
            }
            let references = template.parts().references.iter().map(|path| tree.follow(node, path));
            let prototype = template.0.prototype.as_ref().map(|_| {
                *by_name.entry(template.name()).or_insert_with(|| {
                    prototypes.push(node);
                    prototypes.len() - 1
                })
            });
            let template = parent.map(|_| template.clone());
            nodes.push(PlannedNode {
                template,
                references: references.collect::<Result<_, _>>()?,
                prototype,
            });
        }
        Ok(Self {
            has_references: nodes.iter().any(|node| !node.references.is_empty()),
            has_boxed_values: links.iter().any(|it| it.data.is_some())
                || tree.nodes.iter().any(|(template, _)| template.0.is_boxed),
            has_keys: tree.nodes[1..].iter().any(|(template, _)| template.0.is_boxed),
            nodes,
            prototypes,
            links,
        })
    }

    /// Checks that each relation allows its links.
    pub fn check_links(&self) -> Result<(), Refusal<S>> {
        for relation in Member::<S>::all().filter(|member| member.kind() == MemberKind::Relation) {
            let links = self.links.iter().filter(|link| link.relation.0 == relation.index());
            let ends: Vec<_> = links.map(|link| link.ends.map(|node| node as u32)).collect();
            let why = match (
                build_graph(relation.info(), &ends, &|_| Entity::PLACEHOLDER),
                linking(relation),
            ) {
                (Ok(_), _) => continue,
                (Err(Error::Cycle { .. }), _) => {
                    "it is `acyclic`, and the template's links go in a cycle"
                }
                (_, Linking { many_targets: true, .. }) => {
                    "the template has one of its links twice"
                }
                (_, Linking { many_sources: true, .. }) => {
                    "it allows one target, and an entity has two"
                }
                _ => "it is `one_to_one`, and an entity has two links by it",
            };
            return Err(violation(&[relation], why));
        }
        Ok(())
    }
}

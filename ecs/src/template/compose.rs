//! Building one template from its definition, its bases and the templates of its children.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::compiled::{ChildOrigin, TreeExtent};
use super::definition::{ParsedChild, ParsedEntity, ParsedTemplate, SpannedName};
use super::draft::{EntityDraft, put};
use super::error::shown;
use super::reference::EntityPath;
use super::rules::{Culprit, Refusal};
use super::scope::{KEYWORDS, NameScope};
use super::value::ValueReader;
use super::{Template, TemplateChild, TemplateError, TemplateErrorKind as Kind, TemplateLink};
use crate::raw::Schema;
use crate::save::{Member, MemberKind, Record, Value};

/// The fields of a definition that hold values.
const RECORD_FIELDS: [&str; 2] = ["components", "shared"];
/// What a walk through a tree counts as inheriting, in bytes for each entity.
const WALKED_BYTES: usize = 16;

type Composed<T = ()> = Result<T, TemplateError>;

/// `find` gives each template that the definition names, and `is_taken` says whether any template
/// has a name. The bytes that the template inherits are subtracted from `allowance`.
pub fn compose<'a, S: Schema>(
    definition: &'a ParsedTemplate<'a>,
    find: &'a dyn Fn(&str) -> Option<&'a Template<S>>,
    is_taken: &'a dyn Fn(&str) -> bool,
    allowance: &'a mut usize,
) -> Composed<Template<S>> {
    let (names, mentions) = Default::default();
    let mut composer = Composer { definition, find, is_taken, allowance, names, mentions };
    composer.entity(&definition.name.text, &definition.root, None, None)
}

struct Composer<'a, S> {
    definition: &'a ParsedTemplate<'a>,
    find: &'a dyn Fn(&str) -> Option<&'a Template<S>>,
    is_taken: &'a dyn Fn(&str) -> bool,
    allowance: &'a mut usize,
    /// The names that children in place have been given, each with the last number put after it.
    names: HashMap<String, usize>,
    /// Each reference that the definition has, and where.
    mentions: Vec<(EntityPath, &'a str)>,
}

/// A child that the definition writes, and what is known of it before it is composed.
struct WrittenChild<'a, S> {
    written: &'a ParsedChild<'a>,
    relation: Member<S>,
    name: Option<&'a SpannedName<'a>>,
    origin: ChildOrigin,
    /// The position of the inherited child that it overrides.
    overrides: Option<usize>,
}

impl<'a, S: Schema> Composer<'a, S> {
    /// Composes the root, or a child that is linked by a relation to the entity of a scope. A child
    /// with no `extends` starts from the one that it `overrides`.
    fn entity(
        &mut self,
        name: &str,
        entity: &'a ParsedEntity<'a>,
        parent: Option<(Member<S>, &Rc<NameScope>)>,
        overrides: Option<&Template<S>>,
    ) -> Composed<Template<S>> {
        let mut draft = self.inherit(entity, overrides)?;
        entity.remove.iter().try_for_each(|name| self.remove(&mut draft, name))?;
        let children = self.written_children(entity, &draft)?;
        let inherited = draft.parts.children.iter().flat_map(|child| child.name.clone());
        let names = inherited.chain(children.iter().flat_map(|it| Some(it.name?.text.clone())));
        let outer = parent.map(|(_, scope)| Rc::clone(scope));
        let scope = Rc::new(NameScope { children: names.collect(), outer });

        self.set_components(&mut draft, entity, &scope)?;
        self.toggle(&mut draft, entity)?;
        self.set_links(&mut draft, entity, &scope, parent.map(|(relation, _)| relation))?;
        let entities = self.add_children((name, &mut draft), children, &scope)?;
        if draft.parts.needs_walk() {
            self.spend(entity.at, entities * WALKED_BYTES)?;
        }
        draft.tidy_references().map_err(|why| self.fail(entity.at, Kind::BadValue, why))?;
        Template::new(name, draft.parts, draft.origins).map_err(|it| self.explain(entity, it))
    }

    fn fail(&self, at: &str, kind: Kind, why: impl core::fmt::Display) -> TemplateError {
        self.definition.locate(at, TemplateError::new(kind, why))
    }

    fn refuse(&self, name: &SpannedName<'_>, kind: Kind, why: &str) -> TemplateError {
        self.fail(name.at, kind, why).in_field(shown(&name.text))
    }

    /// Gives a refusal the line that has most to do with it.
    fn explain(&self, entity: &ParsedEntity<'_>, refusal: Refusal<S>) -> TemplateError {
        let at = match &refusal.about {
            Culprit::Members(members) => {
                let is_involved = |name: &&SpannedName<'_>| {
                    Member::find(members[0].kind(), &name.text)
                        .is_ok_and(|it| members.contains(&it))
                };
                let values = entity.components.iter().chain(&entity.shared).map(|(name, _)| name);
                let toggled = entity.disable.iter().chain(&entity.enable);
                let tree = entity.with_descendants();
                let links = tree.iter().flat_map(|it| &it.links).map(|(name, _)| name);
                let relations = links.chain(entity.children.iter().map(|(name, _)| name));
                let mut names = toggled.chain(values).chain(&entity.remove).chain(relations);
                names.find(is_involved).map(|name| name.at)
            }
            Culprit::Reference(path) => {
                self.mentions.iter().find(|it| it.0 == *path).map(|it| it.1)
            }
            Culprit::Whole => None,
        };
        self.definition.locate(at.unwrap_or(entity.at), refusal.error)
    }

    fn spend(&mut self, at: &str, bytes: usize) -> Composed {
        let why = "the templates inherit too much for the size of their files";
        let left = self.allowance.checked_sub(bytes);
        *self.allowance = left.ok_or_else(|| self.fail(at, Kind::TooLarge, why))?;
        Ok(())
    }

    fn template(&self, name: &SpannedName<'_>) -> &'a Template<S> {
        (self.find)(&name.text).expect("a template is composed after those that it names")
    }

    fn member(&self, kind: MemberKind, name: &SpannedName<'_>) -> Composed<Member<S>> {
        let unknown = if kind == MemberKind::Relation {
            Kind::UnknownRelation
        } else {
            Kind::UnknownComponent
        };
        Member::find(kind, &name.text).map_err(|why| self.refuse(name, unknown, &why.to_string()))
    }

    /// The members that the keys of a map name, each of which must be there once.
    fn distinct_members<'n>(
        &self,
        kind: MemberKind,
        names: impl Iterator<Item = &'n SpannedName<'n>>,
    ) -> Composed<Vec<Member<S>>> {
        let mut given: Vec<(Member<S>, &str)> = Vec::new();
        for name in names {
            let member = self.member(kind, name)?;
            let why = match given.iter().find(|(other, _)| *other == member) {
                Some((_, other)) if *other == name.text => format!("the {kind} is given twice"),
                Some((_, other)) => format!("the {kind} is given twice, also as `{other}`"),
                None => {
                    given.push((member, &name.text));
                    continue;
                }
            };
            return Err(self.refuse(name, Kind::Duplicate, &why));
        }
        Ok(given.into_iter().map(|(member, _)| member).collect())
    }

    fn inherit(
        &mut self,
        entity: &ParsedEntity<'_>,
        overrides: Option<&Template<S>>,
    ) -> Composed<EntityDraft<S>> {
        let (mut draft, mut seen) = (EntityDraft::new(), HashSet::new());
        if let Some(twice) = entity.extends.iter().find(|base| !seen.insert(&base.text)) {
            let why = format_args!("the base `{}` is given twice", shown(&twice.text));
            return Err(self.fail(twice.at, Kind::Duplicate, why).in_field("extends"));
        }
        let mut bases: Vec<_> =
            entity.extends.iter().map(|it| (it.at, self.template(it))).collect();
        bases.extend(overrides.filter(|_| entity.extends.is_empty()).map(|it| (entity.at, it)));
        for (at, base) in bases {
            // Each base is compared with all that the earlier ones have brought.
            self.spend(at, base.parts().size() + draft.parts.size())?;
            draft.inherit(base).map_err(|why| self.fail(at, Kind::BadValue, why))?;
        }
        Ok(draft)
    }

    fn remove(&self, draft: &mut EntityDraft<S>, name: &SpannedName<'_>) -> Composed {
        match (
            self.find_present(draft, name, "remove"),
            Member::find(MemberKind::Relation, &name.text),
        ) {
            (Ok((member, record)), _) => drop(record.remove(member)),
            (Err(error), Err(_)) => return Err(error),
            (Err(_), Ok(relation)) => {
                if !draft.remove_relation(relation) {
                    let why = format!("there is no child or link by `{relation:?}` here to remove");
                    return Err(self.refuse(name, Kind::UnknownRelation, &why));
                }
            }
        }
        Ok(())
    }

    /// Finds a component that the entity has so far, and the record that holds the component.
    fn find_present<'d>(
        &self,
        draft: &'d mut EntityDraft<S>,
        name: &SpannedName<'_>,
        verb: &str,
    ) -> Composed<(Member<S>, &'d mut Record<S>)> {
        let member = self.member(MemberKind::Component, name)?;
        let mut records = [&mut draft.parts.own, &mut draft.parts.shared].into_iter();
        let record = records.find(|record| record.get(member).is_some()).ok_or_else(|| {
            let why = format!("there is no `{member:?}` here to {verb}");
            self.refuse(name, Kind::UnknownComponent, &why)
        })?;
        Ok((member, record))
    }

    fn set_components(
        &mut self,
        draft: &mut EntityDraft<S>,
        entity: &'a ParsedEntity<'a>,
        scope: &Rc<NameScope>,
    ) -> Composed {
        let written = entity.components.iter().chain(&entity.shared);
        let members =
            self.distinct_members(MemberKind::Component, written.clone().map(|it| &it.0))?;
        for (nth, ((name, text), member)) in written.zip(members).enumerate() {
            let (is_shared, parts) = (nth >= entity.components.len(), &mut draft.parts);
            let [record, other] = if is_shared {
                [&mut parts.shared, &mut parts.own]
            } else {
                [&mut parts.own, &mut parts.shared]
            };
            if other.get(member).is_some() {
                let why = format!(
                    "it is inherited in `{}`; override it there, or list it in `remove` to move it",
                    RECORD_FIELDS[usize::from(!is_shared)]
                );
                return Err(self.refuse(name, Kind::Rule, &why));
            }
            let old = record.iter().find(|(value, _)| value.member() == member);
            let is_enabled = old.is_none_or(|(_, enabled)| enabled);
            let scope = Some(scope).filter(|_| !is_shared);
            let value =
                self.value(member, text, old.map(|it| it.0), scope, &mut parts.references)?;
            put(record, value, is_enabled);
        }
        Ok(())
    }

    /// Reads a value over the inherited one, and adds the entities that it names to `references`.
    fn value(
        &mut self,
        member: Member<S>,
        text: &'a str,
        inherited: Option<&Value<S>>,
        scope: Option<&Rc<NameScope>>,
        references: &mut Vec<EntityPath>,
    ) -> Composed<Value<S>> {
        let reader = ValueReader { definition: self.definition, member, scope: scope.cloned() };
        let (value, named) = reader.read(text, inherited, references.len())?;
        self.mentions.extend(named.iter().map(|path| (path.clone(), text)));
        references.extend(named);
        Ok(value)
    }

    fn toggle(&self, draft: &mut EntityDraft<S>, entity: &ParsedEntity<'_>) -> Composed {
        let mut enabled = HashSet::new();
        for name in &entity.enable {
            let (member, record) = self.find_present(draft, name, "enable")?;
            let value = record.remove(member).expect("it is held");
            record.insert(value);
            enabled.insert(member);
        }
        for name in &entity.disable {
            let (member, record) = self.find_present(draft, name, "disable")?;
            if enabled.contains(&member) {
                return Err(self.refuse(name, Kind::Duplicate, "it is both enabled and disabled"));
            }
            if !record.disable(member) {
                let why = "it can't be disabled without `#[component(toggle)]`";
                return Err(self.refuse(name, Kind::Rule, why));
            }
        }
        Ok(())
    }

    /// `to_parent` is the relation that links a child to its parent.
    fn set_links(
        &mut self,
        draft: &mut EntityDraft<S>,
        entity: &'a ParsedEntity<'a>,
        scope: &Rc<NameScope>,
        to_parent: Option<Member<S>>,
    ) -> Composed {
        let parent = to_parent.zip(entity.data);
        let parent =
            parent.map(|(relation, data)| (relation, EntityPath::PARENT, Some(data), data));
        let mut written = Vec::from_iter(parent);
        let relations =
            self.distinct_members(MemberKind::Relation, entity.links.iter().map(|it| &it.0))?;
        for ((_, links), relation) in entity.links.iter().zip(relations) {
            for link in links {
                let at = link.target.at;
                let unknown =
                    |why| self.fail(at, Kind::UnknownEntity, why).in_field(relation.name());
                let target = scope.resolve(&link.target.text).map_err(unknown)?;
                self.mentions.push((target.clone(), at));
                written.push((relation, target, link.data, at));
            }
        }
        let parts = &mut draft.parts;
        let inherited: HashMap<_, _> = parts
            .links
            .iter()
            .map(|it| ((it.relation, it.target.clone()), it.data.as_ref()))
            .collect();
        let (mut links, mut seen) = (Vec::new(), HashSet::new());
        for (relation, target, text, at) in written {
            let key = (relation, target);
            let old = inherited.get(&key).copied().flatten();
            let refuse = |kind, why| Err(self.fail(at, kind, why).in_field(relation.name()));
            let data = match text {
                _ if !seen.insert(key.clone()) => {
                    return refuse(Kind::Duplicate, "the link is given twice");
                }
                Some(_) if relation.link_default().is_none() => {
                    return refuse(
                        Kind::Rule,
                        "its links have no data without `#[relation(data)]`",
                    );
                }
                Some(text) => {
                    Some(self.value(relation, text, old, Some(scope), &mut parts.references)?)
                }
                None => old.cloned(),
            };
            links.push(TemplateLink { relation, target: key.1, data });
        }
        drop(inherited);
        draft.add_links(links);
        Ok(())
    }

    fn written_children(
        &self,
        entity: &'a ParsedEntity<'a>,
        draft: &EntityDraft<S>,
    ) -> Composed<Vec<WrittenChild<'a, S>>> {
        let mut inherited = HashMap::<_, Vec<_>>::new();
        for (position, child) in draft.parts.children.iter().enumerate() {
            inherited.entry(child.name.as_deref()).or_default().push(position);
        }
        let (mut all, mut given) = (Vec::new(), HashSet::new());
        let names = entity.children.iter().map(|(name, _)| name);
        let relations = self.distinct_members(MemberKind::Relation, names)?;
        for ((_, children), relation) in entity.children.iter().zip(relations) {
            for written in children {
                let (own_name, template) = match written {
                    ParsedChild::ByName(template) => (None, Some(template)),
                    ParsedChild::InPlace(child) => (child.name.as_ref(), child.extends.first()),
                };
                let (origin, overrides) = match own_name {
                    Some(name) => {
                        let same = inherited.get(&Some(&*name.text)).map_or(&[][..], |it| it);
                        self.check_name(name, given.insert(&name.text), same.len())?;
                        (ChildOrigin::Named, same.first().copied())
                    }
                    None => (ChildOrigin::fresh(), None),
                };
                all.push(WrittenChild {
                    written,
                    relation,
                    name: own_name.or(template),
                    origin,
                    overrides,
                });
            }
        }
        Ok(all)
    }

    /// Checks a child's `name`, which so many inherited children have.
    fn check_name(&self, name: &SpannedName<'_>, is_first: bool, inherited: usize) -> Composed {
        let (kind, why) = if KEYWORDS.contains(&&*name.text) || name.text.contains('/') {
            (Kind::Rule, "a child's name can't be `self`, `parent` or `root`, or have a `/`")
        } else if !is_first {
            (Kind::Duplicate, "two children have this name")
        } else if inherited > 1 {
            (Kind::Duplicate, "several inherited children have this name, so it overrides no one")
        } else {
            return Ok(());
        };
        Err(self.refuse(name, kind, why))
    }

    /// Composes and adds the children, and returns how many entities the tree then has. It stops at
    /// the first child that takes the tree over a limit.
    fn add_children(
        &mut self,
        (parent, draft): (&str, &mut EntityDraft<S>),
        children: Vec<WrittenChild<'a, S>>,
        scope: &Rc<NameScope>,
    ) -> Composed<usize> {
        let mut extent = TreeExtent::ONE;
        for WrittenChild { written, relation, name, origin, overrides } in children {
            let old = overrides.map(|position| &draft.parts.children[position].template);
            let (at, template) = match written {
                ParsedChild::ByName(template) => (template.at, self.template(template).clone()),
                ParsedChild::InPlace(child) => {
                    let label = name.map_or(relation.name(), |name| &name.text);
                    let name = self.name_for((parent, scope.outer.is_none()), label);
                    self.spend(child.at, name.len())?;
                    (child.at, self.entity(&name, child, Some((relation, scope)), old)?)
                }
            };
            extent
                .add_child(template.0.extent)
                .map_err(|error| self.definition.locate(at, error))?;
            let child =
                TemplateChild { relation, name: name.map(|name| name.text.clone()), template };
            match overrides {
                Some(position) => draft.parts.children[position] = child,
                None => {
                    draft.parts.children.push(child);
                    draft.origins.push(origin);
                }
            }
        }
        let sizes = draft.parts.children.iter().map(|child| child.template.0.extent.entities);
        Ok(sizes.fold(1, usize::saturating_add).min(usize::MAX / WALKED_BYTES))
    }

    /// A name for the template of a child that is written in place. It is the key of the child's
    /// prototype, so it doesn't change when unlike children are added or reordered.
    fn name_for(&mut self, (parent, is_root): (&str, bool), label: &str) -> String {
        // With no `/` after the root's name, the children of two templates never have one name.
        let separator = if is_root { '/' } else { ':' };
        let stem = format!("{parent}{separator}{}", label.replace('/', ":"));
        let mut count = self.names.get(&stem).copied().unwrap_or_default();
        loop {
            count += 1;
            let name = if count == 1 { stem.clone() } else { format!("{stem}#{count}") };
            if !(self.is_taken)(&name) && !self.names.contains_key(&name) {
                self.names.extend([(name.clone(), 1), (stem, count)]);
                return name;
            }
        }
    }
}

//! A schema's members by their stable names, listed once, when first needed.

use alloc::borrow::Cow;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::sync::OnceLock;

use hashbrown::HashMap;

use super::codec::{ComponentCodec, ResourceCodec, ValueCodec};
use super::link_codec::LinkCodec;
use super::{MemberKind, SaveError, SaveErrorKind, Unknown};
use crate::encoding::nearest;
use crate::meta::{Name, VTables, shortened};
use crate::raw::{Codecs, ComponentInfo, Schema};

/// The static in which a schema keeps its catalogue.
#[doc(hidden)]
pub struct CatalogueCell(OnceLock<Catalogue>);

impl CatalogueCell {
    pub const fn empty() -> Self {
        Self(OnceLock::new())
    }
}

#[derive(Clone)]
pub struct Catalogue {
    /// The components and relations by index, and then the resources and events.
    pub entries: Vec<MemberEntry>,
    components: usize,
    /// For each kind, the positions of the entries that each name can mean.
    by_name: [HashMap<String, Vec<usize>>; 4],
    /// The first saved member that differs from another only by its position in the schema.
    ambiguous: Option<usize>,
}

#[derive(Clone)]
pub struct MemberEntry {
    pub kind: MemberKind,
    pub name: String,
    pub earlier_names: &'static [&'static str],
    /// The entry's position in [`Catalogue::entries`].
    pub position: usize,
    /// The member's index among the schema's components, or among its resources.
    pub index: usize,
    /// False if the member is transient or external.
    pub is_saved: bool,
    /// Whether a world can be made with no value for the member.
    pub is_optional: bool,
    pub info: Option<&'static ComponentInfo>,
    pub component: Option<&'static ComponentCodec>,
    pub resource: Option<&'static ResourceCodec>,
    /// For a relation with data.
    pub link: Option<&'static LinkCodec>,
}

impl MemberEntry {
    /// The codec of a member that is saved, and has values.
    pub fn codec(&self) -> &'static ValueCodec {
        let codec =
            self.component.map(|codec| &codec.values).or(self.link.map(|codec| &codec.values));
        codec.or(self.resource.map(|codec| &codec.values)).expect("`check_codecs` has passed")
    }

    /// The codec of a component that is saved.
    pub fn component_codec(&self) -> &'static ComponentCodec {
        self.component.expect("`check_codecs` has passed")
    }

    /// The codec of a resource or an event that is saved.
    pub fn resource_codec(&self) -> &'static ResourceCodec {
        self.resource.expect("`check_codecs` has passed")
    }

    /// False for a relation without data.
    pub fn has_values(&self) -> bool {
        self.kind != MemberKind::Relation || self.link.is_some()
    }

    /// The first format that can hold the member.
    pub fn format(&self) -> u32 {
        let linking = self.info.and_then(|info| info.role.linking());
        if self.is_saved && linking.is_some_and(|linking| linking.has_values()) { 2 } else { 1 }
    }

    /// Checks that a load may skip the saved values of a relation that no longer has data.
    pub fn pass_over_values(&self, unknown: Unknown) -> Result<(), SaveError> {
        if unknown == Unknown::Drop {
            return Ok(());
        }
        let message = format_args!(
            "the links of `{}` were saved with data, and the relation has none now; give it `data` again, or load with `Unknown::Drop`",
            self.name
        );
        Err(SaveError::new(SaveErrorKind::ChangedShape, message).about(&self.name))
    }

    pub fn version(&self) -> u32 {
        if self.is_saved && self.has_values() { self.codec().version } else { 1 }
    }

    /// Checks that the member's values can be read from this version.
    pub fn check_version(&self, version: u32) -> Result<(), SaveError> {
        let (name, current) = (&self.name, self.version());
        let error = if version > current {
            let message = format!(
                "`{name}` was saved at version {version}, which is newer than this program's {current}"
            );
            SaveError::new(SaveErrorKind::Newer, message)
        } else if version < current && (current == 1 || version < self.codec().oldest) {
            let message = format!(
                "`{name}` was saved at version {version} and is now at {current}, with no migration from that; list its type of then in `from(..)`"
            );
            SaveError::new(SaveErrorKind::ChangedShape, message)
        } else {
            return Ok(());
        };
        Err(error.about(name))
    }
}

impl Catalogue {
    /// It fails the build if the schema can't be saved, since the derive has `check_codecs` in `CODECS`.
    pub fn of<S: Schema>() -> &'static Self {
        let codecs = S::CODECS;
        Self::with_codecs::<S>(codecs)
    }

    /// As [`of`](Self::of), for any schema. An entry may then lack the codec that saving it needs.
    pub fn unchecked<S: Schema>() -> &'static Self {
        Self::with_codecs::<S>(S::UNCHECKED_CODECS)
    }

    fn with_codecs<S: Schema>(codecs: &'static [Codecs]) -> &'static Self {
        S::catalogue().downcast::<CatalogueCell>().0.get_or_init(|| {
            let blank = |kind, index, is_saved| MemberEntry {
                kind,
                name: String::new(),
                earlier_names: &[],
                position: 0,
                index,
                is_saved,
                is_optional: true,
                info: None,
                component: None,
                resource: None,
                link: None,
            };
            let mut members = Vec::new();
            let infos = S::MODULES.iter().flat_map(|module| module.components);
            for (index, (info, component)) in infos.zip(VTables::components(codecs)).enumerate() {
                let kind =
                    info.role.linking().map_or(MemberKind::Component, |_| MemberKind::Relation);
                let codec_of = |wanted| component.filter(|_| kind == wanted);
                let entry = MemberEntry {
                    info: Some(info),
                    earlier_names: info.name.earlier,
                    component: codec_of(MemberKind::Component).map(|codec| codec.downcast()),
                    link: codec_of(MemberKind::Relation).map(|codec| codec.downcast()),
                    ..blank(kind, index, !info.transient)
                };
                members.push((entry, info.name.stable_names(info.type_name)));
            }
            let components = members.len();
            let infos = S::MODULES.iter().flat_map(|module| module.resources);
            for (index, (info, resource)) in infos.zip(VTables::resources(codecs)).enumerate() {
                let resource = resource.map(|codec| codec.downcast());
                let kind = if info.event { MemberKind::Event } else { MemberKind::Resource };
                let entry = blank(kind, index, !(info.transient || info.external));
                let entry = MemberEntry {
                    resource,
                    is_optional: info.optional,
                    earlier_names: info.name.earlier,
                    ..entry
                };
                members.push((entry, info.name.stable_names(info.type_name)));
            }
            Self::new(members, components)
        })
    }

    fn new(members: Vec<(MemberEntry, Vec<String>)>, components: usize) -> Self {
        let mut by_name: [HashMap<String, Vec<usize>>; 4] = Default::default();
        for (position, (entry, names)) in members.iter().enumerate() {
            for name in names {
                by_name[entry.kind as usize].entry_ref(name).or_default().push(position);
            }
        }
        let (mut entries, mut ambiguous) = (Vec::new(), None);
        for (position, (entry, names)) in members.iter().enumerate() {
            let by_name = &mut by_name[entry.kind as usize];
            let own = names.iter().find(|name| by_name[*name] == [position]).cloned();
            // Types in two blocks of one function, or from two versions of a crate, have one path.
            let name = own.unwrap_or_else(|| {
                ambiguous = ambiguous.or(entry.is_saved.then_some(position));
                let whole = &names[names.len() - 1];
                let earlier = by_name[whole].iter().take_while(|&&other| other < position).count();
                format!("{whole}#{}", earlier + 1)
            });
            by_name.insert(name.clone(), alloc::vec![position]);
            entries.push(MemberEntry { name, position, ..*entry });
        }
        // Earlier names come last, so that they change no member's stable name.
        for (position, (entry, _)) in members.iter().enumerate() {
            for &name in entry.earlier_names {
                let claims = by_name[entry.kind as usize].entry_ref(name).or_default();
                let is_current = |&other: &usize| other == position || entries[other].name == name;
                if !claims.iter().any(is_current) {
                    claims.push(position);
                }
            }
        }
        Self { entries, components, by_name, ambiguous }
    }

    /// The catalogue as bookmarks see it. They have no kind for a relation, so there it is a component
    /// whose name starts with `relation `.
    pub fn for_bookmarks(&self) -> Cow<'_, Self> {
        let mut catalogue = Cow::Borrowed(self);
        let prefixed = |name: &str| format!("relation {name}");
        for entry in self.saved(MemberKind::Relation).filter(|entry| entry.format() > 1) {
            let Self { entries, by_name, .. } = catalogue.to_mut();
            entries[entry.position].name = prefixed(&entry.name);
            let names = self.by_name[MemberKind::Relation as usize].iter();
            let own = names.filter(|(_, positions)| **positions == [entry.position]);
            by_name[MemberKind::Component as usize]
                .extend(own.map(|(name, at)| (prefixed(name), at.clone())));
        }
        catalogue
    }

    /// Refuses to write names that would swap their data if the schema were reordered.
    pub fn check_names(&self) -> Result<(), SaveError> {
        let Some(position) = self.ambiguous else { return Ok(()) };
        let MemberEntry { kind, name, .. } = &self.entries[position];
        let name = name.rsplit_once('#').map_or(&**name, |(path, _)| path);
        let message = format_args!(
            "more than one {kind} is called `{name}`; give all but one a `name = \"..\"`"
        );
        Err(SaveError::new(SaveErrorKind::Unsaveable, message).about(name))
    }

    /// The entry of a component or a relation, or else of a resource or an event.
    pub fn entry(&self, is_resource: bool, index: usize) -> &MemberEntry {
        &self.entries[index + if is_resource { self.components } else { 0 }]
    }

    /// The saved members of one kind.
    pub fn saved(&self, kind: MemberKind) -> impl Iterator<Item = &MemberEntry> {
        self.entries.iter().filter(move |entry| entry.kind == kind && entry.is_saved)
    }

    /// The member with this name, if it is one that is saved.
    pub fn get(&self, kind: MemberKind, name: &str) -> Option<&MemberEntry> {
        let &[position] = &**self.by_name[kind as usize].get(name)? else { return None };
        Some(&self.entries[position]).filter(|entry| entry.is_saved)
    }

    /// Whether the schema has a member with this name, but keeps it out of saves.
    pub fn leaves_out(&self, kind: MemberKind, name: &str) -> bool {
        let found = self.by_name[kind as usize].get(name);
        found.is_some_and(|all| all.iter().all(|&position| !self.entries[position].is_saved))
    }

    /// Checks that a load may skip the data for a name that [`get`](Self::get) doesn't find. A
    /// name that can mean several members isn't unknown, so its data is never dropped.
    pub fn pass_over(
        &self,
        kind: MemberKind,
        name: &str,
        unknown: Unknown,
    ) -> Result<(), SaveError> {
        let is_unknown = !self.by_name[kind as usize].contains_key(name);
        if is_unknown && unknown == Unknown::Drop || self.leaves_out(kind, name) {
            return Ok(());
        }
        Err(self.unknown(kind, name))
    }

    /// Why [`get`](Self::get) finds nothing.
    #[cold]
    pub fn unknown(&self, kind: MemberKind, name: &str) -> SaveError {
        let shown: String = name.chars().take(200).collect();
        let message = match self.by_name[kind as usize].get(name).map(|all| &**all) {
            Some(&[one, other, ..]) => format!(
                "the {kind} `{shown}` could be `{}` or `{}`; give the newer one a `name = \"..\"`",
                self.entries[one].name, self.entries[other].name
            ),
            Some(_) => {
                format!("the {kind} `{shown}` is transient or external, so it is no part of data")
            }
            None => {
                match nearest(&shown, BTreeSet::from_iter(self.saved(kind).map(|it| &*it.name))) {
                    Some(other) => {
                        format!("the schema has no {kind} `{shown}`; did you mean `{other}`?")
                    }
                    None => format!("the schema has no {kind} `{shown}`"),
                }
            }
        };
        SaveError::new(SaveErrorKind::UnknownMember, message).about(&shown)
    }
}

impl Name {
    /// The names that a save may have for the member, shortest first. Without a `name = ".."`,
    /// every path in the type is cut to its last segment, then to its last two, and so on.
    fn stable_names(&self, type_name: fn() -> &'static str) -> Vec<String> {
        if let Some(stable) = self.stable {
            return alloc::vec![stable.into()];
        }
        let mut names = Vec::new();
        while names.last().is_none_or(|last| last != type_name()) {
            names.push(shortened(type_name(), names.len() + 1));
        }
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_in_a_name_grows_by_a_segment_at_a_time() {
        let name = Name { written: "Timer<T, U>", stable: None, earlier: &[], key: Name::UNKNOWN };
        assert_eq!(
            name.stable_names(|| "game::Timer<game::fire::Burn, [u8; 2]>"),
            [
                "Timer<Burn, [u8; 2]>",
                "game::Timer<fire::Burn, [u8; 2]>",
                "game::Timer<game::fire::Burn, [u8; 2]>"
            ]
        );
    }
}

//! A schema's members, by name.

use alloc::format;
use alloc::string::String;
use core::fmt;
use core::marker::PhantomData;

use super::catalogue::{Catalogue, MemberEntry};
use super::{MemberKind, SaveError, SaveErrorKind, Unknown};
use crate::raw::Schema;

/// A member of the schema `S` that is saved, for code that knows it only by name.
///
/// ```
/// # use ecs::prelude::*;
/// # use ecs::save::{Member, MemberKind, Record};
/// #[derive(Component, serde::Serialize, serde::Deserialize)]
/// struct Armour { rating: u32 }
/// # #[derive(Schema)] #[schema(components(Armour))] struct Game;
///
/// let armour = Member::<Game>::find(MemberKind::Component, "Armour")?;
/// let mut record = Record::new();
/// record.insert(armour.parse(armour.version(), serde_json::json!({ "rating": 3 }))?);
///
/// let mut world = World::<Game>::new();
/// let suit = world.spawn_record(&record)?;
/// assert_eq!(world.get::<Armour>(suit).unwrap().rating, 3);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Member<S> {
    pub(super) entry: &'static MemberEntry,
    /// The entry's index and codecs fit only a `World<S>`, so a member is invariant in `S`.
    schema: PhantomData<fn(S) -> S>,
}

impl<S: Schema> Member<S> {
    /// The member at `position` in the catalogue, which must be the position of a saved entry.
    pub(super) fn at(position: usize) -> Self {
        Self { entry: &Catalogue::unchecked::<S>().entries[position], schema: PhantomData }
    }

    /// All the members that are neither transient nor external, in the order of the schema.
    pub fn all() -> impl Iterator<Item = Self> {
        let saved = Catalogue::of::<S>().entries.iter().filter(|entry| entry.is_saved);
        saved.map(|entry| Self::at(entry.position))
    }

    /// The member with this stable name.
    ///
    /// # Errors
    ///
    /// [`SaveErrorKind::UnknownMember`], which suggests the nearest name.
    pub fn find(kind: MemberKind, name: &str) -> Result<Self, SaveError> {
        let catalogue = Catalogue::of::<S>();
        let entry = catalogue.get(kind, name).ok_or_else(|| catalogue.unknown(kind, name))?;
        Ok(Self::at(entry.position))
    }

    /// The member that stored data with this stable name belongs to, or `None` if a load leaves
    /// that data out: the member is now transient or external, or `unknown` drops it.
    ///
    /// # Errors
    ///
    /// As for [`find`](Self::find).
    pub fn resolve(
        kind: MemberKind,
        name: &str,
        unknown: Unknown,
    ) -> Result<Option<Self>, SaveError> {
        let catalogue = Catalogue::of::<S>();
        match catalogue.get(kind, name) {
            Some(entry) => Ok(Some(Self::at(entry.position))),
            None => catalogue.pass_over(kind, name, unknown).map(|()| None),
        }
    }
}

impl<S> Member<S> {
    /// The member's stable name.
    pub fn name(self) -> &'static str {
        &self.entry.name
    }

    /// The stable names that the member has had, from `was = ".."`.
    pub fn earlier_names(self) -> &'static [&'static str] {
        self.entry.earlier_names
    }

    /// For a component or a relation, the name that an [`Error`](crate::Error) calls the member by.
    /// Two members may have the same display name.
    pub fn display_name(self) -> Option<&'static str> {
        self.entry.info.map(|info| info.display_name())
    }

    /// The member's kind.
    pub fn kind(self) -> MemberKind {
        self.entry.kind
    }

    /// The member's `version`, which is 1 unless the member declares one.
    pub fn version(self) -> u32 {
        self.entry.version()
    }

    /// Whether the member is a component or a relation with the option `track`.
    pub fn is_tracked(self) -> bool {
        self.entry
            .info
            .is_some_and(|info| info.role.linking().map_or(info.tracked, |it| it.tracked))
    }

    #[cold]
    pub(super) fn bad_value(self, field: String, why: &str) -> SaveError {
        let place = if field.is_empty() { String::new() } else { format!(", field `{field}`") };
        let message = format_args!("in `{}`{place}: {why}", self.name());
        SaveError::new(SaveErrorKind::BadValue, message).about(self.name()).at(field)
    }
}

impl<S> Clone for Member<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Member<S> {}

impl<S> PartialEq for Member<S> {
    fn eq(&self, other: &Self) -> bool {
        self.entry.position == other.entry.position
    }
}

impl<S> Eq for Member<S> {}

impl<S> core::hash::Hash for Member<S> {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.entry.position.hash(state);
    }
}

impl<S> fmt::Debug for Member<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

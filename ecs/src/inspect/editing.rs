//! Changing a world through an [`AnyMember`].

use core::fmt::Display;

use super::any_member::AnyMember;
use crate::entity::Entity;
use crate::error::{Error, SaveError, SaveErrorKind};
use crate::raw::{Schema, World};
use crate::save::{MemberKind, Record, Value};

/// Each change obeys the schema's rules, and runs observers as the typed call does. A member that
/// isn't [editable](Self::is_editable), or JSON that doesn't fit it, is an [`Error::Save`].
impl<S: Schema> AnyMember<S> {
    /// Gives an entity a component, from JSON. One that the entity has is replaced, and stays enabled
    /// or disabled.
    ///
    /// # Errors
    ///
    /// As for [`World::insert`].
    pub fn insert(self, world: &mut World<S>, entity: Entity, json: &str) -> Result<(), Error> {
        let mut record = Record::new();
        record.insert(self.parse(MemberKind::Component, json)?);
        if self.is_enabled(world, entity) == Some(false) {
            let _always_toggled = record.disable(self.member);
        }
        world.insert_record(entity, &record)
    }

    /// Removes a component from an entity.
    ///
    /// # Errors
    ///
    /// As for [`World::discard`].
    pub fn remove(self, world: &mut World<S>, entity: Entity) -> Result<(), Error> {
        self.check_editable(MemberKind::Component)?;
        world.discard_by_index(entity, self.member.index())
    }

    /// Enables or disables an entity's component.
    ///
    /// # Errors
    ///
    /// As for [`World::set_enabled`], or [`Error::Save`] if the component has no `toggle`.
    pub fn set_enabled(self, world: &mut World<S>, entity: Entity, on: bool) -> Result<(), Error> {
        self.check_editable(MemberKind::Component)?;
        if !self.description().is_some_and(|it| it.is_toggled()) {
            return Err(self.refuse("can't be toggled; declare it `#[component(toggle)]`"));
        }
        world.set_enabled_by_index(entity, self.member.index(), on)
    }

    /// Replaces the data of a link, from JSON.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`] for the source, or [`Error::NotLinked`].
    pub fn set_link_value(
        self,
        world: &mut World<S>,
        source: Entity,
        target: Entity,
        json: &str,
    ) -> Result<(), Error> {
        self.parse(MemberKind::Relation, json)?.replace_link_data(world, [source, target])
    }

    /// Replaces the value of a resource, from JSON.
    ///
    /// # Errors
    ///
    /// [`Error::Save`].
    pub fn set_resource(self, world: &mut World<S>, json: &str) -> Result<(), Error> {
        Ok(self.parse(MemberKind::Resource, json)?.replace_resource(world)?)
    }

    fn parse(self, kind: MemberKind, json: &str) -> Result<Value<S>, Error> {
        self.check_editable(kind)?;
        let mut from = serde_json::Deserializer::from_str(json);
        let value = self.member.parse(self.member.version(), &mut from)?;
        from.end().map_err(|why| self.refuse(format_args!("takes one value: {why}")))?;
        Ok(value)
    }

    fn check_editable(self, kind: MemberKind) -> Result<(), Error> {
        if self.kind() != kind {
            Err(self.refuse(format_args!("is no {kind}")))
        } else if self.is_external() {
            Err(self.refuse("is external, so it can't be edited"))
        } else if !self.is_editable() {
            Err(self
                .refuse("can't be edited, as it has no value with `Serialize` and `Deserialize`"))
        } else {
            Ok(())
        }
    }

    fn refuse(self, why: impl Display) -> Error {
        let message = format_args!("`{}` {why}", self.name());
        SaveError::new(SaveErrorKind::BadValue, message).into()
    }
}

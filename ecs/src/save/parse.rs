//! Making a [`Value`] of a member from outside input.

use alloc::string::String;
use alloc::vec::Vec;

use serde::Deserializer;

use super::column::{Encoder, Inspect};
use super::timer_ids::disowning_timer_ids;
use super::{Member, SaveError, Unknown, Value};
use crate::encoding::{EntityNames, Guard, adapted, naming_entities, with_ron_hint};

impl<S> Member<S> {
    /// For a relation with data, the value of a link that is made without one. It is `None` for any
    /// other member, and an error if the value can't be saved.
    pub fn link_default(self) -> Option<Result<Value<S>, SaveError>> {
        Some(Value::encoded(self, self.entry.link?.encode_default))
    }

    /// Reads one value from any serde format, and migrates the value if `version` is an older one.
    ///
    /// An unknown field is an error. `1` will do for `1.0`, and `"NaN"`, `"inf"` and `"-inf"` for
    /// those floats.
    ///
    /// # Errors
    ///
    /// [`BadValue`](super::SaveErrorKind::BadValue), with the field; or the error for a version that can't be read.
    pub fn parse<'de>(
        self,
        version: u32,
        from: impl Deserializer<'de>,
    ) -> Result<Value<S>, SaveError> {
        self.parse_with(version, from, Unknown::Refuse)
    }

    /// As [`parse`](Self::parse). With [`Unknown::Drop`], it leaves out the fields that the type lacks.
    ///
    /// # Errors
    ///
    /// As for `parse`.
    pub fn parse_with<'de>(
        self,
        version: u32,
        from: impl Deserializer<'de>,
        unknown: Unknown,
    ) -> Result<Value<S>, SaveError> {
        let guard = guard_for(&from, unknown);
        Ok(self.parse_with_digest(version, from, &guard, &mut |_| {})?.0)
    }

    /// As [`parse`](Self::parse), for text that is meant for any world, and so must name no timer.
    /// `names` gives the handles.
    pub(crate) fn parse_portable<'de>(
        self,
        from: impl Deserializer<'de>,
        names: EntityNames,
    ) -> Result<Value<S>, SaveError> {
        naming_entities(Some(names), || disowning_timer_ids(|| self.parse(self.version(), from)))
    }

    pub(super) fn parse_with_digest<'de>(
        self,
        version: u32,
        from: impl Deserializer<'de>,
        guard: &Guard<'_>,
        inspect: Inspect<'_>,
    ) -> Result<(Value<S>, u64), SaveError> {
        self.check_readable(version)?;
        let from = &mut <dyn erased_serde::Deserializer<'_>>::erase(adapted(from));
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes);
        match self.entry.codec().parse(version, from, guard, inspect, &mut encoder) {
            Ok(digest) => Ok((Value::new(self, encoder.take_value()), digest)),
            Err(why) => Err(self.bad_value(guard.take_path(), &with_ron_hint(why))),
        }
    }

    /// Reads what [`Value::as_bytes`] gave, in a program with the same type for this member.
    ///
    /// # Errors
    ///
    /// [`BadValue`](super::SaveErrorKind::BadValue), if the bytes are not one value.
    pub fn decode(self, bytes: &[u8]) -> Result<Value<S>, SaveError> {
        self.check_readable(self.version())?;
        Value::new(self, bytes.into()).recoded(&Guard::new(bytes.len())).map(|(value, _)| value)
    }

    fn check_readable(self, version: u32) -> Result<(), SaveError> {
        if !self.entry.has_values() {
            return Err(self.bad_value(String::new(), "a relation has links, and no values"));
        }
        self.entry.check_version(version)
    }
}

/// A guard for an input of unknown size. In text each item takes some bytes, so the input itself
/// bounds the number of items.
pub(super) fn guard_for<'de>(from: &impl Deserializer<'de>, unknown: Unknown) -> Guard<'static> {
    let size = if from.is_human_readable() { u32::MAX as usize } else { 1 << 20 };
    Guard::new(size).noting_input(unknown == Unknown::Drop)
}

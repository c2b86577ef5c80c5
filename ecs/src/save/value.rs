//! One value of a member, with its type erased.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::capture::unsaveable;
use super::codec::CodecResult;
use super::column::{Decoder, Encoder};
use super::{Member, SaveError};
use crate::encoding::{Guard, Readable};
use crate::entity::Entity;

/// One value of a [`Member`], encoded. It serializes as the member's own type does, except that
/// in a human-readable format NaN and the infinities are strings.
pub struct Value<S> {
    member: Member<S>,
    bytes: Box<[u8]>,
}

impl<S> Value<S> {
    /// `bytes` must be from [`Encoder::take_value`], at the member's current version.
    pub(super) fn new(member: Member<S>, bytes: Box<[u8]>) -> Self {
        Self { member, bytes }
    }

    /// The one value that `encode` writes.
    pub(super) fn encoded(
        member: Member<S>,
        encode: impl FnOnce(&mut Encoder<'_>) -> CodecResult,
    ) -> Result<Self, SaveError> {
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes);
        encode(&mut encoder).map_err(|why| unsaveable(member.entry, &why))?;
        Ok(Self::new(member, encoder.take_value()))
    }

    /// The member that this is a value of.
    pub fn member(&self) -> Member<S> {
        self.member
    }

    /// The value in postcard, with nothing to say which member it is of: see [`Member::decode`].
    /// A value that postcard can't hold, such as one with `flatten`, has an encoding of our own.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The same value, with each [`Entity`] in it passed through `remap`.
    ///
    /// # Errors
    ///
    /// [`BadValue`](super::SaveErrorKind::BadValue), if the type's serde impls refuse the result.
    pub fn remapped(&self, remap: impl Fn(Entity) -> Entity) -> Result<Self, SaveError> {
        self.recoded(&Guard::new(self.bytes.len()).remapping(&remap)).map(|(value, _)| value)
    }

    /// Decodes the value under `guard` and encodes it again. It returns the new value and its
    /// digest.
    pub(super) fn recoded(&self, guard: &Guard<'_>) -> Result<(Self, u64), SaveError> {
        let (mut bytes, recode) = (Vec::new(), self.member.entry.codec().recode);
        let mut encoder = Encoder::new(&mut bytes);
        let digest = self.read(guard, |decoder| recode(decoder, &mut encoder))?;
        Ok((Self::new(self.member, encoder.take_value()), digest))
    }

    pub(super) fn append_to(&self, encoder: &mut Encoder<'_>) -> Result<(), SaveError> {
        if encoder.push_encoded(&self.bytes) {
            return Ok(());
        }
        let recode = self.member.entry.codec().recode;
        self.read(&Guard::new(self.bytes.len()), |decoder| recode(decoder, encoder).map(drop))
    }

    /// Calls `look` with the value as its own type.
    pub(crate) fn lend<T>(
        &self,
        look: impl FnOnce(&dyn erased_serde::Serialize) -> T,
    ) -> Result<T, SaveError> {
        let (mut look, mut seen) = (Some(look), None);
        let inspect = &mut |value: &dyn erased_serde::Serialize| {
            seen = look.take().map(|look| look(value));
        };
        let show = self.member.entry.codec().show;
        self.read(&Guard::new(self.bytes.len()), |decoder| show(decoder, inspect))?;
        Ok(seen.expect("a value that was read has been shown"))
    }

    pub(super) fn read<T>(
        &self,
        guard: &Guard<'_>,
        read: impl FnOnce(&mut Decoder<'_>) -> CodecResult<T>,
    ) -> Result<T, SaveError> {
        let mut decoder = Decoder::of_value(&self.bytes, guard, self.member.version());
        let outcome = read(&mut decoder).and_then(|value| decoder.finish(None).map(|()| value));
        outcome.map_err(|why| self.member.bad_value(String::new(), &why))
    }
}

impl<S> Clone for Value<S> {
    fn clone(&self) -> Self {
        Self { member: self.member, bytes: self.bytes.clone() }
    }
}

/// Values are compared by their bytes, so two equal `HashMap`s may differ.
impl<S> PartialEq for Value<S> {
    fn eq(&self, other: &Self) -> bool {
        self.member == other.member && self.bytes == other.bytes
    }
}

impl<S> fmt::Debug for Value<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.lend(|value| ron::to_string(&Readable(value)).ok()).ok().flatten();
        write!(f, "{} {}", self.member.name(), text.as_deref().unwrap_or(".."))
    }
}

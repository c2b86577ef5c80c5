//! The readable form: a scene, or a world, through serde.

mod cause;
mod document;
mod links;
mod sums;
mod text;
mod value_text;
mod values;

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use self::cause::catch;
use self::document::Document;
use super::binary::parse;
use super::catalogue::Catalogue;
use super::{SaveError, Scene, Unknown};
use crate::raw::{Schema, World};

impl<S: Schema> Scene<S> {
    /// As the scene's `Deserialize`, with a choice about unknown members, and an error that has a
    /// kind.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes). The format's own errors, such as for text that
    /// ends too soon, are of the kind [`NotASave`](super::SaveErrorKind::NotASave).
    pub fn read<'de>(from: impl Deserializer<'de>, unknown: Unknown) -> Result<Self, SaveError> {
        catch(unknown, || Document::deserialize(from))?.into_scene(unknown)
    }
}

/// A scene needs a format that describes itself.
impl<S: Schema> Serialize for Scene<S> {
    fn serialize<T: Serializer>(&self, to: T) -> Result<T::Ok, T::Error> {
        if !to.is_human_readable() {
            return Err(ser::Error::custom(
                "a scene needs a human-readable format; a world takes any",
            ));
        }
        Document::new(self).map_err(ser::Error::custom)?.serialize(to)
    }
}

impl<'de, S: Schema> Deserialize<'de> for Scene<S> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Document::deserialize(from)?.into_scene(Unknown::Refuse).map_err(de::Error::custom)
    }
}

/// A world is written as its [`Scene`] in a human-readable format, and as its
/// [bytes](World::to_bytes) in any other.
impl<S: Schema> Serialize for World<S> {
    fn serialize<T: Serializer>(&self, to: T) -> Result<T::Ok, T::Error> {
        let catalogue = Catalogue::of::<S>();
        if to.is_human_readable() {
            self.scene(catalogue).map_err(ser::Error::custom)?.serialize(to)
        } else {
            to.serialize_bytes(&self.encode(catalogue).map_err(ser::Error::custom)?)
        }
    }
}

impl<'de, S: Schema> Deserialize<'de> for World<S> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let catalogue = Catalogue::of::<S>();
        if !from.is_human_readable() {
            return from.deserialize_byte_buf(CompactVisitor(PhantomData));
        }
        let scene = Document::<S>::deserialize(from)?
            .into_scene(Unknown::Refuse)
            .map_err(de::Error::custom)?;
        let mut values = Vec::new();
        let image = scene.to_image(catalogue, &mut values);
        image.and_then(|image| Self::from_image(&image, catalogue)).map_err(de::Error::custom)
    }
}

struct CompactVisitor<S>(PhantomData<S>);

impl<S: Schema> Visitor<'_> for CompactVisitor<S> {
    type Value = World<S>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the bytes of a save")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<World<S>, E> {
        World::from_image(&parse(bytes).map_err(E::custom)?, Catalogue::of::<S>())
            .map_err(E::custom)
    }
}

//! An `Entity` in serde: a marked newtype around `"3v1"`, or around `(3, 1)` in a binary format.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::string::String;
use core::cell::RefCell;
use core::fmt;
use core::num::NonZeroU32;

use serde::de::{Error, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Entity;

/// The name of the newtype, by which the adapters recognise a handle. RON needs the name to be an
/// identifier.
pub const MARKER: &str = "__EcsEntity";

const EXPECTED: &str = "an entity such as \"3v1\", with a generation of 1 or more";

std::thread_local! {
    /// The remapped handle for each handle that serde has buffered. serde reads `flatten` and
    /// untagged or internally tagged enums from a buffer of its own, where no adapter can reach the
    /// handles.
    static BUFFERED: RefCell<Option<BTreeMap<Entity, Entity>>> = const { RefCell::new(None) };
}

/// Gives the handle that a text stands for, or says why there is none. Its second argument is the
/// handle that the text spells, if it spells one.
pub type EntityNames = Rc<dyn Fn(&str, Option<Entity>) -> Result<Entity, String>>;

std::thread_local! {
    /// Like [`BUFFERED`], this reaches the handles that serde reads from its own buffer.
    static NAMES: RefCell<Option<EntityNames>> = const { RefCell::new(None) };
}

/// Runs `read`, in which `names` decides what each handle that is written as text stands for.
/// With `None`, each stands for itself.
pub fn naming_entities<T>(names: Option<EntityNames>, read: impl FnOnce() -> T) -> T {
    struct RestoreNames(Option<EntityNames>);

    impl Drop for RestoreNames {
        fn drop(&mut self) {
            NAMES.set(self.0.take());
        }
    }

    let _restore = RestoreNames(NAMES.replace(names));
    read()
}

/// While this scope lives, a handle that is read from serde's buffers is remapped as
/// [`note_buffered`] has recorded.
pub struct BufferScope(Option<BTreeMap<Entity, Entity>>);

impl BufferScope {
    pub fn enter() -> Self {
        Self(BUFFERED.replace(Some(BTreeMap::new())))
    }
}

impl Drop for BufferScope {
    fn drop(&mut self) {
        BUFFERED.set(self.0.take());
    }
}

/// Records the remapped handle for a string that serde is buffering, in case the string turns out
/// to be a handle.
pub fn note_buffered(text: &str, remap: &dyn Fn(Entity) -> Entity) {
    if let Some(old) = parse(text) {
        let new = remap(old);
        BUFFERED.with_borrow_mut(|buffered| buffered.as_mut()?.insert(old, new));
    }
}

fn parse(text: &str) -> Option<Entity> {
    let (index, generation) = text.split_once('v').filter(|_| !text.contains('+'))?;
    Some(Entity::new(index.parse().ok()?, generation.parse().ok()?))
}

/// The handle that a newtype named [`MARKER`] holds. The contents have no known type in a
/// serializer, so they go through postcard.
pub fn handle_in<T: Serialize + ?Sized>(contents: &T) -> postcard::Result<Entity> {
    /// The most bytes that postcard writes for an index and a generation.
    const LONGEST_HANDLE: usize = 10;
    let mut buffer = [0; LONGEST_HANDLE];
    postcard::from_bytes(postcard::to_slice(contents, &mut buffer)?).map(|BareEntity(it)| it)
}

/// A handle without the newtype around it.
pub struct BareEntity(pub Entity);

impl Serialize for BareEntity {
    #[inline]
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            to.collect_str(&self.0)
        } else {
            (self.0.index(), self.0.generation()).serialize(to)
        }
    }
}

impl<'de> Deserialize<'de> for BareEntity {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            return from.deserialize_any(BareEntityVisitor);
        }
        let (index, generation) = <(u32, u32)>::deserialize(from)?;
        match NonZeroU32::new(generation) {
            Some(generation) => Ok(Self(Entity::new(index, generation))),
            None => Err(Error::invalid_value(Unexpected::Unsigned(0), &EXPECTED)),
        }
    }
}

struct BareEntityVisitor;

impl<'de> Visitor<'de> for BareEntityVisitor {
    type Value = BareEntity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(EXPECTED)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<BareEntity, E> {
        if let Some(names) = NAMES.with_borrow(Clone::clone) {
            return names(text, parse(text)).map(BareEntity).map_err(E::custom);
        }
        parse(text).map(BareEntity).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }

    // RON takes the newtype's brackets for a tuple when it isn't told the type.
    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<BareEntity, A::Error> {
        match items.next_element::<String>()? {
            Some(text) => self.visit_str(&text),
            None => Err(Error::invalid_length(0, &self)),
        }
    }
}

impl Serialize for Entity {
    #[inline]
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_newtype_struct(MARKER, &BareEntity(*self))
    }
}

impl<'de> Deserialize<'de> for Entity {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_newtype_struct(MARKER, EntityVisitor)
    }
}

struct EntityVisitor;

impl<'de> Visitor<'de> for EntityVisitor {
    type Value = Entity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(EXPECTED)
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<Entity, D::Error> {
        let maybe_buffered = from.is_human_readable();
        let BareEntity(entity) = BareEntity::deserialize(from)?;
        if !maybe_buffered {
            return Ok(entity);
        }
        Ok(BUFFERED
            .with_borrow(|buffered| buffered.as_ref()?.get(&entity).copied())
            .unwrap_or(entity))
    }

    // A guard passes a handle that it has read and remapped as a `u64`.
    #[inline]
    fn visit_u64<E: Error>(self, bits: u64) -> Result<Entity, E> {
        Entity::from_bits(bits).ok_or_else(|| E::invalid_value(Unexpected::Unsigned(bits), &self))
    }
}

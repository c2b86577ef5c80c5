//! What saving needs to do with a member's values, for the code that doesn't know their type.
//!
//! A function here panics if it is given the values, the journal or the cell of another member.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Range;

use super::Queued;
use super::column::{Decoder, Encoder, Inspect, Saveable};
use super::events::{LoadedEvents, SetTimer, decode_timer};
use crate::collections::Readers;
use crate::encoding::{Guard, digest_of, fast_hash_of, fast_mix};
use crate::entity::Entity;
use crate::events::Event;
use crate::meta::Saving;
use crate::progress::Removal;
use crate::raw::{
    CellMut, CellRef, ColumnSlice, Component, ErasedComponent, Events, IdleStorage, LoadedStorage,
    Resource, StorageBuilder, Tuning,
};

pub type CodecResult<T = ()> = Result<T, String>;

/// The type and the versions of a member, whatever kind of member it is.
pub trait Saved {
    type Value: Saveable;
    const SAVING: Saving<Self::Value>;
}

macro_rules! members {
    ($($name:ident<$bound:ident>;)*) => {$(
        struct $name<T>(PhantomData<T>);

        impl<T: $bound + Saveable> Saved for $name<T> {
            type Value = T;
            const SAVING: Saving<T> = T::SAVING;
        }
    )*};
}

members! {
    AsComponent<Component>;
    AsResource<Resource>;
    AsEvent<Event>;
}

/// The part of a codec that every member with values has.
pub struct ValueCodec {
    pub version: u32,
    /// The first version that can be read.
    pub oldest: u32,
    /// Reads a value and writes it again at the current version. Returns the value's digest.
    pub recode: fn(&mut Decoder<'_>, &mut Encoder<'_>) -> CodecResult<u64>,
    pub show: fn(&mut Decoder<'_>, Inspect<'_>) -> CodecResult,
    parse: fn(
        u32,
        &mut dyn erased_serde::Deserializer<'_>,
        &Guard<'_>,
        Inspect<'_>,
        &mut Encoder<'_>,
    ) -> CodecResult<u64>,
}

impl ValueCodec {
    pub const fn of<M: Saved>() -> Self {
        Self {
            version: M::SAVING.version,
            oldest: M::SAVING.version - M::SAVING.older.len() as u32,
            recode: |from, to| {
                let value = from.next(&M::SAVING)?;
                to.push(&value).and_then(|()| digest(&value))
            },
            show: |from, show| from.next(&M::SAVING).map(|value| show(&value)),
            parse: |version, from, guard, inspect, to| {
                let parsed = M::SAVING.parser(version)(from, guard, inspect);
                let (value, digest) = parsed.map_err(|error| error.to_string())?;
                to.push(&value).map(|()| digest)
            },
        }
    }

    /// Reads a value of some version from any format, and writes it at the current version.
    /// `inspect` gets the value before any migration, and the result is that value's digest.
    pub fn parse(
        &self,
        version: u32,
        from: &mut dyn erased_serde::Deserializer<'_>,
        guard: &Guard<'_>,
        inspect: Inspect<'_>,
        to: &mut Encoder<'_>,
    ) -> CodecResult<u64> {
        let digest = (self.parse)(version, from, guard, inspect, to)?;
        // A type that postcard can hold may take input of quite another form than it writes.
        let ignored = guard.with_notes(|notes| notes.ignored_field.take());
        ignored.filter(|_| to.tagged_bytes() > 0).map_or(Ok(digest), Err)
    }
}

fn digest<T: Saveable>(value: &T) -> CodecResult<u64> {
    digest_of(value).map_err(|flaw| flaw.to_string())
}

pub struct ComponentCodec {
    pub(super) values: ValueCodec,
    pub(super) encode: fn(ColumnSlice<'_>, &mut Encoder<'_>) -> CodecResult,
    /// Gives the digest of each value in turn.
    pub(super) digest: fn(ColumnSlice<'_>, &mut dyn FnMut(u64)) -> CodecResult,
    /// Hashes the values, each with the index of its holder.
    pub(super) fast_sum: fn(ColumnSlice<'_>, &[u32], Tuning) -> CodecResult<u64>,
    pub(super) decode:
        fn(&mut Decoder<'_>, &mut StorageBuilder<'_>, usize, usize, Range<usize>) -> CodecResult,
    pub(super) decode_one: fn(&mut Decoder<'_>) -> CodecResult<ErasedComponent>,
    pub(super) index_value: Option<IndexValue>,
    pub(super) removals: Option<RemovalCodec>,
}

/// [`LoadedStorage::index_value_of`], for an indexed component.
type IndexValue = fn(&mut LoadedStorage, usize, u32) -> Option<Entity>;

/// Saves and loads the removed values of a tracked component that some reader has yet to see.
pub struct RemovalCodec {
    pub encode: fn(IdleStorage<'_>, usize, &mut Encoder<'_>) -> CodecResult<Vec<Queued>>,
    pub decode: fn(&mut Decoder<'_>, &mut StorageBuilder<'_>, usize, &[Queued]) -> CodecResult,
}

impl ComponentCodec {
    pub(crate) const fn of<C: Component + Saveable>() -> Self {
        let removals = RemovalCodec { encode: encode_removals::<C>, decode: decode_removals::<C> };
        Self {
            values: ValueCodec::of::<AsComponent<C>>(),
            encode: |values, to| to.push_all::<C>(values),
            digest: |values, add| values.try_for_each(|value: &C| digest(value).map(&mut *add)),
            fast_sum: fast_sum::<C>,
            decode: decode_rows::<C>,
            decode_one: |from| from.next(&C::SAVING).map(ErasedComponent::new),
            index_value: if C::ROLE.is_indexed() {
                Some(LoadedStorage::index_value_of::<C>)
            } else {
                None
            },
            removals: if C::TRACKED { Some(removals) } else { None },
        }
    }
}

fn fast_sum<C: Component + Saveable>(
    values: ColumnSlice<'_>,
    holders: &[u32],
    tuning: Tuning,
) -> CodecResult<u64> {
    let outcome = tuning.run(
        #[inline(always)]
        || {
            let mut sum = 0_u64;
            values
                .try_zip(
                    holders,
                    #[inline(always)]
                    |value: &C, holder| {
                        fast_hash_of(value)
                            .map(|hash| sum = sum.wrapping_add(fast_mix(holder, hash)))
                    },
                )
                .map(|()| sum)
        },
    );
    outcome.map_err(|flaw| flaw.to_string())
}

fn decode_rows<C: Component + Saveable>(
    from: &mut Decoder<'_>,
    builder: &mut StorageBuilder<'_>,
    component: usize,
    table: usize,
    rows: Range<usize>,
) -> CodecResult {
    // Unlike an argument, a local can stay in registers.
    let mut local = from.clone();
    builder.write_rows(
        component,
        table,
        rows,
        #[inline(always)]
        || local.next(&C::SAVING),
    )?;
    *from = local;
    Ok(())
}

fn encode_removals<C: Component + Saveable>(
    storage: IdleStorage<'_>,
    component: usize,
    to: &mut Encoder<'_>,
) -> CodecResult<Vec<Queued>> {
    let encode = |Removal { entity, added, value }: &Removal<C>| {
        to.push(value).map(|()| Queued::Removal { entity: *entity, added: *added })
    };
    storage.store_of::<C>(component).removals().wanted().map(encode).collect()
}

fn decode_removals<C: Component + Saveable>(
    from: &mut Decoder<'_>,
    builder: &mut StorageBuilder<'_>,
    component: usize,
    queue: &[Queued],
) -> CodecResult {
    for &queued in queue {
        let value = from.next(&C::SAVING)?;
        if let Queued::Removal { entity, added } = queued {
            builder.removals_of(component).push(Removal { entity, added, value });
        }
    }
    Ok(())
}

pub struct ResourceCodec {
    pub(super) values: ValueCodec,
    /// Visits the resource, or else each event that is still to be read or sent, with the queue
    /// or the timer that holds the event.
    pub(super) visit: fn(CellRef<'_>, Visitor<'_>) -> CodecResult,
    /// Reads the resource, or else the queued events. The number counts the timers ever set.
    pub(super) decode: DecodeResource,
    pub(super) events: Option<EventCodec>,
}

type Visitor<'a> = &'a mut dyn FnMut(&dyn AnyData, Option<Queued>) -> CodecResult;
type DecodeResource = fn(&mut Decoder<'_>, &[Queued], u64) -> CodecResult<Box<dyn Install>>;

/// A resource or an event, with its type erased.
pub trait AnyData {
    fn encode(&self, to: &mut Encoder<'_>) -> CodecResult;
    fn digest(&self) -> CodecResult<u64>;
}

impl<T: Saveable> AnyData for T {
    fn encode(&self, to: &mut Encoder<'_>) -> CodecResult {
        to.push(self)
    }

    fn digest(&self) -> CodecResult<u64> {
        digest(self)
    }
}

/// The new contents of a resource's cell.
pub trait Install {
    /// Swaps them with the old ones. It runs no user code.
    fn swap(&mut self, cell: CellMut<'_>);
}

impl<R: Resource> Install for Option<R> {
    fn swap(&mut self, cell: CellMut<'_>) {
        *self = self.take().and_then(|value| cell.replace_value(value));
    }
}

impl<E: Event> Install for LoadedEvents<E> {
    fn swap(&mut self, cell: CellMut<'_>) {
        self.swap_with(cell.value_or_default::<Events<E>>());
    }
}

pub struct EventCodec {
    pub readers: fn(CellRef<'_>) -> &dyn Readers,
    pub readers_mut: fn(CellMut<'_>) -> &mut dyn Readers,
    pub timers_set: fn(CellRef<'_>) -> u64,
    pub decode_timer: fn(&mut Decoder<'_>, Queued) -> CodecResult<SetTimer>,
    pub capacity: usize,
    /// The name that an error calls the event by.
    pub name: &'static str,
}

/// A resource that can be saved, or the hidden resource of an event that can be saved.
#[doc(hidden)]
pub trait SavedResource {
    const CODEC: ResourceCodec;
}

impl<R: Resource + Saveable> SavedResource for R {
    const CODEC: ResourceCodec = ResourceCodec {
        values: ValueCodec::of::<AsResource<R>>(),
        visit: |cell, visit| visit(cell.value::<R>(), None),
        decode: |from, _, _| Ok(Box::new(Some(from.next(&R::SAVING)?))),
        events: None,
    };
}

impl<E: Event + Saveable> SavedResource for Events<E> {
    const CODEC: ResourceCodec = ResourceCodec {
        values: ValueCodec::of::<AsEvent<E>>(),
        visit: |cell, visit| {
            cell.value::<Self>().queued().try_for_each(|(event, queued)| visit(event, Some(queued)))
        },
        decode: |from, queue, timers_set| {
            let mut loaded = LoadedEvents::new(timers_set);
            for &queued in queue {
                loaded.push(from.next(&E::SAVING)?, queued)?;
            }
            Ok(Box::new(loaded))
        },
        events: Some(EventCodec {
            readers: |cell| cell.value::<Self>().channel(),
            readers_mut: |cell| cell.value_or_default::<Self>().channel_mut(),
            timers_set: |cell| cell.value::<Self>().timers_set(),
            decode_timer: decode_timer::<E>,
            capacity: E::CAPACITY,
            name: E::NAME.written,
        }),
    };
}

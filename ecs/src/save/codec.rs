//! What saving needs to do with a member's values, for the code that doesn't know their type.
//!
//! Every `unsafe fn` here takes a column, a journal or a resource's cell of the member that its
//! codec was made for, while no system runs. It writes one only if the caller has that to itself.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Range;

use super::Queued;
use super::column::{Data, Decoder, Encoder};
use super::draft::Loose;
use super::install::Install;
use crate::encoding::{Guard, Readable, digest_of, keeping_some};
use crate::entity::Place;
use crate::events::{Event, Events, Restocking};
use crate::schema::Resource;
use crate::storage::{
    Component, Journal, Layout, Presence, Readers, Removal, Saving, Storage, Whole,
};

pub type Outcome<T = ()> = Result<T, String>;

/// A member, as the source of a type and of its options.
trait Saved {
    type Value: Data;
    type Layout: Layout<Self::Value>;
    const SAVING: Saving<Self::Value>;
}

macro_rules! members {
    ($($name:ident<$bound:ident>: $layout:ty;)*) => {$(
        struct $name<T>(PhantomData<T>);

        impl<T: $bound + Data> Saved for $name<T> {
            type Value = T;
            type Layout = $layout;
            const SAVING: Saving<T> = T::SAVING;
        }
    )*};
}

members! {
    AsComponent<Component>: T::Layout;
    AsResource<Resource>: Whole;
    AsEvent<Event>: Whole;
}

/// Gets a value in three forms: for a binary format, for RON, and for any other.
type Show<'a> = &'a mut dyn FnMut([&dyn erased_serde::Serialize; 3]);

/// What all members have. A resource or an event is a column of one row.
pub struct ValueCodec {
    pub version: u32,
    /// The first version that can be read.
    pub oldest: u32,
    pub encode: unsafe fn(*mut u8, Range<usize>, &mut Encoder<'_>) -> Outcome,
    pub digest: unsafe fn(*mut u8, usize) -> Outcome<u64>,
    /// Reads a value and writes it again, at the current version. It returns its digest.
    pub recode: fn(&mut Decoder<'_>, &mut Encoder<'_>) -> Outcome<u64>,
    pub show: fn(&mut Decoder<'_>, Show<'_>) -> Outcome,
    /// Reads a value of some version from any format, writes it, and returns the digest of what was read.
    pub parse: fn(
        u32,
        &mut dyn erased_serde::Deserializer<'_>,
        &Guard<'_>,
        &mut Encoder<'_>,
    ) -> Outcome<u64>,
}

impl ValueCodec {
    const fn of<M: Saved>() -> Self {
        Self {
            version: M::SAVING.version,
            oldest: M::SAVING.version - M::SAVING.older.len() as u32,
            encode: encode::<M>,
            // SAFETY: the caller's promise.
            digest: |column, row| unsafe { M::Layout::peek(M::Layout::row(column, row), digest) },
            recode: |from, to| {
                let value = from.next(&M::SAVING)?;
                to.push(&value).and_then(|()| digest(&value))
            },
            show: |from, show| {
                from.next(&M::SAVING)
                    .map(|value| show([&value, &keeping_some(&value), &Readable(&value)]))
            },
            parse: |version, from, guard, to| {
                let parsed = M::SAVING.parser(version)(from, guard);
                let (value, digest) = parsed.map_err(|error| error.to_string())?;
                to.push(&value).map(|()| digest)
            },
        }
    }
}

fn digest<T: Data>(value: &T) -> Outcome<u64> {
    digest_of(value).map_err(|flaw| flaw.to_string())
}

unsafe fn encode<M: Saved>(
    column: *mut u8,
    mut rows: Range<usize>,
    to: &mut Encoder<'_>,
) -> Outcome {
    // SAFETY: the caller's promise, and the rows hold values.
    rows.try_for_each(|row| unsafe {
        M::Layout::peek(
            M::Layout::row(column, row),
            #[inline(always)]
            |value| to.push(value),
        )
    })
}

#[doc(hidden)]
pub struct ComponentCodec {
    pub(super) values: ValueCodec,
    /// Fills spare rows: all of them, or none.
    pub(super) decode: unsafe fn(&mut Decoder<'_>, *mut u8, Range<usize>) -> Outcome,
    pub(super) decode_one: fn(&mut Decoder<'_>) -> Outcome<Box<dyn Loose>>,
    pub(super) enrol: Option<Enrol>,
    pub(super) removals: Option<RemovalCodec>,
}

/// Enters an entity in the index of the component with this number, and returns the first other
/// entity that has its value.
type Enrol = unsafe fn(&mut Storage, usize, Place) -> Option<u32>;

/// For the removals of a tracked component that some reader has yet to see.
pub struct RemovalCodec {
    pub encode: unsafe fn(&Journal, &mut Encoder<'_>) -> Outcome<Vec<Queued>>,
    pub decode: unsafe fn(&mut Decoder<'_>, &mut Journal, &[Queued]) -> Outcome,
}

impl ComponentCodec {
    pub(crate) const fn of<C: Component + Data>() -> Self {
        let removals = RemovalCodec { encode: encode_removals::<C>, decode: decode_removals::<C> };
        Self {
            values: ValueCodec::of::<AsComponent<C>>(),
            decode: decode::<C>,
            decode_one: |from| Ok(Box::new(Some(from.next(&C::SAVING)?))),
            enrol: if C::ROLE.is_indexed() { Some(enrol::<C>) } else { None },
            removals: if C::TRACKED { Some(removals) } else { None },
        }
    }
}

unsafe fn decode<C: Component + Data>(
    from: &mut Decoder<'_>,
    column: *mut u8,
    rows: Range<usize>,
) -> Outcome {
    struct Written<C: Component>(*mut u8, Range<usize>, PhantomData<C>);

    impl<C: Component> Drop for Written<C> {
        fn drop(&mut self) {
            // SAFETY: these rows were written, and nothing else knows of them.
            self.1
                .clone()
                .for_each(|row| drop(unsafe { C::Layout::read(C::Layout::row(self.0, row)) }));
        }
    }

    let mut written = Written::<C>(column, rows.start..rows.start, PhantomData);
    for row in rows {
        let value = from.next(&C::SAVING)?;
        // SAFETY: the caller's promise.
        unsafe { C::Layout::write(C::Layout::row(column, row), value) };
        written.1.end = row + 1;
    }
    core::mem::forget(written);
    Ok(())
}

unsafe fn enrol<C: Component>(storage: &mut Storage, component: usize, at: Place) -> Option<u32> {
    let store = &storage.stores[component];
    let (table, row) = store.find(C::Presence::SPARSE, at)?;
    // SAFETY: the caller's promise. Preparing an entry only reads the columns.
    let (_, holder) = unsafe {
        let address = store.address::<C>(table, row);
        C::Layout::peek(address, |value| storage.prepare_entry(component, value))
    };
    storage.stores[component].index.as_mut()?.redeem(at.index);
    holder.filter(|&holder| holder != at.index)
}

unsafe fn encode_removals<C: Data>(
    journal: &Journal,
    to: &mut Encoder<'_>,
) -> Outcome<Vec<Queued>> {
    // SAFETY: the caller's promise.
    let unread = unsafe { journal.removals_of::<C>() }.wanted();
    let encode = |Removal { entity, added, value }: &Removal<C>| {
        to.push(value).map(|()| Queued::Removal { entity: *entity, added: *added })
    };
    unread.map(encode).collect()
}

unsafe fn decode_removals<C: Component + Data>(
    from: &mut Decoder<'_>,
    journal: &mut Journal,
    queue: &[Queued],
) -> Outcome {
    for &queued in queue {
        let value = from.next(&C::SAVING)?;
        if let Queued::Removal { entity, added } = queued {
            // SAFETY: the caller's promise.
            unsafe { journal.removals_of_mut() }.push(Removal { entity, added, value });
        }
    }
    Ok(())
}

#[doc(hidden)]
pub struct ResourceCodec {
    pub(super) values: ValueCodec,
    /// Visits the resource, or each event that is still to be read or sent, and what that is.
    pub(super) visit: Visit,
    /// Reads the resource, or these events and this count of timers ever set.
    pub(super) decode: DecodeResource,
    pub(super) events: Option<EventCodec>,
}

type Visit = unsafe fn(*mut u8, &mut dyn FnMut(*mut u8, Option<Queued>));
type DecodeResource = fn(&mut Decoder<'_>, &[Queued], u64) -> Outcome<Box<dyn Install>>;

pub struct EventCodec {
    pub readers: unsafe fn(*mut u8) -> *const dyn Readers,
    pub readers_mut: unsafe fn(*mut u8) -> *mut dyn Readers,
    pub timers_set: unsafe fn(*mut u8) -> u64,
}

/// A resource that can be saved, or the library's own for such an event.
#[doc(hidden)]
pub trait SavedResource {
    const CODEC: ResourceCodec;
}

impl<R: Resource + Data> SavedResource for R {
    const CODEC: ResourceCodec = ResourceCodec {
        values: ValueCodec::of::<AsResource<R>>(),
        // SAFETY: the caller's promise.
        visit: |cell, visit| visit(address(unsafe { in_cell::<R>(cell) }), None),
        decode: |from, _, _| Ok(Box::new(Some(from.next(&R::SAVING)?))),
        events: None,
    };
}

impl<E: Event + Data> SavedResource for Events<E> {
    const CODEC: ResourceCodec = ResourceCodec {
        values: ValueCodec::of::<AsEvent<E>>(),
        visit: |cell, visit| {
            // SAFETY: the caller's promise.
            let queued = unsafe { in_cell::<Self>(cell) }.queued();
            queued.for_each(|(event, queued)| visit(address(event), Some(queued)));
        },
        decode: |from, queue, timers_set| {
            let mut restocking = Restocking::new(timers_set);
            for &queued in queue {
                let event = from.next(&E::SAVING)?;
                if let Queued::Timer { repeats: true, .. } = queued {
                    copy(&event)
                        .map_err(|why| alloc::format!("its timer can't repeat it: {why}"))?;
                }
                restocking.push(event, queued, |event| copy(event).expect("it has been tried"));
            }
            Ok(Box::new(restocking))
        },
        events: Some(EventCodec {
            // SAFETY: the caller's promise.
            readers: |cell| &raw const unsafe { in_cell::<Self>(cell) }.channel,
            readers_mut: |cell| {
                // SAFETY: the caller's promise.
                let events = unsafe { &mut *cell.cast::<Option<Self>>() };
                &raw mut events.get_or_insert_default().channel
            },
            // SAFETY: the caller's promise.
            timers_set: |cell| unsafe { in_cell::<Self>(cell) }.timers_set(),
        }),
    };
}

unsafe fn in_cell<'a, R>(cell: *mut u8) -> &'a R {
    // SAFETY: the caller's promise.
    unsafe { &*cell.cast::<Option<R>>() }.as_ref().expect("a saved resource has a value")
}

fn address<T>(value: &T) -> *mut u8 {
    core::ptr::from_ref(value).cast_mut().cast()
}

/// Stands in for the `Clone` of a repeating timer's event, which generic code can't name.
fn copy<E: Data>(event: &E) -> postcard::Result<E> {
    postcard::from_bytes(&postcard::to_stdvec(event)?)
}

//! How a [`TimerId`] is stored, and how it is replaced when its value goes to another world.

use alloc::collections::BTreeMap;
use core::any::type_name;
use core::cell::RefCell;
use core::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::events::TimerId;

impl<E> Serialize for TimerId<E> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(to)
    }
}

impl<'de, E> Deserialize<'de> for TimerId<E> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let id = u64::deserialize(from)?;
        let replaced = |new: &NewTimerIds| {
            new.get(type_name::<E>()).and_then(|new| new.get(&id).copied()).unwrap_or(disowned(id))
        };
        Ok(Self(NEW_IDS.with_borrow(|new| new.as_ref().map_or(id, replaced)), PhantomData))
    }
}

/// By the name of an event's type, the new id of each of its timers that has one.
pub type NewTimerIds = BTreeMap<&'static str, BTreeMap<u64, u64>>;

std::thread_local! {
    /// A `TimerId` is stored as a bare number, which no adapter can tell from any other.
    static NEW_IDS: RefCell<Option<NewTimerIds>> = const { RefCell::new(None) };
}

/// Reads values from another world. Each [`TimerId`] in them gets its new id, or else names no timer.
pub fn replacing_timer_ids<T>(new: NewTimerIds, read: impl FnOnce() -> T) -> T {
    with_timer_ids(Some(new), read)
}

/// Reads values whose [`TimerId`]s stay as they are, even while others are being replaced.
pub fn keeping_timer_ids<T>(read: impl FnOnce() -> T) -> T {
    with_timer_ids(None, read)
}

fn with_timer_ids<T>(new: Option<NewTimerIds>, read: impl FnOnce() -> T) -> T {
    struct Restore(Option<NewTimerIds>);

    impl Drop for Restore {
        fn drop(&mut self) {
            NEW_IDS.set(self.0.take());
        }
    }

    let _restore = Restore(NEW_IDS.replace(new));
    read()
}

/// Reads values that come without their timers. Each [`TimerId`] in them will name no timer.
pub fn disowning_timer_ids<T>(read: impl FnOnce() -> T) -> T {
    replacing_timer_ids(NewTimerIds::new(), read)
}

/// An id that no world gives out. Ids that differed still differ, also from those that an earlier
/// merge has disowned.
fn disowned(id: u64) -> u64 {
    /// A save can count no more timers than this.
    const NEVER_ISSUED: u64 = 1 << 62;
    const STEP: u64 = 1 << 40;
    NEVER_ISSUED + id.wrapping_add(STEP) % NEVER_ISSUED
}

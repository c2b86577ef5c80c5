//! The fuse that makes one call of user code panic, and the ledger that counts every value.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::panic::resume_unwind;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A kind of user code that the library calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    System,
    Condition,
    Closure,
    Clock,
    Drop,
    Clone,
    Default,
    Iterator,
    Serialize,
    Deserialize,
    Migration,
    Hash,
    Eq,
}

#[derive(Default)]
struct State {
    /// How many calls pass before one panics.
    countdown: Option<usize>,
    issued: u64,
    live: BTreeSet<u64>,
    /// Noted rather than asserted, as a second panic would abort.
    misuses: Vec<String>,
}

/// Shared by the threads of one test, and by no others.
#[derive(Clone, Default)]
pub struct Fuse(Arc<Mutex<State>>);

thread_local! {
    static CURRENT: RefCell<Fuse> = RefCell::default();
}

impl Fuse {
    pub fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    pub fn make_current(&self) {
        CURRENT.set(self.clone());
    }
}

fn with_state<T>(change: impl FnOnce(&mut State) -> T) -> T {
    CURRENT.with_borrow(|fuse| change(&mut fuse.0.lock().unwrap()))
}

pub fn arm(calls_that_pass: usize) {
    with_state(|state| state.countdown = Some(calls_that_pass));
}

/// Says whether it has blown.
pub fn disarm() -> bool {
    with_state(|state| state.countdown.take().is_none())
}

/// Panics, with the site as its payload and no message, if this is the chosen call.
pub fn trip(site: Site) {
    let blows = with_state(|state| {
        let before = state.countdown;
        state.countdown = before.and_then(|calls| calls.checked_sub(1));
        before == Some(0)
    });
    if blows {
        resume_unwind(Box::new(site));
    }
}

/// Every token must have been dropped, once, and none used after that.
#[track_caller]
pub fn assert_settled() {
    let State { live, misuses, .. } = with_state(std::mem::take);
    assert_eq!(misuses, [""; 0]);
    assert_eq!(live.len(), 0, "tokens were leaked");
}

/// A number that is in the ledger for as long as it lives, and trips the fuse in each of its impls.
#[derive(Debug)]
pub struct Token {
    serial: u64,
    number: u32,
}

impl Token {
    pub fn new(number: u32) -> Self {
        with_state(|state| {
            state.issued += 1;
            state.live.insert(state.issued);
            Self { serial: state.issued, number }
        })
    }

    pub fn number(&self) -> u32 {
        with_state(|state| {
            if !state.live.contains(&self.serial) {
                state.misuses.push(format!("{self:?} was used after its drop"));
            }
        });
        self.number
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        with_state(|state| {
            if !state.live.remove(&self.serial) {
                state.misuses.push(format!("{self:?} was dropped twice"));
            }
        });
        trip(Site::Drop);
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        trip(Site::Clone);
        Self::new(self.number())
    }
}

impl Default for Token {
    fn default() -> Self {
        trip(Site::Default);
        Self::new(0)
    }
}

impl Hash for Token {
    fn hash<H: Hasher>(&self, state: &mut H) {
        trip(Site::Hash);
        self.number().hash(state);
    }
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        trip(Site::Eq);
        self.number() == other.number()
    }
}

impl Eq for Token {}

impl Serialize for Token {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        trip(Site::Serialize);
        to.serialize_u32(self.number())
    }
}

impl<'de> Deserialize<'de> for Token {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        trip(Site::Deserialize);
        u32::deserialize(from).map(Self::new)
    }
}

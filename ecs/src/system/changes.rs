//! The parameter that tells of each addition, update and removal of a tracked component.

#![allow(unsafe_code)]

use alloc::collections::VecDeque;
use core::fmt;

use super::events::Reading;
use super::param::{FetchContext, ParamIn, SystemParam};
use super::turn::{Phase, Turn};
use crate::collections::{Channel, Paged, is_oversized};
use crate::entity::Entity;
use crate::meta::{Access, DISABLED, ENABLED, Mode};
use crate::raw::{Core, Has, Journal, Presence, Ref, Removal, Schema, Stamps, Store, Tracked};
#[cfg(feature = "serde")]
use crate::save::{MemberRef, ReaderMark};

/// What became of an entity's component `C`. These three are the whole life of a value, so
/// there will never be a fourth, and a `match` needs no wildcard.
#[derive(Debug)]
pub enum Change<'a, C: Tracked> {
    /// The entity has gained it.
    Added {
        /// The entity.
        entity: Entity,
        /// Its value now, or its last one if it has gone again.
        value: Ref<'a, C>,
    },
    /// It has been written, replaced or enabled, once or more.
    Updated {
        /// The entity.
        entity: Entity,
        /// The value that this reader last saw, if `C` has `#[component(track, previous)]`.
        previous: Option<C>,
        /// Its value now.
        current: Ref<'a, C>,
    },
    /// It has been removed, or its entity despawned.
    Removed {
        /// The entity, which may be dead.
        entity: Entity,
        /// Its last value.
        value: Ref<'a, C>,
    },
}

/// A parameter that reads the changes to the tracked component `C`, enabled or not.
///
/// For each entity it gives one [`Change::Added`], then any [`Change::Updated`], then one
/// [`Change::Removed`]. Its first run gives an addition for each entity that has `C` already.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component)]
/// #[component(track)]
/// struct Health(i32);
/// # #[derive(Resource, Default)] struct Living(u32);
/// # #[derive(Schema)] #[schema(components(Health), resources(Living))] struct Game;
///
/// #[system]
/// fn census(mut changes: Changes<Health>, mut living: ResMut<Living>) {
///     for change in changes.read() {
///         match change {
///             Change::Added { .. } => living.0 += 1,
///             Change::Updated { .. } => {}
///             Change::Removed { .. } => living.0 -= 1,
///         }
///     }
/// }
/// # let mut world = World::<Game>::new();
/// # world.spawn(Health(9));
/// # world.run::<census>()?;
/// # assert_eq!(world.resource::<Living>().0, 1);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Changes<'a, C> {
    state: &'a mut Unseen<C>,
    core: &'a Core,
    store: &'a Store,
    journal: &'a Journal,
    removals: &'a Channel<Removal<C>>,
}

/// The changes that one reader has yet to be given.
pub struct Unseen<C> {
    reading: Reading,
    queue: VecDeque<Due>,
    /// How many of `queue` are removals.
    removals: usize,
    /// The stamp up to which writes have been queued, even by a run that then panicked.
    queued_until: u64,
    marks: Paged<Marks>,
    previous: Paged<Option<C>>,
    /// The most holders and queued changes that it has had at once, since it last shrank.
    peak: usize,
}

#[derive(Clone, Copy)]
enum Due {
    /// The next one in the channel.
    Removal,
    /// A write to the value that was added with this stamp.
    Write { index: u32, added: u64 },
}

/// The stamps of the additions that are in the queue, and that the reader has been told of.
#[derive(Clone, Copy, Default)]
struct Marks {
    queued: u64,
    told: u64,
}

impl<'a, C: Tracked> Changes<'a, C> {
    /// The changes that this reader has yet to see, oldest first, as far as its system's
    /// budget goes. Those that aren't asked for stay unread.
    pub fn read(&mut self) -> impl Iterator<Item = Change<'a, C>> {
        core::iter::from_fn(|| {
            while let Some(&due) = self.state.queue.front() {
                if !self.is_void(due) {
                    let may_go_on = self.state.reading.allowance.spend(&self.core.state.timeline);
                    return may_go_on.then(|| self.tell(due));
                }
                self.pop();
            }
            None
        })
    }

    /// Whether a removal was missed, or a value has gone since it was written.
    fn is_void(&self, due: Due) -> bool {
        match due {
            Due::Removal => {
                self.state.removals
                    > self.removals.unread(self.state.reading.position(self.removals))
            }
            Due::Write { index, added } => self.journal.stamps(index).added != added,
        }
    }

    fn pop(&mut self) {
        if let Some(Due::Removal) = self.state.queue.pop_front() {
            self.state.removals -= 1;
        }
    }

    fn tell(&mut self, due: Due) -> Change<'a, C> {
        let Due::Write { index, added } = due else { return self.tell_removal() };
        let slots = &self.core.storage.slots;
        let found = self.store.find(C::Presence::SPARSE, slots.place(index));
        let (table, row) = found.expect("a stamp is cleared with its value");
        // SAFETY: this is the store of `C`, which the parameter declares that it reads.
        let (entity, value) =
            (slots.handle(index), unsafe { Ref::new(self.store.address::<C>(table, row)) });
        let is_known = self.state.marks.get(index).told == added;
        // A `Clone` or a `Drop` may panic, so the change counts as read only after them.
        let previous = C::CLONE
            .filter(|_| C::KEEPS_PREVIOUS)
            .and_then(|clone| self.state.previous.get_mut(index).replace(clone(&value)))
            .filter(|_| is_known);
        *self.state.marks.get_mut(index) = Marks { queued: 0, told: added };
        self.pop();
        if is_known {
            Change::Updated { entity, previous, current: value }
        } else {
            Change::Added { entity, value }
        }
    }

    fn tell_removal(&mut self) -> Change<'a, C> {
        let position = self.state.reading.position(self.removals);
        let removal = self.removals.peek(position).expect("it isn't void");
        let (entity, value) = (removal.entity, Ref::of(&removal.value));
        let marks = self.state.marks.get_mut(entity.index());
        // A queued write to a value that has gone is void, and would keep its page in use.
        if marks.queued != self.journal.stamps(entity.index()).added {
            marks.queued = 0;
        }
        if marks.told != removal.added {
            marks.told = removal.added;
            return Change::Added { entity, value };
        }
        if C::KEEPS_PREVIOUS {
            *self.state.previous.get_mut(entity.index()) = None;
        }
        marks.told = 0;
        self.removals.next(position);
        self.pop();
        Change::Removed { entity, value }
    }
}

impl<C> Unseen<C> {
    /// Queues what is new. Removals go first, since a slot may have been used again.
    fn catch_up(&mut self, journal: &Journal, unread_removals: usize) {
        let new = unread_removals.saturating_sub(self.removals);
        self.queue.extend(core::iter::repeat_n(Due::Removal, new));
        self.removals += new;
        for &index in &journal.changed {
            let Stamps { added, changed } = journal.stamps(index);
            if changed > self.queued_until
                && core::mem::replace(&mut self.marks.get_mut(index).queued, added) != added
            {
                self.queue.push_back(Due::Write { index, added });
            }
        }
        self.queued_until = journal.now();
        // A reader that lags would otherwise keep a write for every value that ever was.
        if self.queue.len() > self.removals + self.removals / 8 + 2 * journal.holders() + 64 {
            self.queue.retain(|&due| match due {
                Due::Removal => true,
                Due::Write { index, added } => journal.stamps(index).added == added,
            });
        }
        self.fit(journal.holders() + self.queue.len());
    }

    /// Gives back the room of a crowd that has gone. The world's `shrink_to_fit` can't reach it.
    fn fit(&mut self, need: usize) {
        self.peak = self.peak.max(need);
        if is_oversized(self.peak, need) {
            self.peak = need;
            self.queue.shrink_to_fit();
            self.marks.shrink(|marks| (marks.queued, marks.told) == (0, 0));
            self.previous.shrink(Option::is_none);
        }
    }
}

#[cfg(feature = "serde")]
impl<C: Tracked> Unseen<C> {
    fn mark(&self, component: usize) -> ReaderMark {
        let write = |due: &Due| match *due {
            Due::Removal => None,
            Due::Write { index, added } => Some((index, added)),
        };
        let told = self.marks.iter().map(|(index, marks)| (index, marks.told));
        ReaderMark {
            of: MemberRef::new(false, component),
            read: 0,
            subscription: self.reading.subscription.clone(),
            queued_until: self.queued_until,
            queue: self.queue.iter().map(write).collect(),
            told: told.filter(|&(_, added)| added != 0).collect(),
        }
    }

    /// Takes on a mark from a save, less whatever doesn't fit the world. Previous values aren't
    /// saved, so they are known only where nothing has been written since.
    ///
    /// # Safety
    ///
    /// `component` is the index of `C`, and no system is running.
    unsafe fn resume(&mut self, mark: ReaderMark, storage: &crate::raw::Storage, component: usize) {
        let store = &storage.stores[component];
        // SAFETY: the caller's promise.
        let (tracker, journal) = (store.tracker(), unsafe { &*store.tracker().journal.get() });
        let is_current = |index, added| added != 0 && journal.stamps(index).added == added;
        self.queued_until = mark.queued_until.min(journal.now());
        for due in mark.queue {
            match due {
                None => self.removals += 1,
                Some((index, added)) if is_current(index, added) => {
                    self.marks.get_mut(index).queued = added
                }
                Some(_) => continue,
            }
            self.queue
                .push_back(due.map_or(Due::Removal, |(index, added)| Due::Write { index, added }));
        }
        for (index, added) in
            mark.told.into_iter().filter(|told| (told.0 as usize) < storage.slots.slots.len())
        {
            let marks = self.marks.get_mut(index);
            marks.told = added;
            let is_as_told = is_current(index, added)
                && marks.queued == 0
                && journal.stamps(index).changed <= self.queued_until
                && !tracker.dirty.contains(index);
            if let Some(clone) = C::CLONE.filter(|_| C::KEEPS_PREVIOUS && is_as_told)
                && let Some((table, row)) =
                    store.find(C::Presence::SPARSE, storage.slots.place(index))
            {
                // SAFETY: the caller's promise, and the row was found in this store.
                let value = unsafe { Ref::<C>::new(store.address::<C>(table, row)) };
                *self.previous.get_mut(index) = Some(clone(&value));
            }
        }
    }
}

impl<C> Default for Unseen<C> {
    fn default() -> Self {
        let (reading, queue, marks, previous) = Default::default();
        Self { reading, queue, removals: 0, queued_until: 0, marks, previous, peak: 0 }
    }
}

impl<C: Tracked> Clone for Unseen<C> {
    fn clone(&self) -> Self {
        let mut unseen = Self::default();
        unseen.clone_from(self);
        unseen
    }

    fn clone_from(&mut self, source: &Self) {
        self.reading.clone_from(&source.reading);
        self.queue.clone_from(&source.queue);
        self.marks.clone_from(&source.marks);
        (self.removals, self.queued_until) = (source.removals, source.queued_until);
        self.peak = self.peak.max(source.peak);
        let Some(clone) = C::CLONE.filter(|_| C::KEEPS_PREVIOUS) else { return };
        self.previous.reset();
        for (index, value) in source.previous.iter() {
            *self.previous.get_mut(index) = value.as_ref().map(clone);
        }
    }
}

impl<C: Tracked> SystemParam for Changes<'_, C> {
    type Item<'a> = Changes<'a, C>;
    type Data = ();
    type Input = ();
    type State = Unseen<C>;
}

// SAFETY: it declares that it watches `C`, and reads it on any entity.
unsafe impl<C: Tracked, S: Has<C>> ParamIn<S> for Changes<'_, C> {
    const ACCESS: &'static Access = &Access::Changes(&[
        &Access::Query(&Access::Component {
            member: S::MEMBER,
            states: ENABLED | DISABLED,
            mode: Mode::Read,
        }),
        &Access::Query(&Access::Component {
            member: S::MEMBER,
            states: ENABLED,
            mode: Mode::Watch,
        }),
    ]);
    const MATCHER: () = ();

    #[inline]
    unsafe fn lend<'a>(state: &'a mut Unseen<C>, from: FetchContext<'a>, (): ()) -> Changes<'a, C> {
        // SAFETY: the caller's promise. The journal is that of `C`, and is written only before
        // and after a watcher runs.
        unsafe {
            let core = &*from.core;
            let store = &core.storage.stores[S::INDEX];
            let journal = &*store.tracker().journal.get();
            Changes { state, core, store, journal, removals: journal.removals_of() }
        }
    }

    fn apply(state: &mut Unseen<C>, turn: &mut Turn<'_, S>)
    where
        S: Schema,
    {
        let journal = turn.core().storage.stores[S::INDEX].tracker().journal.get();
        // SAFETY: the journal is that of `C`, and no parameter is lent. In each phase here, the
        // turn has the whole world or is that of the one watcher that is running.
        unsafe {
            match turn.phase {
                Phase::Attach => {
                    let reading = core::mem::take(&mut state.reading);
                    *state = Unseen { reading, ..Unseen::default() };
                    let removals = (*journal).removals_of_mut::<C>();
                    if removals.rejoin(&mut state.reading.subscription) {
                        removals.skip_all(state.reading.position(removals));
                    }
                }
                Phase::Begin(_) => {
                    let removals = (*journal).removals_of::<C>();
                    state.reading.begin(removals, C::NAME.written, turn);
                    state.catch_up(&*journal, removals.unread(state.reading.position(removals)));
                }
                Phase::End => (*journal).trim_removals(),
                Phase::Retire => {
                    (*journal).removals_of_mut::<C>().retire(&state.reading.subscription);
                    (*journal).trim_removals();
                }
                Phase::Poll => {
                    let removals = (*journal).removals_of::<C>();
                    let unread = removals.unread(state.reading.position(removals));
                    turn.report.has_work |= unread != 0 || !state.queue.is_empty();
                }
                #[cfg(feature = "serde")]
                Phase::Record => turn.report.marks.push(state.mark(S::INDEX)),
                #[cfg(feature = "serde")]
                Phase::Resume => {
                    if let Some(mark) = turn.take_mark(&MemberRef::new(false, S::INDEX)) {
                        let removals = (*journal).removals_of_mut::<C>();
                        removals.move_reader(&state.reading.subscription, &mark.subscription);
                        state.resume(mark, &turn.core().storage, S::INDEX);
                    }
                }
                Phase::Apply | Phase::Discard => {}
            }
        }
    }
}

impl<C: Tracked> fmt::Debug for Changes<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Changes").finish_non_exhaustive()
    }
}

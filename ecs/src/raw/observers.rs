//! Running observers at the moment of a change, and applying their commands after it.
//!
//! An observer can't take `&mut World`, so while one runs no row, link or index entry changes.

use alloc::vec::Vec;
use core::{mem, ptr};

use hashbrown::HashSet;

use super::component::{Acyclic, Linkage, SingleTarget};
use super::events::{Events, HasEvent};
use super::observer::{Cause, Observer, PendingRun, Triggered, any_defers, observes};
use super::schema::{HasRelation, HasResource, Schema};
use super::storage::Storage;
use super::world::World;
use super::written::Written;
use crate::collections::End;
use crate::entity::{Entity, Location};
use crate::error::{Error, Skipped};
use crate::events::Targeted;
use crate::meta::{Diagnostic, Moment, Parts, any, emit_error};
use crate::progress::{Report, WorldPhase};

/// How many runs of observers may follow one another, each caused by a command of the last.
const LONGEST_CHAIN: usize = 1 << 16;

/// The observers of a schema, with their positions.
#[inline(always)]
fn listed<S: Schema>() -> impl Iterator<Item = (usize, &'static Observer)> {
    S::OBSERVERS.iter().copied().flatten().enumerate()
}

fn nth<S: Schema>(position: usize) -> &'static Observer {
    S::OBSERVERS.iter().copied().flatten().nth(position).expect("the observer is listed")
}

/// A change that is under way. If it ends early, the commands of its observers are discarded.
struct Hold<'w, S: Schema> {
    world: &'w mut World<S>,
    /// The run whose commands are being applied.
    current: Option<PendingRun>,
}

impl<S: Schema> Drop for Hold<'_, S> {
    #[inline]
    fn drop(&mut self) {
        let queue = &mut self.world.core.observers;
        queue.is_holding = false;
        queue.chain.clear();
        if self.current.is_some() || !queue.pending.is_empty() {
            self.discard();
        }
    }
}

impl<S: Schema> Hold<'_, S> {
    /// Applies the pending commands depth first: those of one run, and then those of the runs that it caused.
    fn apply(&mut self, skipped: &mut Vec<Skipped>) {
        let (mut report, mut turned) = (Report::default(), 0);
        loop {
            let queue = &mut self.world.core.observers;
            queue.pending[turned..].reverse();
            let Some(run) = queue.pending.pop() else { break };
            turned = queue.pending.len();
            queue.chain.truncate(run.depth);
            queue.chain.push(run.observer);
            let (observer, run) = (nth::<S>(run.observer), self.current.insert(run));
            if run.depth >= LONGEST_CHAIN {
                // The start of a chain may lead into its cycle, and be no part of it.
                let cycle = &queue.chain[LONGEST_CHAIN / 2..];
                let names =
                    listed::<S>().filter(|(at, _)| cycle.contains(at)).map(|(_, it)| it.name);
                queue.failure.get_or_insert(Error::endless_chain(names.collect()));
                break;
            }
            report.system = observer.name;
            // SAFETY: the observer is of this schema, and made the state.
            unsafe {
                (observer.run_phase)(
                    ptr::from_mut(self.world).cast(),
                    &mut run.state,
                    WorldPhase::Apply,
                    &mut report,
                )
            };
            if let Some(run) = self.current.take() {
                self.world.core.observers.recycle(run.observer, run.state);
            }
        }
        skipped.append(&mut report.skipped);
    }

    #[cold]
    fn discard(&mut self) {
        let pending = mem::take(&mut self.world.core.observers.pending);
        for mut run in self.current.take().into_iter().chain(pending) {
            let (world, report) = (ptr::from_mut(self.world).cast(), &mut Report::default());
            // SAFETY: the observer is of this schema, and made the state.
            unsafe {
                (nth::<S>(run.observer).run_phase)(
                    world,
                    &mut run.state,
                    WorldPhase::Discard,
                    report,
                )
            };
        }
    }
}

impl<S: Schema> World<S> {
    /// Makes a change, and then applies the commands that its observers gave. Within `change`, no
    /// observer adds, moves or removes a row or a link.
    #[inline(always)]
    pub(crate) fn observed<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        self.observed_for(None, change)
    }

    /// As [`observed`](Self::observed). Commands that are skipped are added to `skipped`, or else take
    /// the place of the world's own list.
    #[inline(always)]
    pub(crate) fn observed_for<R>(
        &mut self,
        skipped: Option<&mut Vec<Skipped>>,
        change: impl FnOnce(&mut Self) -> R,
    ) -> R {
        if const { !any_defers(S::OBSERVERS) } || self.core.observers.is_holding {
            return change(self);
        }
        self.core.observers.is_holding = true;
        let mut hold = Hold { world: self, current: None };
        let result = change(hold.world);
        if !hold.world.core.observers.pending.is_empty() {
            let mut own = Vec::new();
            let is_direct = skipped.is_none();
            hold.apply(skipped.unwrap_or(&mut own));
            if is_direct {
                hold.world.core.state.skipped = own;
            }
        }
        result
    }

    /// Takes the first error that an observer has returned, or the error of a chain of observers that
    /// didn't end. Unless it is taken here, the next stage of a schedule ends with that error.
    #[inline]
    pub fn take_observer_error(&mut self) -> Option<Error> {
        if const { any!(module in S::OBSERVERS => !module.is_empty()) } {
            self.core.observers.failure.take()
        } else {
            None
        }
    }

    /// Runs the observers for which `cause` gives one, on a live entity.
    ///
    /// # Safety
    ///
    /// Each cause is of the moment and the member that it was asked for.
    #[inline(always)]
    unsafe fn notify(
        &mut self,
        entity: Entity,
        cause: impl Fn(&Storage, Location, Moment, usize) -> Option<Cause>,
    ) {
        let at = self.core.storage.slots.find(entity).expect("the entity is alive");
        self.observed(|world| {
            for (position, observer) in listed::<S>() {
                if let Some(cause) =
                    cause(&world.core.storage, at, observer.moment, observer.member)
                {
                    // SAFETY: the observer is of this schema, and the cause is its own. Observers move no
                    // row, so `at` is still current.
                    unsafe { (observer.run)(ptr::from_mut(world).cast(), position, at, cause) };
                }
            }
        });
    }

    /// As [`notify`](Self::notify), at a moment that has no value to lend, for the members that `applies` to.
    #[inline(always)]
    fn notify_at(
        &mut self,
        moment: Moment,
        cause: Cause,
        applies: impl Fn(&Storage, Location, usize) -> bool,
    ) {
        assert!(!matches!(moment, Moment::Replace | Moment::Trigger));
        // SAFETY: the parameters of the other moments read no value from their cause.
        unsafe {
            self.notify(cause.entity, |storage, at, wanted, member| {
                (wanted == moment && applies(storage, at, member)).then_some(cause)
            });
        }
    }

    pub(super) fn after_spawn(&mut self, entity: Entity) {
        self.notify_at(Moment::Add, Cause::of(entity), |storage, at, component| {
            storage.has(component, at)
        });
    }

    #[inline]
    pub(super) fn after_insert(&mut self, entity: Entity, written: &impl Written<S>) {
        let cause = |_: &Storage, _, moment, component| {
            let old = matches!(moment, Moment::Add | Moment::Replace)
                .then(|| written.find(component))??;
            (old.is_null() == (moment == Moment::Add))
                .then_some(Cause { value: old.cast_mut(), ..Cause::of(entity) })
        };
        // SAFETY: for `Replace` the value is one of that component, which `written` keeps alive.
        unsafe { self.notify(entity, cause) };
    }

    #[inline]
    pub(super) fn before_remove(&mut self, entity: Entity, at: Location, removed: Parts<'_>) {
        self.notify_at(Moment::Remove, Cause::of(entity), |storage, _, component| {
            storage.has(component, at) && removed.find(component).is_some()
        });
    }

    /// Runs the observers of a link that has just been made, between the entities with these indices.
    #[inline(always)]
    pub(super) fn after_link(&mut self, relation: usize, source: u32, target: u32) {
        if const { observes(S::OBSERVERS, &[Moment::Link], None) } {
            self.notify_link(Moment::Link, relation, [source, target], false);
        }
    }

    /// Runs the observers of a link that is about to be cut.
    #[inline(always)]
    pub(super) fn before_unlink(&mut self, relation: usize, source: u32, target: u32) {
        if const { observes(S::OBSERVERS, &[Moment::Unlink], None) } {
            self.notify_link(Moment::Unlink, relation, [source, target], false);
        }
    }

    #[inline]
    fn notify_link(&mut self, moment: Moment, relation: usize, ends: [u32; 2], is_despawn: bool) {
        if listed::<S>().any(|(_, it)| (it.moment, it.member) == (moment, relation)) {
            let [source, target] = ends.map(|index| self.core.storage.slots.handle(index));
            let cause = Cause { target, is_despawn, ..Cause::of(source) };
            self.notify_at(moment, cause, |_, _, member| member == relation);
        }
    }

    /// Whether any observer may run when an entity is despawned.
    pub(crate) const OBSERVES_DESPAWNS: bool =
        observes(S::OBSERVERS, &[Moment::Remove, Moment::Unlink], None);

    /// Despawns an entity, and says whether it was alive.
    #[inline]
    pub(crate) fn despawn_if_alive(&mut self, entity: Entity) -> bool {
        if const { Self::OBSERVES_DESPAWNS }
            && let Some(at) = self.core.storage.slots.find(entity)
        {
            let storage = &self.core.storage;
            let is_watched =
                |(_, it): (_, &Observer)| it.moment == Moment::Remove && storage.has(it.member, at);
            if storage.may_have_links(at) {
                return self.observed(|world| {
                    world.before_despawn(&world.core.storage.with_cascade([entity]));
                    world.core.storage.despawn(entity)
                });
            } else if listed::<S>().any(is_watched) {
                return self.observed(|world| {
                    world.before_despawn(&[entity]);
                    world.core.storage.despawn(entity)
                });
            }
        }
        self.core.storage.despawn(entity)
    }

    /// Despawns every entity. Their handles stay dead, and the resources stay as they are. Observers
    /// run as for a despawn of all the entities at once.
    pub fn clear(&mut self) {
        self.observed(|world| {
            if const { Self::OBSERVES_DESPAWNS } {
                let all = Vec::from_iter(world.view::<Entity>());
                world.before_despawn(&all);
            }
            world.core.storage.clear();
        });
    }

    /// Runs the observers of distinct live entities that are about to go together: for each in turn,
    /// those of its links, and then those of its components.
    pub(super) fn before_despawn(&mut self, entities: &[Entity]) {
        if const { !Self::OBSERVES_DESPAWNS } {
            return;
        }
        let mut relations = Vec::from_iter(
            listed::<S>().filter(|(_, it)| it.moment == Moment::Unlink).map(|(_, it)| it.member),
        );
        relations.sort_unstable();
        relations.dedup();
        // A link between two of the entities is met at both ends, and counts at the first.
        let (mut visited, mut links) = (HashSet::new(), Vec::new());
        for &entity in entities {
            let index = entity.index();
            for &relation in &relations {
                let graph = self.core.storage.links(relation);
                let is_new = |other: &u32| !visited.contains(other);
                links.extend(
                    graph.across(End::Source, index).filter(is_new).map(|target| [index, target]),
                );
                let sources = graph.across(End::Target, index).filter(is_new);
                links.extend(
                    sources.filter(|&source| source != index).map(|source| [source, index]),
                );
                links
                    .drain(..)
                    .for_each(|ends| self.notify_link(Moment::Unlink, relation, ends, true));
            }
            if entities.len() > 1 && !relations.is_empty() {
                visited.insert(index);
            }
            let cause = Cause { is_despawn: true, ..Cause::of(entity) };
            self.notify_at(Moment::Remove, cause, |storage, at, component| {
                storage.has(component, at)
            });
        }
    }

    /// Runs the observers of an event on its target, and then, if the event has `bubble`, on each
    /// ancestor in turn until an observer stops it. It returns the event as they have left it.
    ///
    /// The event goes to no queue, so no `EventReader` sees it. It doesn't compile unless the schema
    /// lists an observer of the event.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`].
    pub fn trigger<E: TargetedIn<S>>(&mut self, event: E) -> Result<E, Error> {
        const { emit_error(&check_trigger::<S, E>()) };
        self.run_observers_of(event)
    }

    pub(crate) fn run_observers_of<E: TargetedIn<S>>(&mut self, event: E) -> Result<E, Error> {
        let entity = event.target();
        self.core
            .storage
            .slots
            .find(entity)
            .ok_or(Error::NoSuchEntity { entity, component: None })?;
        let (mut triggered, mut next) = (Triggered { event, is_stopped: false }, Some(entity));
        self.observed(|world| {
            while let Some(entity) = next.filter(|_| !triggered.is_stopped) {
                let cause = Cause { value: (&raw mut triggered).cast(), ..Cause::of(entity) };
                // SAFETY: the value is a `Triggered<E>`, and `TargetedIn` vouches for the index of `E`.
                unsafe {
                    world.notify(entity, |_, _, moment, event| {
                        ((moment, event) == (Moment::Trigger, E::INDEX)).then_some(cause)
                    });
                }
                let storage = &world.core.storage;
                let parent = E::BUBBLES_BY
                    .and_then(|relation| storage.links(relation).target(entity.index()));
                next = parent.map(|parent| storage.slots.handle(parent));
            }
        });
        Ok(triggered.event)
    }
}

pub const fn check_trigger<S: Schema, E: TargetedIn<S>>() -> Option<Diagnostic> {
    if any!(module in S::OBSERVERS => any!(it in module => matches!(it.moment, Moment::Trigger) && it.member == E::INDEX))
    {
        return None;
    }
    Some(Diagnostic::format(
        "the schema `{}` lists no observer of `{}`; add a system that takes `On<{}>` to `observers(..)`, or `send` the event",
        &[S::LISTING.name, E::NAME.written, E::NAME.written],
    ))
}

/// A [`Targeted`] event that the schema `S` lists, with the relation that it bubbles up.
///
/// # Safety
///
/// It has one blanket impl, and needs no other.
pub unsafe trait TargetedIn<S>: Targeted {
    #[doc(hidden)]
    const INDEX: usize;
    #[doc(hidden)]
    const BUBBLES_BY: Option<usize>;
}

// SAFETY: the index is the one that `HasResource` vouches for.
unsafe impl<S: HasEvent<E>, E: Targeted<Bubble: BubbleIn<S>>> TargetedIn<S> for E {
    const INDEX: usize = <S as HasResource<Events<E>>>::MEMBER.index();
    const BUBBLES_BY: Option<usize> = E::Bubble::RELATION;
}

/// What an event bubbles up: a hierarchy, or `()` for nothing.
pub trait BubbleIn<S> {
    const RELATION: Option<usize>;
}

impl<S> BubbleIn<S> for () {
    const RELATION: Option<usize> = None;
}

impl<R: Acyclic + SingleTarget, S: HasRelation<R>> BubbleIn<S> for Linkage<R> {
    const RELATION: Option<usize> = Some(S::INDEX);
}

impl Storage {
    /// `false` proves that an entity is at neither end of any link.
    fn may_have_links(&self, at: Location) -> bool {
        self.tables()[at.table].sparse_hints != 0
            && self.sparse.iter().filter_map(|&member| self.stores[member].links()).any(|graph| {
                [End::Source, End::Target].iter().any(|&end| !graph.ring(end, at.index).is_empty())
            })
    }

    /// These live entities and all that a despawn would take with them, each once, level by level.
    pub(crate) fn with_cascade(&self, roots: impl IntoIterator<Item = Entity>) -> Vec<Entity> {
        let cascades = |&&member: &&usize| {
            self.stores[member].info.role.linking().is_some_and(|it| it.cascade)
        };
        let mut seen = HashSet::new();
        let mut found = Vec::from_iter(roots.into_iter().filter(|root| seen.insert(root.index())));
        let mut next = 0;
        while let Some(&entity) = found.get(next) {
            next += 1;
            for &relation in self.sparse.iter().filter(cascades) {
                let sources = self.links(relation).across(End::Target, entity.index());
                found.extend(
                    sources
                        .filter(|&source| seen.insert(source))
                        .map(|source| self.slots.handle(source)),
                );
            }
        }
        found
    }
}

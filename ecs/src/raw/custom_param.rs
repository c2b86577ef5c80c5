//! Parameters that are written in safe code.
//!
//! A [`CustomParam`] declares its access as any parameter does, and reaches the world only through a
//! [`Permit`]. Each method of a permit checks at compile time that the parameter declares what the
//! method gives, so a wrong declaration fails the build and can't alias.

use alloc::boxed::Box;
use core::cell::Cell;
use core::marker::PhantomData;

use super::component::Component;
use super::context::{FetchContext, Lifecycle, NO_ENTITY, Phase, WorldCell};
use super::events::{Events, HasEvent};
use super::filter::FilterIn;
pub use super::handles::AllocatorRef;
use super::matcher::SealedMatcher;
use super::param::{Exchange, ParamIn, Res, SystemParam, fetch_termless};
use super::query::{Invariant, Query};
use super::resource::{Affinity, Listed};
use super::schema::{Has, HasResource, Members, Schema};
use super::staging::{QueueWriter, Staged, StagedItems, StagingSlot};
use super::term::{DataIn, ReadOnly};
use super::typed_store::StoreRef;
use super::world::{Core, World};
use crate::collections::Channel;
use crate::events::{Event, TimerQueue};
use crate::meta::{Access, DISABLED, ENABLED, MemberInfo, Mode, SystemFlags, any, mix};
use crate::progress::{PassOver, Report, WorldPhase};
use crate::time::{Allowance, Time};

/// The [`SystemParam::Kind`] of a [`CustomParam`].
pub struct Custom;

/// A parameter with no terms, in a world of the schema `S`. The callbacks after `fetch` run only
/// for a system that queues commands or events, has a reader, gathers or reduces.
pub trait CustomParam<S: Members>: SystemParam<Data = (), Kind = Custom> + Sized {
    const ACCESS: &'static Access;

    fn fetch<'a>(state: &'a mut Self::State, permit: Permit<'a, S, Self>) -> Self::Item<'a>;

    /// Takes the items that the parameter's [`QueueWriter`] staged during a block.
    #[inline(always)]
    fn drain(_: &mut Self::State, _: StagedItems<'_, Self::State>) {}

    /// As [`ParamIn::exchange`].
    fn exchange(_first: &mut Self::State, _later: &mut Self::State, _: Exchange) {}

    /// Called before each run of a system whose rows the parameter orders.
    #[inline(always)]
    fn reorder<T>(_: Permit<'_, S, Self>, _rows: &mut [T]) {}

    /// Called before each run of the system, to copy what the parameter gathers.
    fn gather(_: &mut Self::State, _: GatherPermit<'_, S, Self>) {}

    /// Called before each run of the system, with the budget that its readers have.
    fn before_run(_: &mut Self::State, _: Permit<'_, S, Self>, _: Allowance, _: &mut Report) {}

    /// Called in place of a run, if the system is held back and has a reader that expires.
    fn pass_over(_: &mut Self::State, _: Permit<'_, S, Self>, _: PassOver, _: &Report) {}

    /// Called after each run, for a parameter that sends events, reduces or watches a resource.
    fn after_run(_: &mut Self::State, _: SendPermit<'_, S, Self>) {}

    /// Called while no system is running.
    fn between_runs(_: &mut Self::State, _: WorldPhase, _: &mut World<S>, _: &mut Report)
    where
        S: Schema,
    {
    }
}

/// Whether the parameter takes a staging slot.
const fn takes_slot(access: &Access) -> bool {
    SystemFlags::of(access).staged != 0
}

/// Whether `access` says which entities a system runs for. The checks would rely on that, although
/// a custom parameter has no matcher to enforce it.
const fn is_condition(access: &Access) -> bool {
    matches!(access, Access::Component { .. } | Access::Related(..) | Access::Any(_))
        || any!(clause in access.clauses() => is_condition(clause))
}

// SAFETY: the parameter gets nothing but its state and permits, which give only what `ACCESS`
// declares. `ACCESS` has no condition, as the matcher has none.
unsafe impl<S: Members, P: CustomParam<S>> ParamIn<S, Custom> for P {
    const ACCESS: &'static Access = <P as CustomParam<S>>::ACCESS;
    const MATCHER: SealedMatcher<()> = SealedMatcher::NONE;

    #[inline(always)]
    unsafe fn fetch<'a>(state: &'a mut P::State, from: FetchContext<'a>, (): ()) -> P::Item<'a> {
        const { assert!(!is_condition(<P as CustomParam<S>>::ACCESS)) };
        let has_slot = const { takes_slot(<P as CustomParam<S>>::ACCESS) };
        let slot = if has_slot { from.slots.take() } else { None };
        <P as CustomParam<S>>::fetch(state, Permit { from, slot, parameter: PhantomData })
    }

    #[inline(always)]
    unsafe fn drain(state: &mut P::State, staged: &mut Staged<'_>) {
        if const { takes_slot(<P as CustomParam<S>>::ACCESS) }
            // SAFETY: `fetch` took this slot by the same test, and `Permit::writer` pairs the slot
            // only with a `P::State`.
            && let Some(items) = unsafe { staged.take() }
        {
            <P as CustomParam<S>>::drain(state, items);
        }
    }

    fn exchange(first: &mut P::State, later: &mut P::State, when: Exchange) {
        <P as CustomParam<S>>::exchange(first, later, when);
    }

    #[inline(always)]
    unsafe fn reorder<T>(from: FetchContext<'_>, rows: &mut [T]) {
        <P as CustomParam<S>>::reorder(Permit { from, slot: None, parameter: PhantomData }, rows);
    }

    fn run_phase(state: &mut P::State, lifecycle: &mut Lifecycle<'_, S>)
    where
        S: Schema,
    {
        let Lifecycle { world, phase, writers, only_writer, report, .. } = lifecycle;
        match *phase {
            Phase::BeforeRun(allowance) => {
                let calls = Cell::new(0);
                let from = FetchContext::new(*world, &calls, false);
                let permit = || Permit { from, slot: None, parameter: PhantomData };
                P::gather(state, GatherPermit(permit()));
                P::before_run(state, permit(), allowance, report);
            }
            Phase::AfterRun
                if const { SystemFlags::of(<P as CustomParam<S>>::ACCESS).brackets_runs() } =>
            {
                *writers += 1;
                if only_writer.is_none_or(|writer| writer + 1 == *writers) {
                    P::after_run(state, SendPermit(*world, PhantomData));
                }
            }
            Phase::AfterRun => {}
            Phase::HeldBack(when) => {
                let calls = Cell::new(0);
                let from = FetchContext::new(*world, &calls, false);
                let permit = Permit { from, slot: None, parameter: PhantomData };
                P::pass_over(state, permit, when, report);
            }
            Phase::World(phase) => {
                // SAFETY: by the invariant of `Lifecycle`, this phase has a whole world of `S`.
                P::between_runs(state, phase, unsafe { world.world_mut() }, report);
            }
        }
    }
}

/// The right of the parameter `P` to borrow what it declares from a world of `S`, during `'a`.
pub struct Permit<'a, S, P> {
    from: FetchContext<'a>,
    slot: Option<StagingSlot<'a>>,
    parameter: Invariant<(S, P)>,
}

/// Whether `access` reads `component` on every entity that has it, enabled or not.
const fn reads_everywhere(access: &Access, component: &MemberInfo) -> bool {
    match access {
        Access::Changes([read, ..]) => reads_everywhere(read, component),
        Access::Query(Access::Component { member, states, mode: Mode::Read }) => {
            member.is(component) && *states == ENABLED | DISABLED
        }
        _ => false,
    }
}

impl<'a, S: Members, P: CustomParam<S>> Permit<'a, S, P> {
    const ACCESS: &'static Access = <P as CustomParam<S>>::ACCESS;

    /// What no running system changes: the entities, the tables, the links and the clock.
    #[inline(always)]
    pub fn world(&self) -> &'a Core {
        const { assert!(!Self::ACCESS.ignores_the_world(), "this can be beside `&mut World`") };
        // SAFETY: only `&mut World` borrows the core mutably. Its system runs alone, and
        // `check_system` allows no other parameter but one that ignores the world.
        unsafe { self.from.world.core() }
    }

    #[inline(always)]
    pub fn time(&self) -> Time {
        if let Some(copies) = self.from.copies {
            copies.values.time
        } else {
            self.world().state.timeline.time
        }
    }

    /// A resource that the parameter declares with [`read_of`], among the parts of an `Access::All`.
    #[inline(always)]
    pub fn resource<R: Listed>(&self) -> &'a R
    where
        S: HasResource<R>,
    {
        const {
            assert!(matches!(Self::ACCESS, Access::All(_)));
            assert!(any!(part in Self::ACCESS.children() => matches!(
                part,
                Access::Resource { member, write: false, main_thread, .. }
                    if member.is(&S::MEMBER) && *main_thread == R::Thread::MAIN
            )));
        };
        // SAFETY: the parameter declares all that a `Res<R>` does.
        unsafe { fetch_termless::<S, Res<'_, R>, _>(Box::leak(Box::new(())), self.from) }
            .into_inner()
    }

    /// The index of the entity that the system is called for, or `NO_ENTITY`.
    #[inline(always)]
    pub fn entity(&self) -> u32 {
        self.from.site.map_or(NO_ENTITY, |site| site.entity)
    }

    /// The block that the system is called for, as in a `CallSite`.
    #[inline(always)]
    pub fn block(&self) -> u64 {
        self.from.site.map_or(0, |site| site.block)
    }

    /// A hash of the system, of its count of runs, and of how many times this call has asked.
    #[inline(always)]
    pub fn next_run_hash(&self) -> u64 {
        const { assert!(SystemFlags::of(Self::ACCESS).counted) };
        self.from.site.map_or(0, |site| site.run ^ mix(0, site.asked.replace(site.asked.get() + 1)))
    }

    /// The store of a component that the parameter reads on every entity.
    #[inline(always)]
    pub fn store<C: Component>(&self) -> StoreRef<'a, C>
    where
        S: Has<C>,
    {
        const { assert!(reads_everywhere(Self::ACCESS, &S::MEMBER)) };
        // SAFETY: the declared read keeps every writer of `C` away. The plan counts a watcher of `C`
        // as a writer, and this system's own journals change only between its calls.
        unsafe { StoreRef::new::<S>(&self.world().storage) }
    }

    /// The queue of an event that the parameter reads.
    #[inline(always)]
    pub fn events<E: Event>(&self) -> &'a Channel<E>
    where
        S: HasEvent<E>,
    {
        const {
            let mut read = Self::ACCESS;
            while let Access::All([first, ..]) = read {
                read = first;
            }
            assert!(matches!(read, Access::Event { member, send: false } if member.is(&S::MEMBER)));
        };
        // SAFETY: the declared read keeps other systems from sending, and this one sends only
        // after its run. `Timers` writes only within its own `UnsafeCell`.
        unsafe { &*self.from.world.resource::<S, Events<E>>() }.channel()
    }

    /// The timers of an event, which the parameter declares.
    #[inline(always)]
    pub fn timers<E: Event>(self) -> &'a mut TimerQueue<E>
    where
        S: HasEvent<E>,
    {
        const { assert!(matches!(Self::ACCESS, Access::Timers(member) if member.is(&S::MEMBER))) };
        // SAFETY: the checks and the plan allow one parameter at a time to declare these timers,
        // and its permit is used up here.
        unsafe { &mut *(*self.from.world.resource::<S, Events<E>>()).timers.get() }
    }

    /// The world's handles, for a parameter that spawns.
    #[inline(always)]
    pub fn allocator(&self) -> AllocatorRef<'a> {
        const { assert!(SystemFlags::of(Self::ACCESS).spawns) };
        // SAFETY: the plan runs one spawning system at a time, on one thread. Only `&World` reads the
        // allocator meanwhile, and then it is a parameter of this system, whose call has promises.
        unsafe { AllocatorRef::new(self.world().storage.allocator.get(), self.from.promised) }
    }

    /// The number that this row's commands start from, and the count of its commands so far.
    #[inline(always)]
    pub fn command_counter(&self) -> (u64, &'a Cell<u64>) {
        (self.from.row, self.from.calls)
    }

    /// Sends to the parameter's queue, by way of its staging slot if it has one.
    #[inline(always)]
    pub fn writer(self, queue: &'a mut P::State) -> QueueWriter<'a, P::State> {
        // SAFETY: the blanket impl of `ParamIn` drains the slot of `P` into a `P::State`.
        unsafe { QueueWriter::new(queue, self.slot) }
    }
}

/// The access of a parameter's read of the resource `R`.
pub const fn read_of<S: HasResource<R>, R: Listed>() -> &'static Access {
    <Res<'_, R> as ParamIn<S>>::ACCESS
}

/// The access of a parameter's write of the resource `R`, once its system has run.
pub const fn reduction_of<S: HasResource<R>, R: Listed>() -> Access {
    Access::Reduce { member: S::MEMBER, main_thread: R::Thread::MAIN }
}

/// The right of the parameter `P` to read what it gathers, before its system runs.
pub struct GatherPermit<'a, S, P>(Permit<'a, S, P>);

impl<'a, S: Members, P: CustomParam<S>> GatherPermit<'a, S, P> {
    /// As [`SendPermit::writes`].
    pub fn writes<R: Listed>(self) -> u64
    where
        S: HasResource<R>,
    {
        SendPermit::<S, P>(self.0.from.world, PhantomData).writes::<R>()
    }

    /// As [`Permit::resource`].
    pub fn resource<R: Listed>(&self) -> &'a R
    where
        S: HasResource<R>,
    {
        self.0.resource()
    }

    /// The query in the `Access::Gather` that is the first part of the parameter's access.
    pub fn query<Q: DataIn<S> + ReadOnly, F: FilterIn<S>>(&self) -> Query<'a, Q, F> {
        const {
            let query = <Query<'_, Q, F> as ParamIn<S>>::ACCESS;
            assert!(matches!(
                <P as CustomParam<S>>::ACCESS,
                Access::All([Access::Gather(declared), ..]) if declared.is_same_query(query)
            ));
        };
        // SAFETY: the parameter declares these reads, which keeps other systems' writes away. By the
        // invariant of `Lifecycle` no parameter of this system is fetched, and the query can't
        // outlive `gather`, which takes any lifetime.
        unsafe { Query::new::<S>(self.0.world(), false) }
    }
}

/// The right of the parameter `P` to write its event's queue or its resource, once its system has run.
pub struct SendPermit<'a, S, P>(WorldCell<'a>, Invariant<(S, P)>);

impl<'a, S: Members, P: CustomParam<S>> SendPermit<'a, S, P> {
    pub fn resource<R: Listed>(self) -> &'a mut R
    where
        S: HasResource<R>,
    {
        const {
            assert!(matches!(
                <P as CustomParam<S>>::ACCESS,
                Access::Reduce { member, main_thread }
                    if member.is(&S::MEMBER) && *main_thread == R::Thread::MAIN
            ));
        };
        // SAFETY: the plan counts a reduction as a write, on the thread that the resource needs. By the
        // invariant of `Lifecycle`, no parameter of this system is fetched, and they are called one by one.
        unsafe { &mut *self.0.cell::<S, R>().get_for_write() }
            .as_mut()
            .expect("a listed resource has a value")
    }

    /// The count of writes to a resource whose changes the parameter declares.
    pub fn writes<R: Listed>(self) -> u64
    where
        S: HasResource<R>,
    {
        const {
            let access = <P as CustomParam<S>>::ACCESS;
            assert!(
                matches!(access, Access::ResourceChanges { member, .. } if member.is(&S::MEMBER))
            );
        };
        // SAFETY: the plan counts this as a read, which keeps other systems' writes away. By the
        // invariant of `Lifecycle`, no parameter of this system is fetched.
        unsafe { *self.0.cell::<S, R>().writes() }
    }

    pub fn events<E: Event>(self) -> &'a mut Events<E>
    where
        S: HasEvent<E>,
    {
        const {
            let access = <P as CustomParam<S>>::ACCESS;
            assert!(
                matches!(access, Access::Event { member, send: true } if member.is(&S::MEMBER))
            );
        };
        // SAFETY: the plan runs no other user of the event beside a sender. By the invariant of
        // `Lifecycle`, no parameter of this system is fetched, and they are called one by one.
        unsafe { &mut *self.0.resource::<S, Events<E>>() }
    }
}

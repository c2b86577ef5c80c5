//! Panics in systems, in their commands, and in what a tick does around them.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use ecs::Threading;
use ecs::inspect::Stepper;
use ecs::prelude::*;

use super::fuse::{Fuse, Site, Token, trip};
use super::game::*;
use super::inject::Leaves::AnyPart;
use super::inject::{inject, inject_with};

use Site::{Clock, Clone, Condition, Default, Drop, Eq, Hash, System};

#[system]
fn breed(mut spawn: Spawn<Everything>, mut link: Link<ChildOf>, keys: Lookup<Key>) {
    // The last is skipped, as its key is taken.
    for key in [8, 9, 1] {
        let new = spawn.spawn(everything(key));
        link.link(new, keys.get(&Key::of(2)).unwrap_or(new));
        trip(System);
    }
}

#[system]
fn meddle(
    me: Entity,
    key: &Key,
    mut insert: Insert<(Tabled, Team, Tracked)>,
    mut remove: (Remove<Sparse>, Remove<SparseTracked>),
    mut despawn: Despawn,
    mut parcels: EventWriter<Parcel>,
) {
    if key.number() == 0 {
        despawn.despawn(me);
    }
    insert.insert(me, (Tabled::of(6), Team::of(1), Tracked::of(6)));
    remove.0.remove(me);
    remove.1.remove(me);
    parcels.send(Parcel(Token::new(6)));
    trip(System);
}

#[system]
fn age(twins: &mut Twins, tracked: &mut Tracked) {
    *twins = Twins(twins.0 + 1, twins.1 + 1);
    *tracked = Tracked::of(twins.0);
    trip(System);
}

#[system]
fn remind(mut timers: Timers<Parcel>, mut own: Local<Token>) {
    *own = Token::new(1);
    _ = timers.once(Delay::ticks(1), Parcel(Token::new(2)));
}

#[system]
fn take_over(world: &mut World<Game>) {
    world.spawn(keyless(5));
    trip(System);
}

#[condition]
fn is_due() -> bool {
    trip(Condition);
    true
}

schedule! {
    Busy for Game {
        update: [breed, meddle, age, take_over, remind],
        #[run_if(is_due)] later: [#[budget(items = 2, time = Duration::from_secs(1))] age],
    }
}

const IN_A_BUSY_TICK: &[Site] = &[System, Condition, Clock, Clone, Drop, Hash, Eq];

fn busy(fixture: &mut Fixture) -> Busy {
    fixture.world.set_clock(|| {
        trip(Clock);
        Duration::ZERO
    });
    Busy::new()
}

/// The schedule must be usable after the panic.
fn with_second_run(threading: Threading) {
    let prepare = |it: &mut Fixture| {
        it.world.set_threading(threading);
        busy(it)
    };
    inject_with(AnyPart, IN_A_BUSY_TICK, prepare, |it, tick| {
        let first = catch_unwind(AssertUnwindSafe(|| tick.run(&mut it.world)));
        if let Err(payload) = first {
            tick.run(&mut it.world).unwrap();
            resume_unwind(payload);
        }
    });
}

#[test]
fn a_tick() {
    inject_with(AnyPart, IN_A_BUSY_TICK, busy, |it, tick| tick.run(&mut it.world).unwrap());
}

#[test]
fn a_tick_that_is_followed_by_another() {
    with_second_run(Threading::Single);
}

#[test]
fn a_tick_on_several_threads() {
    let fuse = Fuse::current();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3);
    let pool = pool.start_handler(move |_| fuse.make_current()).build().unwrap();
    pool.install(|| with_second_run(Threading::Always));
}

#[test]
fn a_watchers_tick() {
    inject(AnyPart, &[System, Clone, Drop], |it| {
        (0..2).try_for_each(|_| it.watch.run(&mut it.world))
    });
}

#[test]
fn systems_run_on_their_own() {
    inject(AnyPart, &[System, Hash, Eq, Drop], |it| it.world.run::<breed>().unwrap());
    inject(AnyPart, &[System, Hash, Drop], |it| it.world.run::<meddle>().unwrap());
    inject(AnyPart, &[System, Hash, Eq, Drop], |it| it.world.run_on::<meddle>(it.loner).unwrap());
    inject(AnyPart, &[Default, Drop], |it| it.world.run::<remind>().unwrap());
}

#[test]
fn propagating_down_a_tree() {
    #[system]
    fn inherit(mut all: Query<&mut Tracked>, links: Links<ChildOf>) {
        all.propagate(links, Token::new(0), |parent, tracked| {
            trip(System);
            *tracked = Tracked::of(parent.number() + 1);
            Token::new(tracked.number())
        });
    }
    inject(AnyPart, &[System, Drop], |it| it.world.run::<inherit>().unwrap());
}

#[test]
fn a_stepped_tick() {
    let prepare = |it: &mut Fixture| Stepper::new(busy(it), std::mem::take(&mut it.world));
    /// Gives the fixture its world back, with a panic or without.
    struct Lent<'a>(&'a mut World<Game>, &'a mut Stepper<Busy>);
    impl std::ops::Drop for Lent<'_> {
        fn drop(&mut self) {
            std::mem::swap(self.0, self.1.parts_mut().expect("the tick is over").1);
        }
    }
    inject_with(AnyPart, IN_A_BUSY_TICK, prepare, |it, stepper| {
        let lent = Lent(&mut it.world, stepper);
        while lent.1.step().unwrap().is_some() {}
    });
}

#[test]
fn a_stepped_tick_that_is_abandoned_with_its_commands() {
    let prepare = |_: &mut Fixture| {
        let mut stepper = Stepper::new(Busy::new(), Fixture::new().world);
        (0..2).for_each(|_| assert!(stepper.step().unwrap().is_some()));
        Some(stepper)
    };
    inject_with(AnyPart, &[Drop], prepare, |_, stepper| stepper.take());
    inject_with(AnyPart, &[Drop], prepare, |_, stepper| stepper.take().unwrap().into_parts());
}

#[test]
fn events_timers_and_inboxes() {
    let prepare = |it: &mut Fixture| (it.world.inbox::<Parcel>(8), it.world.subscribe::<Parcel>());
    inject_with(AnyPart, &[System, Clone, Drop], prepare, |it, (inbox, _stalled)| {
        let timer = it.world.timers().once(Delay::ticks(9), Parcel(Token::new(3))).unwrap();
        it.world.timers().once(Delay::ticks(1).owned_by(it.bare), Parcel(Token::new(4))).unwrap();
        it.world.despawn(it.bare).unwrap();
        for n in 0..3 {
            _ = inbox.send(Parcel(Token::new(n)));
            (0..3).for_each(|_| _ = it.world.send(Parcel(Token::new(n))));
            it.watch.run(&mut it.world).unwrap();
        }
        assert!(it.world.timers().cancel(timer));
    });
}

//! What runs on which thread, and at the same time as what.

use std::collections::HashSet;
use std::panic::panic_any;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::channel;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use ecs::Threading;
use ecs::prelude::*;

use crate::support::{in_pool, panic_of};

const ROWS: u32 = 640;

#[derive(Component)]
struct Cell<const N: u32>(u32);
#[derive(Component)]
#[component(sparse)]
struct Odd;
#[derive(Resource, Default)]
struct Tally<const N: u32>(u32);

/// Watches systems from the inside, through a shared borrow that the plan takes no notice of.
#[derive(Resource, Default)]
struct Probe {
    notes: Mutex<Vec<(u32, ThreadId)>>,
    noted: Condvar,
    busy: AtomicBool,
}

impl Probe {
    fn note(&self, what: u32) {
        self.notes.lock().unwrap().push((what, thread::current().id()));
        self.noted.notify_all();
    }

    /// Waits until a second thread has been here.
    fn meet(&self) {
        self.note(0);
        let me = thread::current().id();
        let alone = |notes: &mut Vec<(u32, ThreadId)>| notes.iter().all(|note| note.1 == me);
        let notes = self.notes.lock().unwrap();
        let wait = self.noted.wait_timeout_while(notes, Duration::from_secs(60), alone);
        assert!(!wait.unwrap().1.timed_out(), "no other thread came");
    }

    /// Lingers, so that other threads have time to do wrong, and fails if one comes in.
    fn linger(&self, what: u32) {
        assert!(!self.busy.swap(true, SeqCst), "two systems overlap");
        self.note(what);
        thread::sleep(Duration::from_millis(2));
        self.busy.store(false, SeqCst);
    }

    /// Notes a row, and lingers at the start of each block.
    fn row(&self, row: u32) {
        if row.is_multiple_of(64) { self.linger(row) } else { self.note(row) }
    }
}

#[derive(Schema)]
#[schema(components(Cell<0>, Cell<1>, Cell<2>, Odd), resources(Probe, Tally<0>, Tally<1>))]
struct Lab;

fn lab(threading: Threading) -> World<Lab> {
    let mut world = World::new();
    world.set_threading(threading);
    let row = |n| (Cell::<0>(n), Cell::<1>(n), Cell::<2>(n), (n % 2 == 1).then_some(Odd));
    world.spawn_batch((0..ROWS).map(row));
    world
}

struct Observed {
    order: Vec<u32>,
    threads: HashSet<ThreadId>,
    caller: ThreadId,
}

fn observe_with(
    threading: Threading,
    run: impl FnOnce(&mut World<Lab>) -> Result<(), ecs::Error> + Send,
) -> Observed {
    in_pool(4, || {
        let mut world = lab(threading);
        run(&mut world).unwrap();
        let (order, threads) = world.resource::<Probe>().notes.lock().unwrap().drain(..).unzip();
        Observed { order, threads, caller: thread::current().id() }
    })
}

/// Runs a stage once on four threads.
macro_rules! observe {
    ($threading:ident: $($list:tt)*) => {{
        schedule! { Tick for Lab { update: [$($list)*] } }
        observe_with(Threading::$threading, |world| Tick::new().run(world))
    }};
}

#[system]
fn meet<const N: u32>(_: ResMut<Tally<N>>, probe: Res<Probe>) {
    probe.meet();
}

#[system]
fn write<const N: u32, const NOTE: u32>(_: Query<&mut Cell<N>>, probe: Res<Probe>) {
    probe.linger(NOTE);
}

#[system]
fn watch<const N: u32, const NOTE: u32>(_: Query<&Cell<N>>, probe: Res<Probe>) {
    probe.linger(NOTE);
}

#[test]
fn independent_systems_overlap() {
    #[system]
    fn onlooker(probe: Res<Probe>) {
        probe.meet();
    }
    assert_eq!(observe!(Always: meet::<0>, meet::<1>).threads.len(), 2);
    assert_eq!(observe!(Always: meet::<0>, onlooker).threads.len(), 2);
}

#[test]
fn systems_that_filters_prove_disjoint_overlap() {
    #[system]
    fn odds(_: Query<&mut Cell<0>, With<Odd>>, probe: Res<Probe>) {
        probe.meet();
    }
    #[system]
    fn evens(_: Query<&mut Cell<0>, Without<Odd>>, probe: Res<Probe>) {
        probe.meet();
    }
    assert_eq!(observe!(Always: parallel[odds, evens]).threads.len(), 2);
}

#[test]
fn rows_are_spread_over_the_users_pool() {
    fn meet_in_pool(probe: &Probe) {
        assert!(thread::current().name().unwrap().starts_with("own pool"));
        probe.meet();
    }
    #[system]
    fn each(_: &mut Cell<0>, probe: Res<Probe>) {
        meet_in_pool(&probe);
    }
    #[system]
    fn looped(mut cells: Query<&mut Cell<0>>, probe: Res<Probe>) {
        cells.par_for_each(|_| meet_in_pool(&probe));
    }
    for seen in [observe!(Always: each), observe!(Always: looped)] {
        assert!(seen.threads.len() > 1);
        assert_eq!(seen.order.len(), ROWS as usize);
    }
}

#[test]
fn slow_work_is_spread_without_being_asked() {
    #[system]
    fn slow(cell: &mut Cell<0>, probe: Res<Probe>) {
        match cell.0 {
            0 => thread::sleep(Duration::from_millis(5)),
            row if row >= ROWS / 2 => probe.meet(),
            _ => {}
        }
    }
    assert!(observe!(Auto: slow).threads.len() > 1);
}

#[test]
fn conflicting_systems_take_turns_in_listed_order() {
    #[system]
    fn tally<const N: u32>(_: Query<&mut Cell<N>>, _: ResMut<Tally<0>>, probe: Res<Probe>) {
        probe.linger(N);
    }
    #[system]
    fn spawner<const N: u32>(_: Spawn<Cell<N>>, probe: Res<Probe>) {
        probe.linger(N);
    }
    #[system]
    fn exclusive(world: &mut World<Lab>) {
        world.resource::<Probe>().linger(1);
    }
    systems! { Chain: [write::<0, 0>, write::<0, 1>] }
    for seen in [
        observe!(Always: write::<0, 0>, watch::<0, 1>, write::<0, 2>),
        observe!(Always: tally::<0>, tally::<1>, tally::<2>),
        observe!(Always: parallel[spawner::<0>, spawner::<1>], spawner::<2>),
        observe!(Always: write::<0, 0>, exclusive, write::<1, 2>),
        observe!(Always: parallel[parallel[Chain]], parallel[write::<0, 2>]),
    ] {
        assert_eq!(seen.order, [0, 1, 2]);
    }
}

#[test]
fn read_only_and_main_thread_systems_stay_in_order_on_the_calling_thread() {
    #[derive(SystemParam)]
    struct Wrapped<'a> {
        _screen: ResMut<'a, Screen>,
    }
    #[derive(Resource, Default)]
    #[resource(main_thread)]
    struct Screen;
    #[derive(Schema)]
    #[schema(components(Cell<0>, Cell<1>), resources(Probe, Screen))]
    struct Desk;

    #[system]
    fn delay(_: Query<&mut Cell<0>>) {}
    #[system(main_thread)]
    fn declared(_: Query<&mut Cell<1>>, probe: Res<Probe>) {
        probe.linger(1);
    }
    #[system]
    fn wrapped(_: Wrapped, probe: Res<Probe>) {
        probe.linger(2);
    }
    // Only the first has to wait for `delay`, yet the others may not overtake it.
    schedule! { Tick for Desk { update: [delay, watch::<0, 0>, parallel[declared, wrapped]] } }

    in_pool(4, || {
        let mut world = World::new();
        world.set_threading(Threading::Always);
        Tick::new().run(&mut world).unwrap();
        let expected = [0, 1, 2].map(|note| (note, thread::current().id()));
        assert_eq!(*world.resource::<Probe>().notes.lock().unwrap(), expected);
    });
}

#[test]
fn rows_stay_in_order_where_one_could_see_another() {
    macro_rules! ordered {
        ($(#[$system:meta] $name:ident($($parameter:ty),*);)*) => {[$({
            #[$system]
            fn $name(cell: &Cell<0>, probe: Res<Probe>, $(_: $parameter),*) {
                probe.row(cell.0);
            }
            observe!(Always: $name)
        }),*]};
    }
    for seen in ordered! {
        #[system] resource(ResMut<Tally<0>>);
        #[system] local(&mut Cell<1>, Local<u32>);
        #[system] query(Query<&mut Cell<1>>);
        #[system] spawn(Spawn<Odd>);
        #[system] read_only();
        #[system(serial)] serial(&mut Cell<1>);
        #[system(main_thread)] main_thread(&mut Cell<1>);
    } {
        assert!(seen.order.into_iter().eq(0..ROWS));
        assert_eq!(seen.threads.len(), 1);
    }
}

#[test]
fn one_thread_can_be_forced() {
    #[system]
    fn each(cell: &mut Cell<0>, probe: Res<Probe>) {
        probe.row(cell.0);
    }
    #[system]
    fn looped(mut cells: Query<&mut Cell<1>>, probe: Res<Probe>) {
        cells.par_for_each(|cell| probe.row(cell.0));
    }
    let seen = observe!(Single: each, looped, write::<2, 0>);
    assert_eq!(seen.threads, [seen.caller].into());
}

#[test]
fn parallel_loops_in_more_systems_than_threads_finish() {
    #[system]
    fn nested<const N: u32>(mut cells: Query<&mut Cell<N>>) {
        cells.par_for_each(|cell| cell.0 += 1);
    }
    schedule! { Tick for Lab { update: [parallel[nested::<0>, nested::<1>, nested::<2>]] } }
    for threads in [1, 2] {
        let (mut world, mut tick) = (lab(Threading::Always), Tick::new());
        in_pool(threads, || (0..50).try_for_each(|_| tick.run(&mut world))).unwrap();
        let cells = world.view::<(&Cell<0>, &Cell<1>, &Cell<2>)>();
        assert!(cells.iter().map(|(a, b, c)| [a.0, b.0, c.0]).eq((50..ROWS + 50).map(|n| [n; 3])));
    }
}

#[test]
fn a_workers_panic_reaches_the_caller_and_spoils_nothing() {
    #[derive(Debug, PartialEq)]
    struct Payload(u32);

    #[system]
    fn fragile(me: Entity, probe: Res<Probe>, fuse: Res<Tally<0>>, mut despawn: Despawn) {
        if fuse.0 != 0 {
            despawn.despawn(me);
            probe.meet();
            // The test itself makes the first note, from the calling thread.
            let caller = probe.notes.lock().unwrap()[0].1;
            if thread::current().id() != caller {
                panic_any(Payload(fuse.0));
            }
        }
    }
    #[system]
    fn grow(mut spawn: Spawn<Odd>) {
        spawn.spawn(Odd);
    }
    schedule! { Tick for Lab { update: [grow, fragile] } }

    in_pool(4, || {
        let (mut world, mut tick) = (lab(Threading::Always), Tick::new());
        world.resource::<Probe>().note(0);
        world.insert_resource(Tally::<0>(7));
        let payload = panic_of(|| tick.run(&mut world));
        assert_eq!(payload.downcast_ref(), Some(&Payload(7)));

        world.insert_resource(Tally::<0>(0));
        tick.run(&mut world).unwrap();
        assert_eq!(world.len(), ROWS as usize + 1, "only the second tick's commands apply");
    });
}

#[test]
fn a_tick_finishes_while_the_rest_of_its_pool_is_busy() {
    #[system]
    fn bump<const N: u32>(cell: &mut Cell<N>) {
        cell.0 += 1;
    }
    schedule! { Tick for Lab { update: [bump::<0>, bump::<1>] } }

    // Each thread ticks a world under a lock, and stays busy until all have finished. A thread
    // that took on the jobs below meanwhile would find the lock taken.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let (all_busy, lock) = (std::sync::Barrier::new(3), Arc::new(Mutex::new(())));
    let ticking = Arc::new(AtomicBool::new(false));
    let (report, intrusions) = channel();
    pool.broadcast(|_| {
        all_busy.wait();
        let (mut world, guard) = (lab(Threading::Always), lock.lock().unwrap());
        let (report, seen) = (report.clone(), ticking.clone());
        rayon::spawn(move || report.send(seen.load(SeqCst)).unwrap());
        ticking.store(true, SeqCst);
        Tick::new().run(&mut world).unwrap();
        ticking.store(false, SeqCst);
        drop(guard);
        all_busy.wait();
        assert!(world.view::<&Cell<1>>().iter().map(|cell| cell.0).eq(1..=ROWS));
    });
    assert_eq!(Vec::from_iter(intrusions.iter().take(3)), [false; 3]);
}

#[test]
fn a_caller_that_waits_for_a_helper_runs_no_other_job_of_the_pool() {
    static TICKING: AtomicBool = AtomicBool::new(false);
    static VERDICT: Mutex<Option<bool>> = Mutex::new(None);

    /// It runs on the helper, and keeps that away from the job which it spawns.
    #[system]
    fn dawdle(_: ResMut<Tally<0>>, probe: Res<Probe>) {
        probe.meet();
        let caller = probe.notes.lock().unwrap()[0].1;
        rayon::spawn(move || {
            let is_intruder = thread::current().id() == caller && TICKING.load(SeqCst);
            *VERDICT.lock().unwrap() = Some(is_intruder);
        });
        thread::sleep(Duration::from_millis(50));
    }
    #[system]
    fn stay(probe: Res<Probe>) {
        probe.meet();
    }
    schedule! { Tick for Lab { update: [stay, dawdle] } }

    in_pool(2, || {
        let mut world = lab(Threading::Always);
        world.resource::<Probe>().note(0);
        TICKING.store(true, SeqCst);
        Tick::new().run(&mut world).unwrap();
        TICKING.store(false, SeqCst);
        while VERDICT.lock().unwrap().is_none() {
            rayon::yield_now();
        }
    });
    assert_eq!(*VERDICT.lock().unwrap(), Some(false));
}

#[test]
fn a_caller_that_waits_for_a_system_helps_with_its_rows() {
    #[system]
    fn stay(probe: Res<Probe>) {
        probe.meet();
    }
    /// `stay` holds the caller until the one other thread has taken this.
    #[system]
    fn looped(mut cells: Query<&mut Cell<0>>, probe: Res<Probe>) {
        probe.meet();
        let rows = Probe::default();
        cells.par_for_each(|_| rows.meet());
        probe.note(rows.notes.into_inner().unwrap().len() as u32);
    }
    schedule! { Tick for Lab { update: [stay, looped] } }

    in_pool(2, || {
        let mut world = lab(Threading::Always);
        Tick::new().run(&mut world).unwrap();
        assert_eq!(world.resource::<Probe>().notes.lock().unwrap().last().unwrap().0, ROWS);
    });
}

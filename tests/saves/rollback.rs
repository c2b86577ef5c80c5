//! `clone` and `clone_from`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use ecs::prelude::*;
use ecs::save::Unknown;

use super::forms::{data, schema};
use super::game::*;
use crate::allocator::allocations;

#[test]
fn a_rollback_repeats_the_future_whichever_is_cloned_first() {
    for seed in 0..12 {
        let ((mut world, mut tick), mut recall) = (played(seed, seed as usize), Recall::new());
        recall.run(&mut world).unwrap();
        let play = |world: &mut World<Game>, tick: &mut Tick, recall: &mut Recall| {
            (0..6).for_each(|_| tick.run(world).and(recall.run(world)).unwrap());
            future(world, tick)
        };
        let world_first = (world.clone(), tick.clone(), recall.clone());
        let world_last = (recall.clone(), tick.clone(), world.clone());
        let expected = play(&mut world, &mut tick, &mut recall);

        world.clone_from(&world_first.0);
        tick.clone_from(&world_first.1);
        recall.clone_from(&world_first.2);
        assert_eq!(play(&mut world, &mut tick, &mut recall), expected);

        recall.clone_from(&world_last.0);
        tick.clone_from(&world_last.1);
        world.clone_from(&world_last.2);
        assert_eq!(play(&mut world, &mut tick, &mut recall), expected);
    }
}

#[test]
fn forks_run_side_by_side_and_can_be_restored_over_a_stranger() {
    let (mut world, mut tick) = played(1, 9);
    let (mut fork, mut fork_tick) = (world.clone(), tick.clone());
    let (mut stranger, mut stranger_tick) = played(2, 30);
    stranger.clone_from(&world);
    stranger_tick.clone_from(&tick);
    for _ in 0..3 {
        let expected = future(&mut world, &mut tick);
        assert_eq!(future(&mut fork, &mut fork_tick), expected);
        assert_eq!(future(&mut stranger, &mut stranger_tick), expected);
    }
}

#[test]
fn an_exclusive_system_can_try_a_future_out_and_take_it_back() {
    #[system]
    fn foresee(world: &mut World<Game>) {
        let mut tick = Tick::new();
        (0..5).for_each(|_| tick.run(world).unwrap());
        let snapshot = (world.clone(), tick.clone());
        let foreseen = future(world, &mut tick);
        world.clone_from(&snapshot.0);
        tick.clone_from(&snapshot.1);
        assert_eq!(future(world, &mut tick), foreseen);
    }
    #[system]
    fn count(_: Added<Position>, mut seen: ResMut<Scratch>) {
        seen.0 += 1;
    }
    schedule! { Outer for Game { update: [foresee, count] } }

    let (mut world, _) = played(5, 0);
    Outer::new().run(&mut world).unwrap();
    assert_eq!(world.resource::<Scratch>().0 as usize, world.view::<&Position>().count());
    assert_ne!(world.resource::<Scratch>().0, 0);
}

#[test]
fn tables_made_after_the_snapshot_leave_no_trace_in_the_order() {
    let mut world = World::<Game>::new();
    let snapshot = world.clone();
    world.spawn((Fuse(0), Ghost));
    world.spawn(Fuse(0));
    world.clone_from(&snapshot);
    let order = [world.spawn(Fuse(1)), world.spawn((Fuse(2), Ghost))];
    assert!(world.view_filtered::<Entity, With<Fuse>>().iter().eq(order));
}

#[test]
fn external_resources_inboxes_and_cursors_stay_with_the_world() {
    schedule! { Idle for Game {} }
    let mut world = World::<Game>::new();
    world.insert_resource(Window(1));
    let (inbox, mut cursor) = (world.inbox::<Hit>(4), world.subscribe::<Hit>());
    world.send(Hit(1)).unwrap();
    let snapshot = world.clone();
    assert!(snapshot.get_resource::<Window>().is_none());
    assert_eq!(world.read(&mut cursor).unwrap().count(), 1);

    world.insert_resource(Window(2));
    world.resource_mut::<Scratch>().0 = 7;
    world.clone_from(&snapshot);
    inbox.send(Hit(2)).unwrap();
    Idle::new().run(&mut world).unwrap();
    assert_eq!((world.get_resource::<Window>().unwrap().0, world.resource::<Scratch>().0), (2, 0));
    assert!(world.read(&mut cursor).unwrap().map(|hit| hit.0).eq([1, 2]));
}

#[test]
fn timers_and_fixed_stages_repeat_with_a_clock_that_is_rewound_too() {
    #[system]
    fn note(time: Time, mut hits: EventReader<Hit>, mut log: ResMut<Log>) {
        log.0.push(format!("{:?} {}", time.elapsed(), hits.read().count()));
    }
    schedule! { Fixed for Game { #[fixed(hz = 10)] update: [note] } }
    static MILLIS: AtomicU64 = AtomicU64::new(0);
    let play = |world: &mut World<Game>, tick: &mut Fixed, times: &[u64]| {
        for &now in times {
            MILLIS.store(now, Relaxed);
            tick.run(world).unwrap();
        }
        world.resource::<Log>().0.join(", ")
    };
    let (mut world, mut tick) = (World::<Game>::new(), Fixed::new());
    world.set_clock(|| Duration::from_millis(MILLIS.load(Relaxed)));
    world.timers().once(Delay::time(Duration::from_millis(150)), Hit(0)).unwrap();
    play(&mut world, &mut tick, &[0, 70]);
    let snapshot = (world.clone(), tick.clone());
    for _ in 0..2 {
        assert_eq!(play(&mut world, &mut tick, &[140, 210]), "140ms 0, 210ms 1");
        world.clone_from(&snapshot.0);
        tick.clone_from(&snapshot.1);
    }
}

mod renderer {
    use super::*;

    data! {
        #[derive(Component)]
        #[component(track)]
        struct Sprite(u32);
    }
    #[derive(Resource, Default)]
    #[resource(external)]
    struct Screen {
        sprites: Vec<u32>,
        resets: u32,
    }
    #[derive(Resource)]
    #[resource(external)]
    struct Rewind(Box<Restore>);
    type Restore = dyn Fn(&mut World<Scene>) + Send + Sync;
    schema!(Scene: components(Sprite), resources(Screen, Rewind));

    #[system]
    fn rewind(world: &mut World<Scene>) {
        if let Some(Rewind(restore)) = world.remove_resource() {
            restore(world);
        }
    }

    #[system]
    fn draw(restored: Restored, mut sprites: Changes<Sprite>, screen: Option<ResMut<Screen>>) {
        let mut screen = screen.unwrap();
        if restored.happened() {
            screen.sprites.clear();
            screen.resets += 1;
        }
        for change in sprites.read() {
            match change {
                Change::Added { value, .. } => screen.sprites.push(value.0),
                Change::Removed { value, .. } => screen.sprites.retain(|&shown| shown != value.0),
                Change::Updated { .. } => {}
            }
        }
    }

    schedule! { Render for Scene { update: [rewind, draw] } }

    #[test]
    fn a_schedule_that_is_left_behind_is_told_and_sees_everything_anew() {
        for (by_load, from_a_system) in [(false, false), (false, true), (true, false), (true, true)]
        {
            let (mut world, mut render) = (World::<Scene>::new(), Render::new());
            world.insert_resource(Screen::default());
            let mut show = |world: &mut World<Scene>| {
                render.run(world).unwrap();
                let screen = world.get_resource::<Screen>().unwrap();
                (screen.sprites.clone(), screen.resets)
            };
            let [first, _] = [1, 2].map(|n| world.spawn(Sprite(n)));
            assert_eq!(show(&mut world), (vec![1, 2], 0));
            let (snapshot, save) =
                (std::sync::Mutex::new(world.clone()), world.to_bytes().unwrap());
            world.despawn(first).unwrap();
            world.spawn(Sprite(3));
            assert_eq!(show(&mut world), (vec![2, 3], 0));

            let restore = move |world: &mut World<Scene>| match by_load {
                true => world.load(&save, Unknown::Refuse).unwrap(),
                false => world.clone_from(&snapshot.lock().unwrap()),
            };
            match from_a_system {
                true => drop(world.insert_resource(Rewind(Box::new(restore)))),
                false => restore(&mut world),
            }
            assert_eq!(show(&mut world), (vec![1, 2], 1));
            world.despawn(first).unwrap();
            assert_eq!(show(&mut world), (vec![2], 1));
        }
    }
}

mod steady {
    use super::*;

    #[derive(Component, Clone, Copy)]
    #[component(track, previous)]
    struct Speed(f32, f32);
    schema!(Plain: components(Position, Speed, Fuse, Poison, Team), relations(ChildOf), resources(Dice), events(Hit));

    #[system]
    fn drift(speed: &mut Speed, mut hits: EventWriter<Hit>) {
        speed.0 += speed.1;
        hits.send(Hit(1));
    }

    #[system]
    fn watch(mut speeds: Changes<Speed>, mut hits: EventReader<Hit>, mut seen: Local<usize>) {
        *seen += speeds.read().count() + hits.read().count();
    }

    #[system]
    fn burn(fuse: &mut Fuse) {
        fuse.0 += 1;
    }

    schedule! { Step for Plain { update: [watch, drift, #[budget(items = 7)] burn] } }

    #[test]
    fn clone_from_allocates_nothing() {
        let (mut world, mut tick) = (World::<Plain>::new(), Step::new());
        let root = world.spawn(());
        for n in 0..300 {
            let at = Position { x: 0.0, y: 0.0 };
            let entity = world.spawn((at, Speed(0.0, 1.0), Fuse(n), Poison(n), Team(n % 5)));
            world.link::<ChildOf>(entity, root).unwrap();
        }
        let mut snapshot = (world.clone(), tick.clone());
        for round in 0..12 {
            tick.run(&mut world).unwrap();
            let taking = allocations(|| {
                snapshot.0.clone_from(&world);
                snapshot.1.clone_from(&tick);
            });
            tick.run(&mut world).unwrap();
            let restoring = allocations(|| {
                world.clone_from(&snapshot.0);
                tick.clone_from(&snapshot.1);
            });
            assert!(round < 6 || (taking, restoring) == (0, 0), "{taking} and {restoring}");
        }
    }
}

#[test]
fn a_clone_that_panics_leaks_nothing_and_leaves_a_usable_world() {
    #[derive(Component)]
    struct Brittle(Arc<()>, bool);
    impl Clone for Brittle {
        fn clone(&self) -> Self {
            assert!(!self.1, "this one can't be cloned");
            Self(self.0.clone(), false)
        }
    }
    schema!(Glass: components(Brittle, Fuse));

    let token = Arc::new(());
    let (mut source, mut world) = (World::<Glass>::new(), World::<Glass>::new());
    source.spawn(Brittle(token.clone(), false));
    source.spawn_batch([false, true].map(|breaks| (Brittle(token.clone(), breaks), Fuse(0))));
    world.spawn(Brittle(token.clone(), false));
    assert!(catch_unwind(AssertUnwindSafe(|| world.clone_from(&source))).is_err());
    assert_eq!((Arc::strong_count(&token), world.len()), (4, 0));
    world.spawn(Brittle(token.clone(), false));
    drop((source, world));
    assert_eq!(Arc::strong_count(&token), 1);
}

//! Saves of format 1, which every later release must open. Never change the files, the shapes of
//! these types or what is expected here: give a new format new files.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use ecs::prelude::*;

use super::forms::{FORMS, Form, data, schema};

const CHECKSUM: u64 = 0xa105_a6ba_a9df_a4a9;
const FAST_CHECKSUM: u64 = 0x493a_ba95_b432_c19d;

data! {
    #[derive(Component, Copy)]
    #[component(track, toggle)]
    struct Position { x: f32, y: f32 }
    #[derive(Component)]
    #[component(sparse, track)]
    struct Curse(u8);
    #[derive(Component, Eq, Hash)]
    #[component(key, name = "slug")]
    struct Slug(String);
    #[derive(Component, Eq, Hash)]
    #[component(index, version = 2)]
    struct Team(u8);
    #[derive(Component)]
    struct Tagged<T>(T);
    #[derive(Component)]
    struct Hero;
    enum Shape { Dot, Ball(f64), Pair(u8, i8), Box { side: u16 } }
    #[derive(Component)]
    struct Everything {
        signed: (i8, i16, i32, i64, i128),
        unsigned: (u8, u16, u32, u64, u128),
        floats: (f32, f64, f64),
        others: (bool, char, (), [u8; 2]),
        bytes: std::ffi::CString,
        friends: Vec<Option<Entity>>,
        shapes: BTreeMap<String, Shape>,
        set: HashSet<u8>,
    }
    #[derive(Resource, Default)]
    struct Log(Vec<String>);
    #[derive(Resource, Default)]
    enum Mode { #[default] Menu, Playing }
    #[derive(Event)]
    struct Hit(u32);
}
#[derive(Relation)]
#[relation(acyclic)]
struct ChildOf;
schema!(Realm: components(Position, Curse, Slug, Team, Tagged<u8>, Hero, Everything),
    relations(ChildOf), resources(Log, Mode), events(Hit));

#[system]
fn begin(time: Time, mut log: ResMut<Log>) {
    log.0.push(format!("tick {} at {:?}", time.ticks(), time.elapsed()));
}

#[system]
fn follow(me: Entity, _: Changed<Position>, mut log: ResMut<Log>) {
    log.0.push(format!("moved {me}"));
}

#[system]
fn mirror(mut curses: Changes<Curse>, mut log: ResMut<Log>) {
    log.0.extend(curses.read().map(|change| match change {
        Change::Added { value, .. } => format!("+{}", value.0),
        Change::Updated { current, .. } => format!("~{}", current.0),
        Change::Removed { value, .. } => format!("-{}", value.0),
    }));
}

#[system]
fn listen(mut hits: EventReader<Hit>, mut log: ResMut<Log>) {
    log.0.extend(hits.read().map(|hit| format!("hit {}", hit.0)));
}

#[system]
fn overhear(mut hits: EventReader<Hit>, mut log: ResMut<Log>) {
    log.0.extend(hits.read().map(|hit| format!("overheard {}", hit.0)));
}

schedule! {
    Tick for Realm {
        #[once] start: [begin],
        #[on_enter(Mode::Playing)] enter: [begin],
        #[fixed(hz = 1)] step: [begin],
        off: [begin],
        update: [#[budget(items = 1)] follow, #[budget(items = 2)] mirror, listen],
        #[every(3)] rare: [overhear],
    }
}

fn run_at(world: &mut World<Realm>, tick: &mut Tick, millis: u64) {
    let readings = std::sync::atomic::AtomicU64::new(0);
    // The first reading is the one that the world counts from.
    world.set_clock(move || {
        Duration::from_millis(readings.swap(millis, std::sync::atomic::Ordering::Relaxed))
    });
    tick.run(world).unwrap();
}

/// The world that the files were written from.
fn original() -> Result<(World<Realm>, Tick), ecs::Error> {
    let (mut world, mut tick) = (World::with_resources(Mode::Playing), Tick::new());
    tick.set_enabled(Tick::OFF, false);
    let first = world.spawn(());
    world.despawn(first)?;
    let [hero, gone, b, c, d] = [1, 2, 3, 4, 5]
        .map(|n| world.spawn((Position { x: n.into(), y: -0.1 }, Curse(n), Team(n % 2))));
    let shapes = [Shape::Dot, Shape::Ball(0.25), Shape::Pair(1, -1), Shape::Box { side: 300 }];
    let everything = Everything {
        signed: (i8::MIN, i16::MIN, i32::MIN, i64::MIN, i128::MIN),
        unsigned: (u8::MAX, u16::MAX, u32::MAX, u64::MAX, u128::MAX),
        floats: (f32::NAN, f64::NEG_INFINITY, -0.0),
        others: (true, '名', (), [1, 2]),
        bytes: c"raw".into(),
        friends: vec![Some(c), None, Some(gone)],
        shapes: ["a", "b", "c", "d"].map(String::from).into_iter().zip(shapes).collect(),
        set: [7].into(),
    };
    world.insert(hero, (Hero, Slug("Zoë".into()), Tagged(9_u8), everything, Team(0)))?;
    world.insert(hero, Team(1))?;
    world.set_enabled::<Position>(b, false)?;
    world.link::<ChildOf>(d, hero).and(world.link::<ChildOf>(b, hero))?;
    world.timers().repeat(Delay::ticks(2).owned_by(hero), Hit(20))?;
    run_at(&mut world, &mut tick, 0);
    world.timers().once(Delay::time(Duration::from_secs(1)), Hit(30))?;
    world.send(Hit(1))?;
    run_at(&mut world, &mut tick, 700);
    world.despawn(gone)?;
    world.get_mut::<Curse>(hero).unwrap().0 = 6;
    world.send(Hit(2))?;
    world.resource_mut::<Log>().0 = vec!["saved".into()];
    tick.record_progress(&mut world)?;
    Ok((world, tick))
}

fn story(world: &mut World<Realm>, tick: &mut Tick) -> String {
    [400, 0, 0].into_iter().for_each(|millis| run_at(world, tick, millis));
    let hero = world.lookup::<Slug>().get(&Slug("Zoë".into())).unwrap();
    let lists: [Vec<Entity>; 5] = [
        world.view_filtered::<Entity, With<Position>>().iter().collect(),
        world.view_filtered::<Entity, With<Curse>>().iter().collect(),
        world.lookup::<Team>().all(&Team(1)).collect(),
        world.links::<ChildOf>().sources(hero).collect(),
        world.spawn_batch([(); 2]).collect(),
    ];
    format!("{}; {lists:?}", world.resource::<Log>().0.join(", "))
}

/// It also runs as a program in WebAssembly, so it reads no file.
#[cfg_attr(test, test)]
pub fn every_release_opens_the_saves_of_format_1() {
    const STORY: &str = "saved, tick 3 at 1.1s, moved 3v1, +5, -2, hit 2, hit 30, moved 4v1, ~6, \
        hit 20, overheard 1, overheard 20, overheard 2, overheard 30, overheard 20; \
        [[4v1, 3v1, 0v2], [0v2, 4v1, 2v1, 3v1], [2v1, 4v1, 0v2], [4v1, 2v1], [1v2, 5v1]]";
    let files: [&[u8]; 3] = [
        include_bytes!("fixtures/format1.save"),
        include_bytes!("fixtures/format1.json"),
        include_bytes!("fixtures/format1.ron"),
    ];
    let (mut world, mut tick) = original().unwrap();
    for (form, file) in FORMS.into_iter().zip(files) {
        let mut loaded: World<Realm> = form.open(file).unwrap();
        assert_eq!(loaded.checksum(), Ok(CHECKSUM), "{form:?}");
        assert_eq!(loaded.fast_checksum(), Ok(FAST_CHECKSUM), "{form:?}");
        assert_eq!(Form::Json.save(&loaded), Form::Json.save(&world), "{form:?}");
        assert_eq!(story(&mut loaded, &mut Tick::new()), STORY, "{form:?}");
    }
    assert_eq!((world.checksum(), &*story(&mut world, &mut tick)), (Ok(CHECKSUM), STORY));
}

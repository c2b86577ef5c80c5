use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use ecs::inspect::Stepper;
use ecs::prelude::*;
use ecs::{Random, Seed};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Drawn(Vec<u64>);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Plate(u32);
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Log(Vec<u64>);

#[derive(Schema)]
#[schema(components(Drawn, Plate), resources(Seed, Log))]
struct Casino;

#[system]
fn draw(drawn: &mut Drawn, mut random: Random) {
    drawn.0.push(random.u64());
}

#[system]
fn draw_once(mut log: ResMut<Log>, mut random: Random) {
    log.0.push(random.u64());
}

#[system]
fn draw_for<C: Component>(_: With<C>, mut log: ResMut<Log>, mut random: Random) {
    log.0.push(random.u64());
}

mod elsewhere {
    use super::*;

    #[system]
    pub fn draw(drawn: &mut Drawn, mut random: Random) {
        drawn.0.push(random.u64());
    }
}

schedule! { Alone for Casino { update: [draw] } }

fn casino(seed: u64, entities: u32) -> World<Casino> {
    let mut world = World::with_resources(Seed(seed));
    world.spawn_batch((0..entities).map(|number| (Drawn::default(), Plate(number))));
    world
}

fn drawn(world: &World<Casino>) -> Vec<u64> {
    world.view::<&Drawn>().iter().flat_map(|drawn| drawn.0.clone()).collect()
}

#[track_caller]
fn assert_distinct(count: usize, draws: impl IntoIterator<Item = u64>) {
    let draws = Vec::from_iter(draws);
    assert_eq!((draws.len(), HashSet::<_>::from_iter(&draws).len()), (count, count));
}

#[test]
fn each_seed_entity_system_and_run_has_a_stream_of_its_own() {
    schedule! {
        Tick for Casino {
            first: [draw, elsewhere::draw, draw_once, draw_for<Drawn>, draw_for<Plate>],
            second: [draw],
        }
    }
    let all = (0..3).flat_map(|seed| {
        let (mut world, mut tick) = (casino(seed, 70), Tick::new());
        for _ in 0..2 {
            tick.run(&mut world).unwrap();
            tick.run_stage(Tick::SECOND, &mut world).unwrap();
            world.run::<draw>().unwrap();
            world.run_with::<draw_once>(());
        }
        let one = world.view::<Entity>().iter().next().unwrap();
        world.run_on::<draw>(one).unwrap();
        [drawn(&world), world.resource::<Log>().0.clone()].concat()
    });
    assert_distinct(3 * (2 * (7 * 70 + 2) + 1), all);
}

#[test]
fn two_parameters_of_one_system_differ() {
    #[derive(SystemParam)]
    struct Luck {
        random: Random,
    }

    #[system]
    fn draw_thrice(
        drawn: &mut Drawn,
        mut own: Random,
        mut luck: Luck,
        mut set: ParamSet<(Random, Res<Log>)>,
    ) {
        drawn.0.extend([own.u64(), luck.random.u64(), set.p0().u64(), set.p0().u64()]);
    }

    let mut world = casino(1, 5);
    world.run::<draw_thrice>().unwrap();
    assert_distinct(20, drawn(&world));
}

#[test]
fn other_systems_schedules_and_the_pace_of_ticks_change_no_draw() {
    #[condition]
    fn by_chance(mut random: Random) -> bool {
        random.chance(0.5)
    }

    schedule! { Crowded for Casino { update: [draw_once, draw_for<Plate>, draw, #[run_if(by_chance)] draw_once] } }
    schedule! { Other for Casino { update: [draw_once] } }
    schedule! { Paced for Casino { #[fixed(hz = 10)] update: [draw] } }

    let (mut alone, mut tick) = (casino(5, 3), Alone::new());
    (0..4).for_each(|_| tick.run(&mut alone).unwrap());

    let (mut crowded, mut tick, mut other) = (casino(5, 3), Crowded::new(), Other::new());
    (0..4).for_each(|_| tick.run(&mut crowded).and_then(|()| other.run(&mut crowded)).unwrap());
    assert_eq!(drawn(&crowded), drawn(&alone));

    // All four steps are catch-up steps of two ticks.
    let (mut paced, mut tick, now) = (casino(5, 3), Paced::new(), Arc::new(AtomicU64::new(0)));
    let clock = Arc::clone(&now);
    paced.set_clock(move || Duration::from_millis(clock.load(Relaxed)));
    for millis in [0, 200, 400] {
        now.store(millis, Relaxed);
        tick.run(&mut paced).unwrap();
    }
    assert_eq!(drawn(&paced), drawn(&alone));
    assert_distinct(12, drawn(&paced));

    let mut stepper = Stepper::new(Crowded::new(), casino(5, 3));
    for _ in 0..4 {
        while stepper.step().unwrap().is_some() {}
    }
    assert_eq!(drawn(stepper.world()), drawn(&alone));
}

#[test]
fn draws_repeat_after_a_rollback_or_a_load_in_any_form() {
    let mut world = casino(9, 3);
    Alone::new().run(&mut world).unwrap();
    world.run::<draw>().unwrap();
    let future = |mut world: World<Casino>| {
        world.run::<draw>().unwrap();
        Alone::new().run(&mut world).unwrap();
        drawn(&world)
    };

    let (mut rewound, mut from_database) = (casino(0, 9), World::new());
    (0..5).for_each(|_| rewound.run::<draw>().unwrap());
    rewound.clone_from(&world);
    let folder = tempfile::tempdir().unwrap();
    let mut database = ecs::sqlite::Database::open(folder.path().join("casino.db")).unwrap();
    database.save(&world).unwrap();
    database.load_into(&mut from_database).unwrap();
    let mut from_bytes = World::from_bytes(&world.to_bytes().unwrap()).unwrap();
    from_bytes.forget_progress();
    let from_text = serde_json::from_str(&serde_json::to_string(&world).unwrap()).unwrap();

    let copies = [world.clone(), rewound, from_bytes, from_text, from_database];
    let expected = future(world);
    assert_distinct(12, expected.clone());
    assert_eq!(copies.map(future), [(); 5].map(|()| expected.clone()));
}

#[test]
fn a_keyed_stream_follows_the_id_and_not_the_handle() {
    #[system]
    fn draw_by_plate(drawn: &mut Drawn, plate: &Plate, mut random: Random) {
        (0..plate.0).for_each(|_| _ = random.u32());
        for mut keyed in [0, 64].map(|shift| random.keyed(u128::from(plate.0 + 1) << shift)) {
            drawn.0.extend([keyed.u64(), keyed.u64()]);
        }
    }

    let (mut one, mut other) = (casino(2, 4), casino(2, 0));
    other.spawn_batch((0..7).map(Plate));
    other.spawn_batch((0..4).map(|number| (Drawn::default(), Plate(number))));
    for world in [&mut one, &mut other] {
        (0..2).for_each(|_| world.run::<draw_by_plate>().unwrap());
    }
    assert_eq!(drawn(&one), drawn(&other));
    assert_distinct(32, drawn(&one));
}

#[test]
fn a_stream_is_the_published_generator() {
    let mut random = Random::new(0);
    assert_eq!([random.u32(), random.u32()], [0x6b20_0159, 0x99ba_4efe]);
    assert_eq!(Random::new(0).u64(), 0x99ba_4efe_6b20_0159);
}

/// Pearson's test at about five deviations.
#[track_caller]
fn assert_even(bins: usize, mut bin: impl FnMut(&mut Random) -> usize) {
    const EACH: usize = 500;
    let (mut counts, mut random) = (vec![0.0; bins], Random::new(3));
    (0..bins * EACH).for_each(|_| counts[bin(&mut random)] += 1.0);
    let statistic: f64 =
        counts.iter().map(|count: &f64| (count - EACH as f64).powi(2) / EACH as f64).sum();
    assert!(statistic < bins as f64 + 5.0 * (2.0 * bins as f64).sqrt(), "{counts:?}");
}

#[test]
fn draws_are_even() {
    assert_even(16, |random| (random.f32() * 16.0) as usize);
    assert_even(16, |random| (random.f64() * 16.0) as usize);
    assert_even(7, |random| random.range(0..7));
    assert_even(7, |random| (random.range(-3..=3_i8) + 3) as usize);
    assert_even(256, |random| random.range(0..=u8::MAX).into());
    assert_even(3, |random| (random.range(0..3_u64 << 62) >> 62) as usize);
    assert_even(2, |random| random.range(i64::MIN..=i64::MAX).is_negative().into());
    assert_even(2, |random| random.range(f32::MIN..f32::MAX).is_sign_negative().into());
    assert_even(10, |random| (random.range(-5.0..5.0_f64) + 5.0) as usize);
    assert_even(2, |random| random.chance(0.5).into());
    assert_even(3, |random| *random.choose(&[0, 1, 2]).unwrap());
    assert_even(6, |random| {
        let mut items = [0, 1, 2];
        random.shuffle(&mut items);
        items[0] * 2 + usize::from(items[1] < items[2])
    });
    // Neighbouring streams are unrelated.
    let mut stream = 0;
    assert_even(16, |_| {
        stream += 2;
        (Random::with_stream(1, stream).u32() % 4 * 4
            + Random::with_stream(1, stream + 1).u32() % 4) as usize
    });
}

#[test]
fn normal_draws_have_their_mean_deviation_and_tails() {
    let mut random = Random::new(4);
    let singles = Vec::from_iter((0..20_000).map(|_| f64::from(random.normal(10.0_f32, 2.0))));
    let doubles = Vec::from_iter((0..20_000).map(|_| random.normal(10.0, 2.0)));
    for draws in [singles, doubles] {
        let mean_of =
            |of: fn(f64) -> f64| draws.iter().map(|&it| of(it - 10.0)).sum::<f64>() / 20_000.0;
        assert!(mean_of(|it| it).abs() < 0.06 && (mean_of(|it| it * it) - 4.0).abs() < 0.16);
        assert!((mean_of(|it| (it.abs() > 4.0).into()) - 0.0455).abs() < 0.006);
    }
}

#[test]
#[allow(clippy::reversed_empty_ranges, reason = "that is the test")]
fn odd_arguments_have_their_documented_results() {
    let mut random = Random::new(5);
    for _ in 0..100 {
        assert_eq!(
            [random.range(4..4), random.range(4..-9), random.range(4..=3), random.range(4..5)],
            [4; 4]
        );
        assert_eq!(
            [random.range(1.0..1.0), random.range(1.0..=0.0), random.range(1.0..1.0_f32.next_up())],
            [1.0; 3]
        );
        let endless = [0.0..f64::INFINITY, f64::NEG_INFINITY..0.0, 0.0..f64::NAN, f64::NAN..0.0];
        assert!(endless.into_iter().all(|range| !random.range(range).is_finite()));
        assert_eq!(
            [0.0, -1.0, f32::NAN, 1.0, 2.0].map(|it| random.chance(it)),
            [false, false, false, true, true]
        );
    }
    assert_eq!(random.choose::<u8>(&[]), None);
    random.shuffle::<u8>(&mut []);
}

#[test]
fn the_distributions_of_rand_work() {
    use rand::distr::{Distribution, Uniform};
    use rand::{Rng, RngExt};

    let die = Uniform::new_inclusive(1, 6).unwrap();
    assert_even(6, |random| die.sample(random) - 1);
    assert_even(2, |random| random.random_bool(0.5).into());
    let mut bytes = [0; 5];
    Random::new(0).fill_bytes(&mut bytes);
    assert_eq!(bytes, [0x59, 0x01, 0x20, 0x6b, 0xfe]);
}

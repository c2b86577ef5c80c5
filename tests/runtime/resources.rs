//! Resources, and members that come from other schemas.

use std::rc::Rc;

use ecs::prelude::*;

#[derive(Resource, Debug, Default, PartialEq)]
struct Score(u32);
#[derive(Resource, Debug, PartialEq)]
#[repr(align(256))]
struct Seed(u64);
#[derive(Resource, Debug, Default, PartialEq)]
#[resource(external)]
struct Window(u32);
#[derive(Resource, Default)]
#[resource(main_thread)]
struct Canvas(Rc<u32>);

#[derive(Component, Debug, PartialEq)]
#[component(module = Physics)]
struct Weight(u32);
#[derive(Resource)]
#[resource(module = Physics)]
struct Gravity(u32);
#[derive(Schema)]
#[schema(components(Weight), resources(Gravity))]
struct Physics;

#[derive(Component, Debug, PartialEq)]
struct Age(u32);
#[derive(Schema)]
#[schema(components(Age), resources(Score, Seed, Window, Canvas), include(Physics))]
struct Game;

fn game() -> World<Game> {
    World::with_resources((Gravity(10), Seed(7)))
}

#[test]
fn resources_start_as_given_or_as_their_defaults() {
    let mut world = game();
    assert_eq!((world.resource::<Score>(), world.resource::<Seed>()), (&Score(0), &Seed(7)));
    world.resource_mut::<Score>().0 = 3;
    world.clear();
    assert_eq!(world.insert_resource(Score(4)), Some(Score(3)));

    let world = World::<Game>::with_resources((Score(5), Seed(1), Window(2), Gravity(0)));
    assert_eq!((world.resource::<Score>(), world.get_resource()), (&Score(5), Some(&Window(2))));
}

#[test]
fn an_external_resource_comes_and_goes() {
    #[system]
    fn widen(window: Option<ResMut<Window>>) {
        window.into_iter().for_each(|mut window| window.0 += 1);
    }
    #[system]
    fn measure(window: Option<Res<Window>>, mut score: ResMut<Score>) {
        score.0 = window.map_or(99, |window| window.0);
    }
    schedule! { Tick for Game { update: [widen, measure] } }

    let (mut world, mut tick) = (game(), Tick::new());
    tick.run(&mut world).unwrap();
    assert_eq!(world.resource::<Score>(), &Score(99), "it is absent, though it has a default");

    assert_eq!(world.insert_resource(Window(1)), None);
    tick.run(&mut world).unwrap();
    assert_eq!(world.resource::<Score>(), &Score(2));
    assert_eq!(world.remove_resource(), Some(Window(2)));
    assert_eq!(world.get_resource_mut::<Window>(), None);
}

#[test]
fn systems_reach_aligned_and_main_thread_resources() {
    #[system]
    fn paint(seed: Res<Seed>, mut canvas: ResMut<Canvas>) {
        canvas.0 = Rc::new(seed.0 as u32);
    }
    let mut world = game();
    world.run::<paint>().unwrap();
    assert_eq!(*world.resource::<Canvas>().0, 7);
}

#[test]
fn one_system_serves_a_module_and_the_schema_that_includes_it() {
    #[system]
    fn weigh(weight: &mut Weight, gravity: Res<Gravity>) {
        weight.0 *= gravity.0;
    }
    let (mut whole, mut part) = (game(), World::<Physics>::with_resources(Gravity(2)));
    let (big, small) = (whole.spawn((Age(1), Weight(3))), part.spawn(Weight(3)));
    whole.run::<weigh>().unwrap();
    part.run::<weigh>().unwrap();
    assert_eq!((whole.remove(big), whole.remove(big)), (Ok(Age(1)), Ok(Weight(30))));
    assert_eq!(part.remove(small), Ok(Weight(6)));
}

mod in_a_kernel {
    use std::sync::atomic::AtomicU32;
    use std::sync::atomic::Ordering::Relaxed;

    use ecs::prelude::*;

    #[derive(Component)]
    struct Total(u32);
    #[derive(Resource, Default)]
    struct Small<const N: u32>(u32);
    #[derive(Resource, Default)]
    struct Large([[u32; 32]; 2]);
    #[derive(Resource, Default)]
    struct Counter(AtomicU32);
    #[derive(Schema)]
    #[schema(components(Total))]
    #[schema(resources(Small<0>, Small<1>, Small<2>, Small<3>, Small<4>, Small<5>, Large, Counter))]
    struct Game;

    type Five<'a> = (
        Res<'a, Small<0>>,
        Res<'a, Small<1>>,
        Res<'a, Small<2>>,
        Res<'a, Small<3>>,
        Res<'a, Small<4>>,
    );

    #[system]
    fn add(
        total: &mut Total,
        (large, counter): (Res<Large>, Res<Counter>),
        mut set: ParamSet<(Res<Small<5>>, ResMut<Small<5>>)>,
        (a, b, c, d, e): Five,
    ) {
        set.p1().0 += 100_000;
        total.0 = a.0 + b.0 + c.0 + d.0 + e.0 + large.0[1][31] + set.p0().0;
        counter.0.fetch_add(1, Relaxed);
    }

    /// An optimised kernel reads small resources from copies.
    #[test]
    fn each_resource_is_read_as_it_is_now() {
        let small = (Small::<0>(1), Small::<1>(2), Small::<2>(4), Small::<3>(8), Small::<4>(16));
        let mut world = World::<Game>::with_resources(small);
        world.resource_mut::<Large>().0[1][31] = 32;
        world.spawn_batch([Total(0), Total(0)]);
        world.run::<add>().unwrap();
        assert!(world.view::<&Total>().iter().map(|total| total.0).eq([100_063, 200_063]));
        assert_eq!(world.resource::<Counter>().0.load(Relaxed), 2);
    }
}

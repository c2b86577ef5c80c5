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

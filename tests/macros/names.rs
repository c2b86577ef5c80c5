//! Raw identifiers, patterns, types that come as fragments, and types that name each other.

use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
#[component(split)]
struct r#Kind {
    r#type: u8,
    r#ref: u8,
}

#[derive(Bundle)]
struct Thing {
    r#struct: r#Kind,
}

#[derive(Schema)]
#[schema(components(r#Kind))]
struct Game;

#[system]
fn r#move(Kind { r#type, r#ref }: &mut Kind, (_, mut r#loop): (Entity, Local<u8>)) {
    *r#loop += 1;
    *r#ref = *r#type + *r#loop;
}

macro_rules! refuse_above {
    ($visibility:vis $name:ident, $term:ty, $limit:expr, after $other:path) => {
        #[system(after = $other)]
        $visibility fn $name(kind: $term) -> Result<(), &'static str> {
            if kind.r#ref > $limit { Err("too high") } else { Ok(()) }
        }

        schedule! { $visibility Tick for Game { r#loop: [$other, $name] } }
    };
}

refuse_above!(r#try, Ref<Kind>, 5, after r#move);

#[test]
fn raw_identifiers_work_and_are_shown_plain() {
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    world.spawn(Thing { r#struct: Kind { r#type: 4, r#ref: 0 } });
    tick.run_stage(Tick::LOOP, &mut world).unwrap();
    let error = tick.run(&mut world).unwrap_err().to_string();
    assert!(error.contains("`try`"), "{error}");
    assert_eq!(format!("{:?}", Tick::LOOP), "loop");
}

#[test]
fn everything_can_be_declared_inside_a_function() -> Result<(), ecs::Error> {
    #[derive(Resource, Default)]
    struct Count(u8);

    #[derive(Schema)]
    #[schema(resources(Count))]
    struct Inner;

    #[system]
    fn count(mut count: ResMut<Count>) {
        count.0 += 1;
    }

    schedule! { Twice for Inner { update: [count, count] } }

    let mut world = World::<Inner>::new();
    Twice::new().run(&mut world)?;
    assert_eq!(world.resource::<Count>().0, 2);
    Ok(())
}

#[test]
fn a_resource_can_hold_worlds_of_its_own_schema() {
    #[derive(Resource, Default)]
    struct Rooms(Vec<World<House>>);

    #[derive(Schema)]
    #[schema(resources(Rooms))]
    struct House;

    let mut house = World::<House>::new();
    house.resource_mut::<Rooms>().0.push(World::new());
    let rooms = std::thread::spawn(move || house.resource::<Rooms>().0.len());
    assert_eq!(rooms.join().unwrap(), 1);
}

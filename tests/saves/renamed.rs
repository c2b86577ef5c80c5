//! Members that have an earlier name.

use ecs::prelude::*;
use ecs::save::{Member, MemberKind};

use super::forms::{FORMS, data, schema};
use super::stores::{STORES, assert_refused};

/// The same members, with their own names and options.
macro_rules! game {
    ($hp:ident($($a:tt)*) $held:ident($($b:tt)*) $gold:ident($($c:tt)*) $hit:ident($($d:tt)*)) => {
        use super::*;
        data! {
            #[derive(Component)] #[component(toggle, track, $($a)*)] pub struct $hp(u8);
            #[derive(Relation, Default)] #[relation(data, $($b)*)] pub struct $held(u8);
            #[derive(Resource, Default)] #[resource($($c)*)] pub struct $gold(u8);
            #[derive(Event)] #[event($($d)*)] pub struct $hit(u8);
        }
        #[derive(Schema)]
        #[schema(components($hp), relations($held), resources($gold), events($hit))]
        pub struct Game;

        #[system]
        fn count(_: Added<$hp>, mut gold: ResMut<$gold>) {
            gold.0 += 1;
        }
        schedule! { pub Tick for Game { update: [count] } }

        pub fn world() -> World<Game> {
            let (mut world, mut tick) = (World::new(), Tick::new());
            let [one, other] = [2, 3].map(|hp| world.spawn($hp(hp)));
            world.link_with(one, other, $held(4)).unwrap();
            world.timers().repeat(Delay::ticks(3), $hit(5)).unwrap();
            tick.run(&mut world).unwrap();
            world.set_enabled::<$hp>(other, false).unwrap();
            tick.record_progress(&mut world).unwrap();
            world
        }
    };
}

mod first {
    game!(Hp() Held() Gold() Hit());
}

mod second {
    game!(Life(was = "Hp") Held() Gold() Hit());
}

mod third {
    game!(Health(was = "Hp", was = "Life") HeldBy(was = "Held") Purse(was = "Gold") Blow(was = "Hit"));
}

#[test]
fn each_earlier_name_loads_and_the_schedule_goes_on() {
    for store in STORES {
        for loaded in [store.carry(&first::world()), store.carry(&second::world())] {
            let mut loaded: World<third::Game> = loaded.unwrap();
            assert_eq!(loaded.checksum(), third::world().checksum(), "{store:?}");
            third::Tick::new().run(&mut loaded).unwrap();
            assert_eq!(
                format!("{:?}", *loaded.resource::<third::Purse>()),
                "Purse(2)",
                "{store:?}"
            );
        }
    }
}

#[test]
fn the_new_name_is_the_one_that_is_written() {
    for form in FORMS {
        let loaded: World<third::Game> = form.carry(&first::world()).unwrap();
        let file = String::from_utf8_lossy(&form.save(&loaded)).into_owned();
        assert!(["Health", "HeldBy", "Purse", "Blow"].iter().all(|name| file.contains(name)));
        assert!(!["Hp", "Gold", "Hit"].iter().any(|name| file.contains(name)), "{file}");
    }
    let member = Member::<third::Game>::find(MemberKind::Component, "Hp").unwrap();
    assert_eq!((member.name(), member.earlier_names()), ("Health", &["Hp", "Life"][..]));
}

#[test]
fn data_under_both_names_is_refused() {
    data! {
        #[derive(Component)] struct Hp(u8);
        #[derive(Component)] struct Health(u8);
        #[derive(Component)] #[component(name = "Health", was = "Hp")] struct Joined(u8);
    }
    schema!(Both: components(Hp, Health));
    schema!(One: components(Joined));
    let mut world = World::<Both>::new();
    let entity = world.spawn(Hp(1));
    for store in STORES {
        assert_eq!(store.carry::<One>(&world).unwrap().get::<Joined>(entity).unwrap().0, 1);
    }
    world.insert(entity, Health(2)).unwrap();
    for store in STORES {
        assert_refused(store, store.carry::<One>(&world), &["`Health`"]);
    }
}

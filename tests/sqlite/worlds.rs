use ecs::prelude::*;
use ecs::sqlite::{Database, DatabaseErrorKind};
use proptest::prelude::*;

use super::game::*;

#[test]
fn each_field_has_a_typed_column_and_the_view_joins_them() -> Outcome {
    let (file, mut database, mut world, [ada, bob]) = saved_pair();
    let resist = vec![Element::Fire, Element::Acid { strength: 2 }];
    world.insert(ada, (Armour { rating: 7, resist }, Polished, Foe(bob), at(0.1)))?;
    world.set_enabled::<Position>(bob, false)?;
    database.save(&world)?;
    assert_eq!(
        file.select("SELECT name, type FROM pragma_table_info('Armour')"),
        "entity|INTEGER\nrating|INTEGER\nresist|JSON TEXT\nenabled|BOOLEAN\nshared|BOOLEAN"
    );
    assert_eq!(
        file.select(
            "SELECT slug, Position, Position_x, Armour_resist, Polished, Foe_value FROM entity_view ORDER BY id"
        ),
        "ada|1|0.1|[\"Fire\",{\"Acid\":{\"strength\":2}}]|1|1v1\nbob|0|2.0|[]||"
    );
    Ok(())
}

#[test]
fn one_call_reads_an_entity_by_its_slug() -> Outcome {
    let (file, _, world, [_, bob]) = saved_pair();
    let (mut database, mut other) = (file.open(), World::new());
    assert_eq!(database.record("bob")?, world.record(bob)?);
    let copy = database.spawn("bob", &mut other)?;
    assert_eq!(*other.get::<Armour>(copy).unwrap(), armour(2));
    assert_eq!(database.record("eve").unwrap_err().to_string(), "nothing has the slug `eve`");
    assert_eq!(database.entity("bob").unwrap_err().kind(), DatabaseErrorKind::NoSuchSlug);
    database.load_into(&mut other)?;
    assert_eq!(database.entity("bob")?, bob);
    assert_same(&other, &world);
    Ok(())
}

#[test]
fn slugs_are_unique_and_can_be_swapped_or_used_again() -> Outcome {
    let (file, mut database, mut world, [ada, bob]) = saved_pair();
    world.insert(bob, armour(9))?;
    let error = database.save_with_slugs(&world, &[(bob, "ada")]).unwrap_err();
    assert_eq!(error.kind(), DatabaseErrorKind::DuplicateSlug);
    assert_eq!(
        file.select("SELECT slug, Armour_rating FROM entity_view ORDER BY id"),
        "ada|1\nbob|2"
    );

    database.save_with_slugs(&world, &[(bob, "ada"), (ada, "bob")])?;
    assert_eq!(
        file.select("SELECT slug, Armour_rating FROM entity_view ORDER BY id"),
        "bob|1\nada|9"
    );
    world.despawn(ada)?;
    assert!(database.save_with_slugs(&world, &[(ada, "dead")]).is_err());
    database.save_with_slugs(&world, &[(bob, "bob")])?;
    assert_eq!(database.entity("bob")?, bob);
    Ok(())
}

#[system]
fn count(
    mut hits: EventReader<Hit>,
    new: Query<Entity, Added<Position>>,
    mut score: ResMut<Score>,
) {
    score.0 += hits.read().map(|hit| hit.0).sum::<u32>() + 100 * new.count() as u32;
}

schedule! { Tick for Game { update: [count] } }

#[test]
fn events_timers_and_progress_go_on() -> Outcome {
    let (file, mut database, mut world, _) = saved_pair();
    let mut tick = Tick::new();
    world.timers::<Hit>().repeat(Delay::ticks(2), Hit(10))?;
    tick.run(&mut world)?;
    world.send(Hit(1))?;
    tick.record_progress(&mut world)?;
    database.save(&world)?;

    let (mut loaded, mut resumed) = (file.open().load()?, Tick::new());
    for _ in 0..4 {
        tick.run(&mut world)?;
        resumed.run(&mut loaded)?;
    }
    assert_eq!(loaded.resource::<Score>().0, 221);
    assert_same(&loaded, &world);
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_history_of_saves_loads_as_the_last(steps in prop::collection::vec((0..14, any::<u8>(), any::<u8>()), 0..120)) {
        let mut database = Database::<Game>::open(":memory:")?;
        let (mut world, mut snapshot) = (World::<Game>::new(), World::new());
        for (step, a, b) in steps {
            let all: Vec<_> = world.view::<Entity>().iter().collect();
            let [one, other] = [a, b].map(|n| all.get(usize::from(n) % all.len().max(1)).copied().unwrap_or(Entity::PLACEHOLDER));
            // A step that the world refuses is as good as any.
            match step {
                0 | 1 => drop(world.spawn(at(a.into()))),
                2 => drop(world.try_spawn((armour(a), Serial(b.into())))),
                3 => drop(world.despawn(one)),
                4 => drop(world.insert(one, (armour(b), Polished))),
                5 => drop(world.insert(one, Foe(other))),
                6 => drop(world.remove::<Polished>(one)),
                7 => drop(world.set_enabled::<Position>(one, b % 2 == 0)),
                8 | 9 => drop(world.link::<ChildOf>(one, other)),
                10 => snapshot.clone_from(&world),
                11 if a < 80 => world.clone_from(&snapshot),
                12 => {
                    database.save(&world)?;
                    assert_same(&database.load()?, &world);
                }
                _ => drop(database.save(&world)?),
            }
        }
        database.save(&world)?;
        assert_same(&database.load()?, &world);
    }
}

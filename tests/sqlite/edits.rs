//! Rows that people write, before a load and between a load and a save.

use ecs::prelude::*;
use ecs::sqlite::DatabaseErrorKind;

use super::game::*;

const EVE: &str = "INSERT INTO entity (slug) VALUES ('eve');
    INSERT INTO Armour (entity, rating) VALUES (last_insert_rowid(), 5);
    INSERT INTO ChildOf (source, target) SELECT id, 1 FROM entity WHERE slug = 'eve';";

#[test]
fn an_inserted_entity_loads_with_a_handle_that_nothing_has_had() -> Outcome {
    let (file, mut database, mut world, [ada, bob]) = saved_pair();
    world.despawn(bob)?;
    database.save(&world)?;
    file.edit(EVE);
    let world = database.load()?;
    let eve = database.entity("eve")?;
    assert!(eve.index() == 2 && !world.contains(bob));
    assert_eq!(*world.get::<Armour>(eve).unwrap(), armour(5));
    assert_eq!(world.links::<ChildOf>().target(eve), Some(ada));
    database.save(&world)?;
    assert_eq!(file.select("SELECT handle FROM entity WHERE slug = 'eve'"), "2v1");
    assert_same(&file.open().load()?, &world);
    Ok(())
}

#[test]
fn edits_outlast_saves_of_a_world_that_never_saw_them() -> Outcome {
    let (file, mut database, mut world, [ada, _]) = saved_pair();
    file.edit(&format!(
        "{EVE} UPDATE Armour SET rating = 8 WHERE entity = 1; DELETE FROM entity WHERE id = 2"
    ));
    for x in [5.0, 6.0] {
        world.spawn(Ghost);
        world.insert(ada, at(x))?;
        database.save(&world)?;
    }
    assert_eq!(
        file.select("SELECT slug, Armour_rating, Position_x, Ghost FROM entity_view ORDER BY id"),
        "ada|8|6.0|\neve|5||\n|||1\n|||1"
    );
    assert_eq!(database.load()?.len(), 4);
    // The edit is still noticed when other saves have come between.
    let mut world = database.load()?;
    file.edit("UPDATE Armour SET rating = 9 WHERE entity = 1");
    world.spawn(Ghost);
    database.save(&world)?;
    world.insert(ada, armour(0))?;
    assert_eq!(database.save(&world).unwrap_err().kind(), DatabaseErrorKind::Conflict);
    Ok(())
}

#[test]
fn a_first_save_keeps_the_rows_that_are_there() -> Outcome {
    let (file, mut world) = (File::new(), World::new());
    let mut database = file.open();
    file.edit("INSERT INTO entity (slug) VALUES ('eve'); INSERT INTO Ghost (entity) VALUES (1)");
    world.spawn(armour(1));
    database.save(&world)?;
    assert_eq!(database.load()?.len(), 2);
    Ok(())
}

#[test]
fn a_save_that_would_undo_an_edit_is_refused() {
    type Change = fn(&mut World<Game>, Entity, Entity) -> Result<(), ecs::Error>;
    let rated = "UPDATE Armour SET rating = 8 WHERE entity = 1";
    let deleted = "DELETE FROM entity WHERE id = 1";
    let cases: [(&str, Change, &str); 11] = [
        (rated, |world, ada, _| world.insert(ada, armour(3)), "Armour"),
        (rated, |world, ada, _| world.remove::<Armour>(ada).map(drop), "Armour"),
        (rated, |world, ada, _| world.despawn(ada), "Armour"),
        (
            "INSERT INTO Polished (entity) VALUES (1)",
            |world, ada, _| world.despawn(ada),
            "Polished",
        ),
        (EVE, |world, ada, _| world.despawn(ada), "ChildOf"),
        (deleted, |world, ada, _| world.insert(ada, Serial(1)), "entity"),
        (deleted, |world, ada, bob| world.link::<ChildOf>(ada, bob), "entity"),
        (
            "UPDATE entity SET template = 1 WHERE id = 1",
            |world, ada, _| world.despawn(ada),
            "entity",
        ),
        (
            "INSERT INTO Serial (entity, value) VALUES (1, 7)",
            |world, _, bob| world.insert(bob, Serial(7)),
            "Serial",
        ),
        (
            "INSERT INTO ChildOf (source, target) VALUES (1, 2)",
            |world, ada, bob| world.link::<ChildOf>(bob, ada),
            "ChildOf",
        ),
        (
            "UPDATE Score SET value = 4",
            |world, _, _| {
                world.resource_mut::<Score>().0 = 5;
                Ok(())
            },
            "Score",
        ),
    ];
    for (edit, change, table) in cases {
        let (file, mut database, mut world, [ada, bob]) = saved_pair();
        file.edit(edit);
        let edited = file.open().load().unwrap();
        change(&mut world, ada, bob).unwrap();
        let error = database.save(&world).unwrap_err();
        assert_eq!(
            (error.kind(), error.table()),
            (DatabaseErrorKind::Conflict, Some(table)),
            "{edit}: {error}"
        );
        assert_same(&file.open().load().unwrap(), &edited);

        database.overwrite(&world).unwrap();
        assert_same(&file.open().load().unwrap(), &world);
        assert_eq!(database.entity("bob"), Ok(bob));
    }
}

#[test]
fn half_done_rows_are_left_as_they_are() -> Outcome {
    let (file, mut database, mut world, [ada, _]) = saved_pair();
    file.edit("INSERT INTO entity (slug) VALUES ('eve'); INSERT INTO Armour (entity) VALUES (3)");
    world.insert(ada, armour(4))?;
    database.save(&world)?;
    assert_eq!(file.select("SELECT entity, rating FROM Armour"), "1|4\n2|2\n3|");

    // Nor does a new entity take on rows that were meant for another.
    file.edit("INSERT INTO Ghost (entity) VALUES (4)");
    world.spawn(at(0.0));
    assert_eq!(place(&database.save(&world).unwrap_err()), (Some("Ghost"), Some(4), None));
    Ok(())
}

#[test]
fn a_save_that_was_not_loaded_is_not_replaced() -> Outcome {
    let (file, mut first, mut world, _) = saved_pair();
    let mut second = file.open();
    assert_eq!(second.save(&World::new()).unwrap_err().kind(), DatabaseErrorKind::Conflict);
    let mut theirs = second.load()?;
    theirs.spawn(Ghost);
    second.save(&theirs)?;
    world.spawn(armour(1));
    assert_eq!(first.save(&world).unwrap_err().kind(), DatabaseErrorKind::Conflict);
    assert_same(&first.load()?, &theirs);
    Ok(())
}

#[test]
fn most_of_a_big_world_can_be_deleted() -> Outcome {
    let (file, mut world) = (File::new(), World::<Game>::new());
    let all: Vec<_> = world.spawn_batch((0..70_000).map(|_| ())).collect();
    let (first, last) = (all[0], all[69_999]);
    world.insert(first, (at(1.0), armour(1), Polished, Serial(1)))?;
    world.insert(last, (at(2.0), Foe(first)))?;
    world.despawn(all[5])?;
    file.open().save(&world)?;
    let next = world.spawn(());
    file.edit("DELETE FROM entity WHERE id NOT IN (SELECT entity FROM Foe); VACUUM");

    let mut database = file.open();
    let mut world = database.load()?;
    assert_eq!((world.len(), world.get::<Foe>(last).unwrap().0), (1, first));
    assert_same(&World::from_scene(&world.to_scene()?)?, &world);
    let spawned: Vec<_> = (0..500).map(|_| world.spawn(())).collect();
    assert_eq!(spawned[0], next);
    assert!(all[..69_999].iter().all(|stale| !world.contains(*stale)));
    database.save(&world)?;
    assert_same(&file.open().load()?, &world);

    // The indices that were freed are freed again, with other generations.
    file.edit("DELETE FROM entity");
    let mut world = database.load()?;
    world.spawn_batch((0..500).map(|_| ()));
    assert!(all.iter().chain(&spawned).all(|stale| !world.contains(*stale)));
    Ok(())
}

#[test]
fn a_slug_finds_an_inserted_entity_before_and_after_it_is_saved() -> Outcome {
    let (file, mut database, ..) = saved_pair();
    file.edit(EVE);
    assert_eq!(database.entity("eve").unwrap_err().kind(), DatabaseErrorKind::NoSuchSlug);
    let world = database.load()?;
    let eve = database.entity("eve")?;
    assert_eq!(*world.get::<Armour>(eve).unwrap(), armour(5));
    database.save(&world)?;
    file.edit("UPDATE entity SET handle = NULL");
    assert_eq!(database.entity("eve")?, eve);
    Ok(())
}

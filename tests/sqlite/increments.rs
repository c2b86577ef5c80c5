//! Triggers log each row that a save writes.

use std::collections::{HashMap, HashSet};

use ecs::prelude::*;
use ecs::sqlite::Database;

use super::game::*;

fn crowd() -> (File, Database<Game>, World<Game>, Vec<Entity>) {
    let (file, mut world) = (File::new(), World::<Game>::new());
    let all: Vec<_> = (0..500_u16).map(|n| world.spawn((at(n.into()), armour(1)))).collect();
    all[1..].iter().for_each(|&child| world.link::<ChildOf>(child, all[0]).unwrap());
    file.open().save(&world).unwrap();
    let mut sql = String::from("BEGIN; CREATE TABLE log (what);");
    for table in ["entity", "Position", "Armour", "Ghost", "Foe", "ChildOf", "Score"] {
        for verb in ["insert", "update", "delete"] {
            sql += &format!(
                "CREATE TRIGGER {verb}_{table} AFTER {verb} ON {table} \
                 BEGIN INSERT INTO log VALUES ('{verb} {table}'); END;"
            );
        }
    }
    file.edit(&(sql + "COMMIT"));
    let mut database = file.open();
    let world = database.load().unwrap();
    (file, database, world, all)
}

#[track_caller]
fn written(file: &File, database: &mut Database<Game>, world: &World<Game>) -> String {
    file.edit("DELETE FROM log");
    database.save(world).unwrap();
    assert_same(&file.open().load().unwrap(), world);
    file.select("SELECT what FROM log ORDER BY what").replace('\n', ", ")
}

#[test]
fn only_the_rows_that_changed_are_written() -> Outcome {
    let (file, mut database, mut world, all) = crowd();
    assert_eq!(database.save(&world)?, 0);
    world.get_mut::<Position>(all[7]).unwrap().y = 1.0;
    assert_eq!(written(&file, &mut database, &world), "update Position");
    world.set_enabled::<Position>(all[8], false)?;
    world.get_mut::<Armour>(all[9]).unwrap().rating = 2;
    world.resource_mut::<Score>().0 = 1;
    assert_eq!(
        written(&file, &mut database, &world),
        "update Armour, update Position, update Score"
    );
    world.spawn(Ghost);
    assert_eq!(written(&file, &mut database, &world), "insert Ghost, insert entity");
    Ok(())
}

#[test]
fn a_change_of_order_rewrites_only_the_entities_that_moved() -> Outcome {
    let (file, mut database, mut world, all) = crowd();
    world.despawn(all[3])?;
    assert_eq!(
        written(&file, &mut database, &world),
        "delete Armour, delete ChildOf, delete Position, delete entity, update entity"
    );
    world.remove::<Position>(all[4])?;
    assert_eq!(
        written(&file, &mut database, &world),
        "delete Position, update entity, update entity"
    );
    Ok(())
}

#[test]
fn a_rollback_or_a_load_writes_what_it_undid() -> Outcome {
    let (file, mut database, mut world, all) = crowd();
    let (snapshot, bytes) = (world.clone(), world.to_bytes()?);
    for by_clone in [true, false] {
        world.get_mut::<Position>(all[7]).unwrap().y = 1.0;
        database.save(&world)?;
        if by_clone {
            world.clone_from(&snapshot);
        } else {
            world.load(&bytes, ecs::save::Unknown::Refuse)?;
        }
        assert_eq!(written(&file, &mut database, &world), "update Position");
    }
    Ok(())
}

#[test]
fn neither_a_nan_nor_the_order_of_a_hash_table_is_a_change() -> Outcome {
    #[derive(Component, serde::Serialize, serde::Deserialize)]
    struct Stock(HashMap<u32, u32>, HashSet<u32>, f32);
    #[derive(Schema)]
    #[schema(components(Stock))]
    struct Shop;

    let (mut database, mut world) = (Database::<Shop>::open(":memory:")?, World::new());
    world.spawn(Stock((0..50).zip(0..).collect(), (0..50).collect(), -f32::NAN));
    database.save(&world)?;
    database.load()?;
    assert_eq!(database.save(&world)?, 0);
    Ok(())
}

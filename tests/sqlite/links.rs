//! The data of links, as columns of a relation's table.

use ecs::prelude::*;
use ecs::save::Unknown;
use ecs::sqlite::{Database, DatabaseErrorKind as Kind};
use ecs::{LinkChange, LinkChanges};
use serde::{Deserialize, Serialize};

use super::game::{File, Outcome, place};

#[derive(Relation, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[relation(data, track)]
struct HeldBy {
    count: u32,
    /// A column has this name already.
    source: Option<Entity>,
}

#[derive(Relation, Debug, PartialEq, Serialize, Deserialize)]
#[relation(data, name = "HeldBy", version = 2, from(HeldBy))]
struct Weighed(f64);

impl Default for Weighed {
    fn default() -> Self {
        Self(1.0)
    }
}

impl From<HeldBy> for Weighed {
    fn from(old: HeldBy) -> Self {
        Self(f64::from(old.count) / 2.0)
    }
}

#[derive(Relation, Default, Serialize, Deserialize)]
#[relation(data, name = "HeldBy")]
struct Renamed {
    amount: u32,
}

#[derive(Relation)]
#[relation(name = "HeldBy")]
struct Bare;

#[derive(Resource, Default, Serialize, Deserialize)]
struct Dropped(Vec<u32>);

macro_rules! schemas {
    ($($name:ident: $relation:ty),*) => {$(
        #[derive(Schema)]
        #[schema(relations($relation), resources(Dropped))]
        struct $name;
    )*};
}

schemas!(Camp: HeldBy, WithWeighed: Weighed, WithRenamed: Renamed, WithBare: Bare);

#[system]
fn watch(mut held: LinkChanges<HeldBy>, mut dropped: ResMut<Dropped>) {
    dropped.0.extend(held.read().map(|change| match change {
        LinkChange::Unlinked { value, .. } => value.count,
        LinkChange::Linked { .. } => 0,
    }));
}

schedule! { Tick for Camp { update: [watch] } }

/// The world of `format_2.sql`. The ids are 1 for Ada, 2 for her arrows and 3 for her coins.
fn camp() -> Result<(World<Camp>, [Entity; 3]), ecs::Error> {
    let (mut world, mut tick) = (World::new(), Tick::new());
    let [ada, arrows, coins, torch] = [(); 4].map(|()| world.spawn(()));
    world.link_with(arrows, ada, HeldBy { count: 20, source: Some(coins) })?;
    world.link_with(coins, ada, HeldBy { count: 300, source: None })?;
    world.link_with(torch, ada, HeldBy { count: 1, source: None })?;
    tick.run(&mut world)?;
    world.link_at::<HeldBy>(coins, ada, 0)?;
    world.despawn(torch)?;
    tick.record_progress(&mut world)?;
    Ok((world, [ada, arrows, coins]))
}

fn saved_camp() -> (File, Database<Camp>, World<Camp>, [Entity; 3]) {
    let (file, (world, all)) = (File::new(), camp().unwrap());
    let mut database = Database::open(&file.path).unwrap();
    database.save(&world).unwrap();
    (file, database, world, all)
}

const ROWS: &str = "SELECT source, target, count, source_2 FROM HeldBy ORDER BY position";
const FORMAT: &str = "SELECT value FROM ecs_meta WHERE key = 'format'";

/// Never change the dump: every release must open it.
#[test]
fn the_second_format_opens() -> Outcome {
    let (file, (world, [ada, arrows, coins])) = (File::new(), camp()?);
    file.edit(include_str!("format_2.sql"));
    let mut loaded = Database::<Camp>::open(&file.path)?.load()?;
    assert_eq!(loaded.checksum()?, world.checksum()?);
    assert!(loaded.links::<HeldBy>().sources(ada).eq([coins, arrows]));
    Tick::new().run(&mut loaded)?;
    assert_eq!(loaded.resource::<Dropped>().0, [0, 0, 0, 1]);
    Ok(())
}

#[test]
fn a_save_writes_only_the_link_that_changed() -> Outcome {
    let (file, mut database, mut world, [ada, arrows, _]) = saved_camp();
    assert_eq!((&*file.select(ROWS), &*file.select(FORMAT)), ("3|1|300|\n2|1|20|2v1", "2"));
    assert_eq!(database.save(&world)?, 0);
    world.links_mut::<HeldBy>().get_mut(arrows, ada).unwrap().count -= 1;
    // The other row is the count of saves.
    assert_eq!(database.save(&world)?, 2);
    assert_eq!(file.select(ROWS), "3|1|300|\n2|1|19|2v1");
    Ok(())
}

#[test]
fn edits_by_hand_load_and_bad_ones_are_located() -> Outcome {
    let (file, mut database, mut world, [ada, arrows, coins]) = saved_camp();
    file.edit("UPDATE HeldBy SET count = 7, position = 1 WHERE source = 2");
    database.load_into(&mut world)?;
    assert_eq!(world.links::<HeldBy>().get(arrows, ada).unwrap().count, 7);
    assert!(world.links::<HeldBy>().sources(ada).eq([arrows, coins]));

    for edit in [
        "UPDATE HeldBy SET count = 'many' WHERE rowid = 2",
        "UPDATE HeldBy SET count = NULL WHERE rowid = 2",
    ] {
        file.edit(edit);
        let error = database.load_into(&mut world).unwrap_err();
        assert_eq!(place(&error), (Some("HeldBy"), Some(2), Some("count")), "{error}");
    }
    assert_eq!(world.links::<HeldBy>().get(arrows, ada).unwrap().count, 7);
    Ok(())
}

#[test]
fn a_save_undoes_no_edit_of_a_link() -> Outcome {
    const EDIT: &str = "UPDATE HeldBy SET count = 7 WHERE source = 2";
    for (edit, is_cut) in
        [(EDIT, false), (EDIT, true), ("DELETE FROM HeldBy WHERE source = 2", false)]
    {
        let (file, mut database, mut world, [ada, arrows, coins]) = saved_camp();
        file.edit(edit);
        world.link_with(coins, ada, HeldBy::default())?;
        world.link_at::<HeldBy>(arrows, ada, 0)?;
        database.save(&world)?;
        let rows = file.select(ROWS);
        assert!(!rows.contains("20") && rows.contains("3|1|0|"), "{rows}");

        match is_cut {
            true => world.unlink::<HeldBy>(arrows, ada)?,
            false => world.link_with(arrows, ada, HeldBy::default())?,
        }
        let error = database.save(&world).unwrap_err();
        assert_eq!((error.kind(), error.table()), (Kind::Conflict, Some("HeldBy")));
        assert_eq!(file.select(ROWS), rows);
    }
    Ok(())
}

#[test]
fn a_changed_type_needs_a_migration() -> Outcome {
    let (file, _, _, [ada, arrows, coins]) = saved_camp();
    assert_eq!(Database::<WithRenamed>::open(&file.path).unwrap_err().kind(), Kind::ChangedShape);
    let world = Database::<WithWeighed>::open(&file.path)?.load()?;
    assert_eq!(world.links::<Weighed>().get(arrows, ada), Some(&Weighed(10.0)));
    assert!(world.links::<Weighed>().sources(ada).eq([coins, arrows]));
    assert_eq!(Database::<Camp>::open(&file.path).unwrap_err().kind(), Kind::Newer);
    Ok(())
}

#[test]
fn a_relation_gains_the_default_and_loses_data_only_if_allowed() -> Outcome {
    let (file, _, _, [ada, arrows, coins]) = saved_camp();
    assert_eq!(Database::<WithBare>::open(&file.path).unwrap_err().kind(), Kind::ChangedShape);
    let bare = Database::<WithBare>::open_with(&file.path, Unknown::Drop)?.load()?;

    let file = File::new();
    Database::open(&file.path)?.save(&bare)?;
    assert_eq!(file.select(FORMAT), "1");
    let world = Database::<WithWeighed>::open(&file.path)?.load()?;
    assert_eq!(world.links::<Weighed>().get(arrows, ada), Some(&Weighed(1.0)));
    assert!(world.links::<Weighed>().sources(ada).eq([coins, arrows]));
    assert_eq!(file.select(FORMAT), "2");
    Ok(())
}

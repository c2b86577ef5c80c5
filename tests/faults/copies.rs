//! Panics in snapshots, saves, loads, merges and records.

use ecs::prelude::*;
use ecs::save::{Scene, Unknown};

use super::fuse::{Site, Token};
use super::game::*;
use super::inject::Leaves::{AllOrNothing, AnyPart};
use super::inject::{inject, inject_with};

use Site::{Clone, Default, Deserialize, Drop, Eq, Hash, Migration, Serialize};

/// A world that differs from the fixture's in its tables, keys and resources.
fn other_world() -> World<Game> {
    let mut world = World::<Game>::with_resources(Treasure(Token::new(9)));
    world.spawn(Migrated::of(1));
    world.spawn_tree::<ChildOf>(WithChildren(everything(8), [everything(9)])).unwrap();
    world.send(Parcel(Token::new(8))).unwrap();
    world.timers().once(Delay::ticks(2), Parcel(Token::new(9))).unwrap();
    world
}

#[test]
fn taking_a_snapshot() {
    inject(AllOrNothing, &[Clone, Default, Drop], |it| (it.world.clone(), it.watch.clone()));
}

#[test]
fn rolling_back() {
    inject_with(AnyPart, &[Clone, Drop], |_| other_world(), |it, other| it.world.clone_from(other));
    let snapshot = |it: &mut Fixture| {
        let snapshot = (it.world.clone(), it.watch.clone());
        it.watch.run(&mut it.world).unwrap();
        it.world.despawn(it.parent).unwrap();
        snapshot
    };
    inject_with(AnyPart, &[Clone, Drop], snapshot, |it, (world, watch)| {
        it.world.clone_from(world);
        it.watch.clone_from(watch);
    });
}

#[test]
fn saving() {
    const SITES: &[Site] = &[Serialize, Deserialize, Drop];
    let record_progress = |it: &mut Fixture| it.watch.record_progress(&mut it.world).unwrap();
    inject_with(AllOrNothing, SITES, record_progress, |it, ()| it.world.to_bytes().unwrap());
    let small = |_: &mut Fixture| other_world();
    inject_with(AllOrNothing, SITES, small, |_, world| serde_json::to_string(world).unwrap());
    inject(AllOrNothing, SITES, |it| it.world.record(it.child).unwrap());
    inject(AllOrNothing, &[Serialize], |it| it.world.checksum().unwrap());
}

const IN_A_LOAD: &[Site] = &[Deserialize, Serialize, Hash, Eq, Drop];

/// A save with a schedule's progress, and so with removed values in it.
fn save_of_a_fixture() -> Vec<u8> {
    let Fixture { mut world, mut watch, bare, .. } = Fixture::new();
    world.despawn(bare).unwrap();
    watch.record_progress(&mut world).unwrap();
    world.to_bytes().unwrap()
}

#[test]
fn loading_into_a_new_world() {
    let bytes = save_of_a_fixture();
    inject(AllOrNothing, IN_A_LOAD, |_| World::<Game>::from_bytes(&bytes).unwrap());
}

#[test]
fn loading_into_a_live_world() {
    let mut world = other_world();
    world.spawn(Team::of(0));
    let (bytes, json) = (world.to_bytes().unwrap(), serde_json::to_string(&world).unwrap());
    drop(world);
    inject(AllOrNothing, IN_A_LOAD, |it| it.world.load(&bytes, Unknown::Refuse).unwrap());
    inject(AllOrNothing, IN_A_LOAD, |it| {
        it.world.load_scene(&serde_json::from_str(&json).unwrap()).unwrap();
    });
}

#[test]
fn loading_an_older_version() {
    #[derive(Schema)]
    #[schema(components(Tabled, Unmigrated))]
    struct Older;

    let mut world = World::<Older>::new();
    world.spawn_batch((0..3).map(|n| (Tabled::of(n), Unmigrated(Token::new(n)))));
    let (bytes, json) = (world.to_bytes().unwrap(), serde_json::to_string(&world).unwrap());
    drop(world);
    let sites = [Deserialize, Serialize, Migration, Drop, Default];
    inject(AllOrNothing, &sites[..4], |it| it.world.load(&bytes, Unknown::Refuse).unwrap());
    inject(AllOrNothing, &sites, |_| World::<Game>::from_bytes(&bytes).unwrap());
    inject(AllOrNothing, &sites, |_| serde_json::from_str::<World<Game>>(&json).unwrap());
}

#[test]
fn merging() {
    let scene: Scene<Game> = other_world().to_scene().unwrap();
    inject(AnyPart, &[Deserialize, Serialize, Hash, Eq], |it| it.world.merge(&scene).unwrap());
    let clashing = Fixture::new().world.to_scene().unwrap();
    inject(AllOrNothing, IN_A_LOAD, |it| it.world.merge(&clashing).unwrap_err());
}

#[test]
fn saving_and_merging_a_part() {
    let set_timer = |it: &mut Fixture| {
        it.world.timers().repeat(Delay::ticks(2).owned_by(it.child), Parcel(Token::new(9))).unwrap()
    };
    let save = |it: &mut Fixture| it.world.to_partial_scene([it.child]).unwrap();
    let sites = [Serialize, Deserialize, Drop];
    inject_with(AllOrNothing, &sites, set_timer, |it, _| save(it).to_bytes().unwrap());
    let put_away = |it: &mut Fixture| {
        set_timer(it);
        let part = save(it);
        it.world.despawn(it.child).unwrap();
        // A value that is in the index already, so that the merge compares with it.
        it.world.insert(it.bare, Team::of(1)).unwrap();
        part
    };
    inject_with(AnyPart, IN_A_LOAD, put_away, |it, part| it.world.merge_with(part, Some).unwrap());
}

#[test]
fn spawning_and_inserting_records() {
    let record = {
        let mut world = World::<Game>::new();
        let entity = world.try_spawn(everything(8)).unwrap();
        world.record(entity).unwrap()
    };
    let sites = [Deserialize, Serialize, Hash, Eq];
    inject(AllOrNothing, &sites, |it| it.world.spawn_record(&record).unwrap());
    inject(AllOrNothing, IN_A_LOAD, |it| it.world.insert_record(it.child, &record).unwrap());
    inject(AllOrNothing, IN_A_LOAD, |it| it.world.insert_record(it.bare, &record).unwrap());
}

//! Prototypes and their instances.

use ecs::prelude::*;
use ecs::template::{InstanceOf, Prototype, Templates};

use super::game::*;

fn spawn(world: &mut World<Game>, name: &str) -> Entity {
    world.spawn_template(arms().get(name).unwrap(), ()).unwrap()
}

fn prototype_of(world: &World<Game>, instance: Entity) -> Entity {
    world.links::<InstanceOf>().target(instance).unwrap()
}

#[system]
fn fire(wear: &mut Wear, weapon: Related<InstanceOf, &Weapon>) {
    wear.0 += weapon.damage;
}

#[test]
fn shared_data_is_stored_once_and_read_through_the_link() {
    let mut world = World::<Game>::new();
    let guns = ["pistol", "pistol", "magnum"].map(|name| spawn(&mut world, name));
    assert_eq!((world.len(), world.view::<&Weapon>().count()), (5, 2));
    assert_eq!(world.lookup::<Prototype>().get("pistol"), Some(prototype_of(&world, guns[1])));
    world.get_mut::<Wear>(guns[1]).unwrap().0 = 50;
    world.run::<fire>().unwrap();
    assert_eq!(guns.map(|gun| world.get::<Wear>(gun).unwrap().0), [4, 53, 10]);
}

#[test]
fn a_filter_leaves_prototypes_out() {
    let mut world = World::<Game>::new();
    let [_, rifle] = ["pistol", "rifle"].map(|name| spawn(&mut world, name));
    let weapons = world.view_filtered::<Entity, (With<Weapon>, Without<Prototype>)>();
    assert!(weapons.iter().eq([rifle]));
}

#[test]
fn a_loaded_world_keeps_its_prototype() {
    let mut world = World::<Game>::new();
    let first = spawn(&mut world, "pistol");
    let from_text = serde_json::from_str(&serde_json::to_string(&world).unwrap()).unwrap();
    for mut loaded in [World::<Game>::from_bytes(&world.to_bytes().unwrap()).unwrap(), from_text] {
        let second = spawn(&mut loaded, "pistol");
        assert_eq!(prototype_of(&loaded, second), prototype_of(&world, first));
        assert_eq!(loaded.len(), 3);
    }
}

#[test]
fn a_rollback_to_before_or_after_the_prototype_repeats_the_future() {
    let (arms, mut world) = (arms(), World::<Game>::new());
    let pistol = arms.get("pistol").unwrap();
    for _ in 0..2 {
        let past = world.clone();
        let step = |world: &mut World<Game>| {
            (world.spawn_template(pistol, ()).unwrap(), world.checksum().unwrap())
        };
        let future = step(&mut world);
        world.clone_from(&past);
        assert_eq!(step(&mut world), future);
        assert_eq!(world.view::<&Prototype>().count(), 1);
    }
}

#[test]
fn a_despawned_prototype_is_made_again() {
    let mut world = World::<Game>::new();
    let orphan = spawn(&mut world, "pistol");
    world.despawn(prototype_of(&world, orphan)).unwrap();
    let second = spawn(&mut world, "pistol");
    assert_eq!(world.get::<Prototype>(prototype_of(&world, second)).unwrap().name(), "pistol");
    assert_eq!(world.links::<InstanceOf>().target(orphan), None);
}

#[test]
fn an_edit_reaches_the_prototype_when_it_is_asked_to() {
    let mut world = World::<Game>::new();
    let gun = spawn(&mut world, "pistol");
    let edited = load("a.json", ARMS_JSON.replace(r#""damage": 3"#, r#""damage": 4"#));
    let damage =
        |world: &World<Game>| world.get::<Weapon>(prototype_of(world, gun)).unwrap().damage;
    world.spawn_template(edited.get("pistol").unwrap(), ()).unwrap();
    assert_eq!(damage(&world), 3);
    edited.iter().try_for_each(|template| world.update_prototype(template)).unwrap();
    assert_eq!((damage(&world), world.len()), (4, 3));
}

#[test]
fn only_a_schema_that_shares_needs_the_module() {
    #[derive(Schema)]
    #[schema(components(Wear))]
    struct Plain;

    let mut set = Templates::<Plain>::new();
    set.load_bytes("a.ron", "{ own: (components: { Wear: (1) }) }").unwrap();
    assert!(World::<Plain>::new().spawn_template(set.get("own").unwrap(), ()).is_ok());
    assert_eq!(
        set.load_bytes("b.ron", "{ ours: (shared: { Wear: (1) }) }").unwrap_err().to_string(),
        "b.ron:1: in `ours`, at `Wear`: to share it, the schema must have `include(ecs::template::Sharing)`"
    );
}

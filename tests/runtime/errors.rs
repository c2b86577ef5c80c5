//! Calls that are refused: each names what was wrong, and changes nothing.

use ecs::Error;
use ecs::prelude::*;

#[derive(Component, Debug, PartialEq)]
#[component(toggle)]
struct Hull(u32);
#[derive(Component, Debug, PartialEq)]
#[component(toggle, requires(Hull))]
struct Turret;
#[derive(Component, Debug, PartialEq)]
#[component(sparse, excludes(Turret))]
struct Wrecked;
#[derive(Component, Debug, PartialEq)]
struct Paint(u32);

#[derive(Schema)]
#[schema(components(Hull, Turret, Wrecked, Paint))]
struct Tanks;

fn dump(world: &World<Tanks>) -> Vec<String> {
    type Parts<'a> = (Option<AnyState<'a, Hull>>, Option<AnyState<'a, Turret>>);
    let all = world.view::<(Entity, Parts, Option<&Wrecked>, Option<&Paint>)>();
    all.iter().map(|row| format!("{row:?}")).collect()
}

/// The message of the error that `call` must give, leaving the world as it was.
#[track_caller]
fn refusal<T>(
    world: &mut World<Tanks>,
    call: impl FnOnce(&mut World<Tanks>) -> Result<T, Error>,
) -> String {
    let before = dump(world);
    let error = call(world).err().expect("it should be refused");
    assert_eq!(dump(world), before);
    error.to_string()
}

#[test]
fn a_stale_handle_does_not_reach_the_slots_next_entity() {
    let world = &mut World::<Tanks>::new();
    let stale = world.spawn(Hull(1));
    world.despawn(stale).unwrap();
    assert_eq!(world.spawn(Hull(2)).index(), stale.index());

    assert!(!world.contains(stale) && !world.has::<Hull>(stale));
    assert!(world.get::<Hull>(stale).is_none() && world.get_mut::<Hull>(stale).is_none());
    assert!(world.view::<&Hull>().get(stale).is_none());
    assert_eq!(refusal(world, |w| w.despawn(stale)), "entity 0v1 does not exist");
    let message = "entity 0v1 does not exist, so its `Hull` can't be changed";
    assert_eq!(refusal(world, |w| w.insert(stale, (None::<Paint>, Hull(3)))), message);
    assert_eq!(refusal(world, |w| w.remove::<Hull>(stale)), message);
    assert_eq!(refusal(world, |w| w.set_enabled::<Hull>(stale, false)), message);
}

#[test]
fn a_handle_beyond_this_world_is_only_stale() {
    let foreign = World::<Tanks>::new().spawn_batch((0..500).map(Paint)).last().unwrap();
    let world = &mut World::<Tanks>::new();
    world.spawn(Paint(0));
    for entity in [foreign, Entity::from_bits(u64::MAX).unwrap()] {
        assert!(world.get::<Paint>(entity).is_none());
        assert!(refusal(world, |w| w.insert(entity, Wrecked)).contains("does not exist"));
    }
}

#[test]
fn a_missing_component_is_named() {
    let world = &mut World::<Tanks>::new();
    let bare = world.spawn(());
    assert_eq!(refusal(world, |w| w.remove::<Paint>(bare)), "entity 0v1 has no `Paint`");
    assert_eq!(refusal(world, |w| w.remove::<Wrecked>(bare)), "entity 0v1 has no `Wrecked`");
    assert_eq!(
        refusal(world, |w| w.set_enabled::<Turret>(bare, true)),
        "entity 0v1 has no `Turret`"
    );
    assert!(matches!(
        world.remove::<Paint>(bare),
        Err(Error::MissingComponent { entity, component: "Paint", .. }) if entity == bare
    ));
}

#[test]
fn requires_holds_through_every_change() {
    let message = "entity 0v1 would have `Turret` without `Hull`, which it requires";
    let world = &mut World::<Tanks>::new();
    let tank = world.spawn(Paint(1));
    assert_eq!(refusal(world, |w| w.insert(tank, (Paint(2), Turret))), message);
    assert_eq!(refusal(world, |w| w.insert(tank, (Turret, Off(Hull(1))))), message);

    world.insert(tank, (Turret, Hull(1))).unwrap();
    assert_eq!(refusal(world, |w| w.remove::<Hull>(tank)), message);
    assert_eq!(refusal(world, |w| w.set_enabled::<Hull>(tank, false)), message);
    assert_eq!(refusal(world, |w| w.insert(tank, Off(Hull(2)))), message);

    world.set_enabled::<Turret>(tank, false).unwrap();
    assert_eq!(world.remove::<Hull>(tank), Ok(Hull(1)));
    assert_eq!(refusal(world, |w| w.set_enabled::<Turret>(tank, true)), message);
}

#[test]
fn excludes_holds_from_both_sides() {
    let message = "entity 0v1 would have `Wrecked` with `Turret`, which it excludes";
    let world = &mut World::<Tanks>::new();
    let tank = world.spawn((Hull(1), Turret));
    assert_eq!(refusal(world, |w| w.insert(tank, Wrecked)), message);

    world.insert(tank, (Wrecked, Off(Turret))).unwrap();
    assert_eq!(refusal(world, |w| w.set_enabled::<Turret>(tank, true)), message);
    assert_eq!(refusal(world, |w| w.insert(tank, Turret)), message);

    world.remove::<Wrecked>(tank).unwrap();
    world.insert(tank, Turret).unwrap();
}

#[test]
fn a_refused_spawn_uses_no_handle() {
    let world = &mut World::<Tanks>::new();
    assert_eq!(
        refusal(world, |w| w.try_spawn((Turret, None::<Hull>))),
        "a new entity would have `Turret` without `Hull`, which it requires"
    );
    assert_eq!(
        refusal(world, |w| w.try_spawn((Turret, Hull(1), Some(Wrecked)))),
        "a new entity would have `Wrecked` with `Turret`, which it excludes"
    );
    assert_eq!(world.try_spawn((Turret, Some(Hull(1)))), Ok(World::<Tanks>::new().spawn(())));
}

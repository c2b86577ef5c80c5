//! Systems that are called with an input, for what they return.

use ecs::Error;
use ecs::prelude::*;

use super::family::*;
use crate::support::panic_of;

#[system]
fn equip(
    In((who, item)): In<(Entity, &'static str)>,
    slugs: Lookup<Slug>,
    mut wields: Link<Wields>,
) -> Result<Entity, String> {
    let found = slugs.get(&Slug(item)).ok_or(format!("no {item}"))?;
    wields.link(who, found);
    Ok(found)
}

#[system]
fn shift(In(by): In<i32>, at: &mut Position, _: Without<Lit>) -> i32 {
    at.0 += by;
    at.0
}

#[test]
fn run_with_returns_what_the_system_does_and_applies_its_commands() {
    let (mut world, [knight]) = crowd();
    let sword = world.try_spawn(Slug("sword")).unwrap();
    assert_eq!(world.run_with::<equip>((knight, "axe")), Err("no axe".to_owned()));
    assert_eq!(world.run_with::<equip>((knight, "sword")), Ok(sword));
    assert_eq!(world.links::<Wields>().target(knight), Some(sword));
}

#[test]
fn skipped_lists_the_last_calls_commands_only() {
    #[system]
    fn idle() {}
    type Call<'a> = &'a dyn Fn(&mut World<Family>);
    let (mut world, [knight, ghost]) = crowd();
    let sword = world.try_spawn(Slug("sword")).unwrap();
    world.despawn(ghost).unwrap();
    let next_calls: [Call; 3] = [
        &|world| assert!(world.run_with::<equip>((knight, "sword")).is_ok()),
        &|world| world.run::<idle>().unwrap(),
        &|world| assert!(world.run_on_with::<shift>(ghost, 1).is_err()),
    ];
    for next_call in next_calls {
        assert_eq!(world.run_with::<equip>((ghost, "sword")), Ok(sword));
        let [skipped] = world.skipped() else { panic!("{:?}", world.skipped()) };
        assert_eq!((skipped.system, skipped.entity), ("equip", ghost));
        next_call(&mut world);
        assert_eq!(world.skipped(), []);
    }
}

#[test]
fn a_for_each_system_runs_on_just_the_given_entity() {
    #[system]
    fn parent_x(parent: Related<ChildOf, &Position>) -> i32 {
        parent.0
    }
    let mut world = World::<Family>::new();
    let [one, other] = [1, 2].map(|x| world.spawn(Position(x, 0)));
    world.link::<ChildOf>(one, other).unwrap();
    assert_eq!(world.run_on_with::<shift>(other, 10), Ok(12));
    assert_eq!(world.run_on::<parent_x>(one), Ok(12));
    assert_eq!(world.get::<Position>(one).unwrap().0, 1);
    let orphan = world.run_on::<parent_x>(other);
    assert!(matches!(orphan, Err(Error::NoMatch { missing: Some("ChildOf"), .. })));
}

#[test]
fn an_entity_that_is_dead_or_does_not_match_is_an_error() {
    let (mut world, [bare, dead]) = crowd();
    let lit = world.spawn((Position(0, 0), Lit));
    world.despawn(dead).unwrap();
    let errors = [bare, lit, dead].map(|e| world.run_on_with::<shift>(e, 1).unwrap_err());
    assert_eq!(
        errors.map(|error| error.to_string()),
        [
            format!("system `shift` can't run on entity {bare}, which has no `Position`"),
            format!("system `shift` can't run on entity {lit}, which it doesn't match"),
            format!("entity {dead} does not exist"),
        ]
    );
    assert_eq!(world.get::<Position>(lit).unwrap().0, 0);
}

#[test]
fn each_call_has_fresh_state_and_its_events_and_writes_are_seen() {
    #[system]
    fn hurt(health: &mut Health, mut calls: Local<i32>, mut shouts: EventWriter<Shout>) {
        *calls += 1;
        health.0 -= *calls;
        shouts.send(Shout(health.0));
    }
    #[system]
    fn listen(mut shouts: EventReader<Shout>) -> Vec<i32> {
        shouts.read().map(|shout| shout.0).collect()
    }
    #[system]
    fn note(me: Entity, _: Changed<Health>, mut seen: ResMut<Seen>) {
        seen.0.push(me);
    }
    schedule! { Tick for Family { update: [note] } }

    let (mut world, mut tick) = (World::<Family>::new(), Tick::new());
    let [knight, squire] = [9, 5].map(|n| world.spawn(Health(n)));
    tick.run(&mut world).unwrap();
    (0..3).for_each(|_| world.run_on::<hurt>(knight).unwrap());
    assert!(matches!(world.skipped(), [ecs::Skipped { reason: Error::EventsFull { .. }, .. }]));
    assert_eq!(world.run_with::<listen>(()), [8, 7]);
    tick.run(&mut world).unwrap();
    world.run_on::<note>(squire).unwrap();
    assert_eq!(take_seen(&mut world), [knight, squire, knight, squire]);
}

#[test]
fn exclusive_and_generic_systems_and_conditions_can_be_called() {
    #[system]
    fn count<C: Component>(all: Query<&C>) -> usize {
        all.count()
    }
    #[system]
    fn light(In(lamps): In<usize>, world: &mut World<Family>) -> usize {
        world.spawn_batch((0..lamps).map(|_| Lit));
        world.run_with::<count<Lit>>(())
    }
    #[condition]
    fn is_dark(lamps: Query<&Lit>) -> bool {
        lamps.is_empty()
    }
    let mut world = World::<Family>::new();
    assert!(world.run_with::<is_dark>(()));
    assert_eq!(world.run_with::<light>(3), 3);
    assert!(!world.run_with::<is_dark>(()));
}

#[test]
fn a_panic_drops_the_calls_commands() {
    #[system]
    fn rash(In(fail): In<bool>, mut lamps: Spawn<Lit>) -> Entity {
        let lamp = lamps.spawn(Lit);
        assert!(!fail);
        lamp
    }
    let mut world = World::<Family>::new();
    panic_of(|| world.run_with::<rash>(true));
    let lamp = world.run_with::<rash>(false);
    assert_eq!(world.view::<Entity>().single(), Ok(lamp));
}

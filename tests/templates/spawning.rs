//! Instances, from the world and from systems.

use ecs::Error;
use ecs::prelude::*;
use ecs::template::{SpawnTemplate, TemplateError, TemplateErrorKind};

use super::game::*;

const HERE: Position = Position { x: 1.0, y: 2.0 };

fn slug(text: &str) -> Slug {
    Slug(text.into())
}

#[test]
fn a_bundle_adds_and_replaces() {
    let (arms, mut world) = (arms(), World::<Game>::new());
    let rifle = world.spawn_template(arms.get("rifle").unwrap(), (HERE, Wear(5))).unwrap();
    assert_eq!(*world.get::<Position>(rifle).unwrap(), HERE);
    assert_eq!(world.get::<Wear>(rifle).unwrap().0, 5);
    assert_eq!(world.get::<Weapon>(rifle).unwrap().damage, 7);
    assert_eq!(world.len(), 1);
}

#[test]
fn a_template_can_have_what_the_bundle_requires() {
    let set = load("a.ron", "{ post: (components: { Position: (x: 1, y: 2) }), air: () }");
    let mut world = World::<Game>::new();
    assert!(world.spawn_template(set.get("post").unwrap(), Speed(1.0)).is_ok());
    let refused = world.spawn_template(set.get("air").unwrap(), Speed(1.0));
    assert!(matches!(refused, Err(Error::Requires { required: "Position", .. })));
    assert_eq!(world.len(), 1);
}

#[test]
fn keys_are_checked_and_an_instance_can_have_its_own() {
    let set = load("a.json", r#"{ "hero": { "components": { "Slug": "hero" } } }"#);
    let (hero, mut world) = (set.get("hero").unwrap(), World::<Game>::new());
    let first = world.spawn_template(hero, ()).unwrap();
    let second = world.spawn_template(hero, slug("twin")).unwrap();
    for (own, taken_by) in [(None, first), (Some(slug("twin")), second)] {
        let refused = match own {
            Some(own) => world.spawn_template(hero, own),
            None => world.spawn_template(hero, ()),
        };
        assert!(
            matches!(refused, Err(Error::DuplicateKey { holder, .. }) if holder == Some(taken_by))
        );
    }
    assert_eq!(world.lookup::<Slug>().get(&slug("hero")), Some(first));
    assert_eq!(world.lookup::<Slug>().get(&slug("twin")), Some(second));
    assert_eq!(world.len(), 2);
}

#[test]
fn a_refused_instance_changes_nothing() {
    let (arms, mut world) = (arms(), World::<Game>::new());
    world.try_spawn(slug("taken")).unwrap();
    let before = world.to_bytes().unwrap();
    assert!(world.spawn_template(arms.get("pistol").unwrap(), slug("taken")).is_err());
    assert_eq!(world.to_bytes().unwrap(), before);
}

#[system]
fn issue(
    In(name): In<&'static str>,
    armoury: Option<Res<Armoury>>,
    mut spawn: SpawnTemplate<Game, Position>,
    mut label: Insert<Label>,
) -> Result<Entity, TemplateError> {
    let arm = spawn.spawn(armoury.unwrap().0.get(name)?, HERE);
    label.insert(arm, Label("issued".into()));
    Ok(arm)
}

#[system]
fn issue_twins(armoury: Option<Res<Armoury>>, mut spawn: SpawnTemplate<Game, Slug>) {
    let armoury = armoury.unwrap();
    for name in ["ada", "ada", "bob"] {
        spawn.spawn(armoury.0.get("pistol").unwrap(), slug(name));
    }
}

schedule! { Twins for Game { update: [issue_twins] } }

fn stocked() -> World<Game> {
    World::with_resources(Armoury(arms()))
}

#[test]
fn a_system_gets_the_handle_at_once_and_its_commands_keep_their_order() {
    let mut world = stocked();
    let arm = world.run_with::<issue>("magnum").unwrap();
    assert_eq!(*world.get::<Position>(arm).unwrap(), HERE);
    assert_eq!(world.get::<Label>(arm).unwrap().0, "issued");
    assert_eq!(world.get::<Wear>(arm).unwrap().0, 1);
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    let error = arms().get("rifel").unwrap_err();
    assert_eq!(error.kind(), TemplateErrorKind::UnknownTemplate);
    assert_eq!(error.to_string(), "there is no template `rifel`; did you mean `rifle`?");
    let failure = stocked().run_with::<issue>("rifel").unwrap_err();
    assert_eq!(failure.to_string(), error.to_string());
    assert_eq!(Error::from(error.clone()), Error::Template(error));
}

#[test]
fn a_refused_command_is_skipped_and_its_handle_stays_dead() {
    let (mut world, mut tick) = (stocked(), Twins::new());
    tick.run(&mut world).unwrap();
    let [skipped] = tick.skipped() else { panic!("{:?}", tick.skipped()) };
    assert!(matches!(skipped.reason, Error::DuplicateKey { component: "Slug", .. }));
    assert_eq!(world.spawn(()).index(), skipped.entity.index());
    assert!(!world.contains(skipped.entity));
    assert_eq!(world.view::<&Slug>().count(), 2);
}

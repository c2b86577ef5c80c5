//! Finding entities by a value.

use std::borrow::Borrow;

use ecs::Error;
use ecs::prelude::*;

use super::family::*;

#[test]
fn a_duplicate_key_names_both_entities_and_changes_nothing() {
    let mut world = World::<Family>::new();
    let sword = world.try_spawn(Slug("sword")).unwrap();
    let axe = world.try_spawn((Slug("axe"), Team(1))).unwrap();

    let error = world.insert(axe, (Team(2), Lit, Slug("sword"))).unwrap_err();
    assert_eq!(
        error.to_string(),
        format!("entity {axe} would have the same `Slug` as entity {sword}, but that is a key")
    );
    assert!(world.try_spawn((Team(2), Some(Slug("axe")))).is_err());

    assert_eq!((world.len(), world.has::<Lit>(axe)), (2, false));
    assert_eq!(world.lookup::<Slug>().get(&Slug("axe")), Some(axe));
    assert!(world.lookup::<Team>().all(&Team(1)).eq([axe]));
    assert_eq!(world.lookup::<Team>().all(&Team(2)).count(), 0);
}

#[test]
fn a_key_is_found_by_a_borrowed_form_and_is_taken_while_disabled() {
    #[derive(Component, PartialEq, Eq, Hash)]
    #[component(key, toggle)]
    struct Name(String);
    impl Borrow<str> for Name {
        fn borrow(&self) -> &str {
            &self.0
        }
    }
    #[derive(Bundle)]
    struct Sleeper(Off<Name>);
    #[derive(Schema)]
    #[schema(components(Name))]
    struct Town;

    let mut world = World::<Town>::new();
    let rip = world.try_spawn(Sleeper(Off(Name("Rip".into())))).unwrap();
    assert_eq!(world.lookup::<Name>().get("Rip"), None);
    assert!(world.try_spawn(Name("Rip".into())).is_err());
    world.set_enabled::<Name>(rip, true).unwrap();
    assert_eq!(world.lookup::<Name>().get("Rip"), Some(rip));
}

#[test]
fn systems_look_up_and_the_index_follows_their_commands() {
    #[system]
    fn defect(teams: Lookup<Team>, slugs: Lookup<Slug>, mut moves: Insert<Team>) {
        let captain = slugs.get(&Slug("captain"));
        for member in teams.all(&Team(1)).filter(|&member| Some(member) != captain) {
            moves.insert(member, Team(2));
        }
    }
    #[system]
    fn muster(teams: Lookup<Team>, mut seen: ResMut<Seen>) {
        seen.0.extend(teams.all(&Team(2)));
    }
    schedule! { Tick for Family { update: [defect, muster], after: [muster] } }

    let mut world = World::<Family>::new();
    let [first, captain, last] = [(); 3].map(|()| world.spawn(Team(1)));
    world.insert(captain, Slug("captain")).unwrap();
    Tick::new().run(&mut world).unwrap();
    assert_eq!(take_seen(&mut world), [first, last]);
}

#[test]
fn of_two_commands_for_one_key_the_later_is_skipped() {
    #[system]
    fn forge(mut items: Spawn<Slug>, mut seen: ResMut<Seen>) {
        seen.0 = vec![items.spawn(Slug("ring")), items.spawn(Slug("ring"))];
    }
    let mut world = World::<Family>::new();
    world.run::<forge>().unwrap();
    let [ring, copy] = take_seen(&mut world)[..] else { panic!() };
    assert_eq!((world.lookup::<Slug>().get(&Slug("ring")), world.len()), (Some(ring), 1));
    let [skipped] = world.skipped() else { panic!("{:?}", world.skipped()) };
    assert_eq!((skipped.entity, world.contains(copy)), (copy, false));
    assert!(matches!(skipped.reason, Error::DuplicateKey { holder, .. } if holder == Some(ring)));
}

#[test]
fn clearing_a_world_frees_its_keys() {
    let mut world = World::<Family>::new();
    world.try_spawn(Slug("ring")).unwrap();
    world.clear();
    assert_eq!(world.lookup::<Slug>().get(&Slug("ring")), None);
    let ring = world.try_spawn(Slug("ring")).unwrap();
    assert_eq!(world.lookup::<Slug>().get(&Slug("ring")), Some(ring));
}

//! Panics in the `Default`, `Clone`, `Drop` and serde impls of a link's data.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs::prelude::*;
use ecs::save::Unknown;
use ecs::{HasRelation, LinkChange, LinkChanges, LinkData};

use super::fuse::{Site, Token, arm, assert_settled, disarm, trip};
use super::inject::Leaves::{self, AllOrNothing, AnyPart};

#[derive(Relation, Clone, Default, serde::Serialize, serde::Deserialize)]
#[relation(data, cascade)]
struct Inside(Token);
#[derive(Relation, Clone, Default, serde::Serialize, serde::Deserialize)]
#[relation(data, track, many_to_many)]
struct Rope(Token);
#[derive(Relation, Clone, Default, serde::Serialize, serde::Deserialize)]
#[relation(data, track, one_to_one)]
struct Rides(Token);

#[derive(Schema)]
#[schema(relations(Inside, Rope, Rides))]
struct Game;

#[system]
fn watch(mut ropes: LinkChanges<Rope>) {
    for change in ropes.read() {
        let (LinkChange::Linked { value, .. } | LinkChange::Unlinked { value, .. }) = change;
        assert!(value.0.number() < 100);
    }
}

schedule! { Watch for Game { update: [watch] } }

struct Fixture {
    world: World<Game>,
    watch: Watch,
    all: [Entity; 4],
}

impl Fixture {
    /// Each of the last three is inside the one before, and a reader has yet to see a cut rope.
    fn new() -> Self {
        let (mut world, mut watch) = (World::new(), Watch::new());
        let all @ [a, b, c, d] = [(); 4].map(|()| world.spawn(()));
        watch.run(&mut world).unwrap();
        for (source, target) in [(b, a), (c, b), (d, c)] {
            world.link_with(source, target, Inside(Token::new(1))).unwrap();
            world.link_with(source, target, Rides(Token::new(2))).unwrap();
            world.link_with(source, a, Rope(Token::new(3))).unwrap();
            world.link_with(source, source, Rope(Token::new(4))).unwrap();
        }
        world.unlink::<Rope>(d, d).unwrap();
        Self { world, watch, all }
    }

    fn assert_healthy(&mut self) {
        fn check<R: LinkData>(world: &World<Game>, token: fn(&R) -> &Token)
        where
            Game: HasRelation<R>,
        {
            let links = world.links::<R>();
            assert_eq!(links.iter().count(), links.len());
            for (source, target, value) in links.iter() {
                assert!(world.contains(source) && world.contains(target));
                assert!(
                    links.sources(target).any(|it| it == source) && token(value).number() < 100
                );
            }
        }

        check(&self.world, |it: &Inside| &it.0);
        check(&self.world, |it: &Rope| &it.0);
        check(&self.world, |it: &Rides| &it.0);
        self.watch.run(&mut self.world).unwrap();
        let copy = World::<Game>::from_bytes(&self.world.to_bytes().unwrap()).unwrap();
        assert_eq!(copy.checksum(), self.world.checksum());
        let [a, b] = [(); 2].map(|()| self.world.spawn(()));
        self.world.link::<Rides>(a, b).unwrap();
        assert_eq!(self.world.links::<Rides>().get(a, b).unwrap().0.number(), 0);
    }
}

/// Runs `act` once for each call of user code in it, with a panic in that call. It also gets a
/// second fixture. `sites` are exactly the kinds of user code that it must reach.
#[track_caller]
fn inject<T>(leaves: Leaves, sites: &[Site], act: impl Fn(&mut Fixture, &Fixture) -> T) {
    let whole_outcomes = {
        let mut fixture = Fixture::new();
        let before = fixture.world.checksum().unwrap();
        act(&mut fixture, &Fixture::new());
        [before, fixture.world.checksum().unwrap()]
    };
    let mut reached = BTreeSet::new();
    for call in 0.. {
        assert_settled();
        let (mut fixture, other) = (Fixture::new(), Fixture::new());
        arm(call);
        let outcome = catch_unwind(AssertUnwindSafe(|| drop(act(&mut fixture, &other))));
        if !disarm() {
            assert!(outcome.is_ok(), "it panics with no fault");
            break;
        }
        reached.insert(*outcome.unwrap_err().downcast::<Site>().unwrap());
        let is_whole = whole_outcomes.contains(&fixture.world.checksum().unwrap());
        assert!(is_whole || leaves == AnyPart, "call {call} left the change made in part");
        fixture.assert_healthy();
    }
    assert_settled();
    assert_eq!(reached, BTreeSet::from_iter(sites.iter().copied()));
}

#[test]
fn making_and_replacing() {
    const DROP: &[Site] = &[Site::Drop];
    let token = || Token::new(9);
    inject(AllOrNothing, &[Site::Default, Site::Drop], |it, _| {
        it.world.link::<Inside>(it.all[3], it.all[0])
    });
    inject(AllOrNothing, &[Site::Default, Site::Drop], |it, _| {
        it.world.link_at::<Rides>(it.all[3], it.all[0], 0)
    });
    inject(AllOrNothing, DROP, |it, _| it.world.link_with(it.all[1], it.all[0], Rope(token())));
    inject(AllOrNothing, DROP, |it, _| it.world.link_with(it.all[3], it.all[0], Rides(token())));
    inject(AllOrNothing, DROP, |it, _| {
        it.world.link_with(it.all[3], Entity::PLACEHOLDER, Rope(token()))
    });
}

#[test]
fn cutting_and_despawning() {
    const DROP: &[Site] = &[Site::Drop];
    inject(AllOrNothing, DROP, |it, _| it.world.unlink::<Inside>(it.all[1], it.all[0]));
    inject(AllOrNothing, DROP, |it, _| it.world.despawn(it.all[0]));
    inject(AnyPart, DROP, |it, _| it.world.clear());
    inject(AllOrNothing, DROP, |it, _| {
        it.watch.run(&mut it.world).unwrap();
        it.world.unlink_all::<Rope>(it.all[1])
    });
    inject(AllOrNothing, DROP, |it, _| {
        it.watch.run(&mut it.world).unwrap();
        it.world.shrink_to_fit();
    });
    inject(AllOrNothing, DROP, |_, _| Fixture::new().world.len());
}

#[test]
fn commands() {
    #[system]
    fn stow(me: Entity, mut inside: Link<Inside>) {
        inside.link_with(me, me, Inside(Token::new(7)));
        trip(Site::System);
    }
    inject(AnyPart, &[Site::System, Site::Drop], |it, _| it.world.run::<stow>());
}

#[test]
fn snapshots() {
    const SITES: &[Site] = &[Site::Clone, Site::Drop];
    inject(AllOrNothing, SITES, |it, _| it.world.clone());
    inject(AnyPart, SITES, |it, other| it.world.clone_from(&other.world));
}

#[test]
fn saves_and_merges() {
    const SITES: &[Site] = &[Site::Serialize, Site::Deserialize, Site::Drop];
    inject(AllOrNothing, SITES, |it, _| {
        it.watch.record_progress(&mut it.world).unwrap();
        let bytes = it.world.to_bytes().unwrap();
        it.world.load(&bytes, Unknown::Refuse)
    });
    inject(AllOrNothing, SITES, |it, other| it.world.merge(&other.world.to_scene().unwrap()));
}

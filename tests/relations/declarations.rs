//! Relations and keys that are generic or come from a module, and systems with private types.

use std::hash::Hash;
use std::marker::PhantomData;

use ecs::prelude::*;

mod scene {
    use ecs::prelude::*;

    #[derive(Schema)]
    #[schema(components(Label, Depth), relations(Within))]
    pub struct Scene;
    #[derive(Relation)]
    #[relation(module = Scene, acyclic, cascade)]
    pub struct Within;
    #[derive(Component, PartialEq, Eq, Hash)]
    #[component(module = Scene, key)]
    pub struct Label(pub char);
    #[derive(Component)]
    #[component(module = Scene)]
    pub struct Depth(pub u32);

    #[system]
    pub fn measure(mut all: Query<&mut Depth>, links: Links<Within>) {
        all.propagate(links, 0, |above, depth| {
            depth.0 = above + 1;
            depth.0
        });
    }

    #[derive(Debug)]
    struct TooDeep;

    #[system]
    pub fn limit(depth: &Depth) -> Result<(), TooDeep> {
        if depth.0 > 1 { Err(TooDeep) } else { Ok(()) }
    }

    struct Secret(u32);

    #[system]
    pub fn reveal(In(secret): In<Secret>) -> Secret {
        Secret(secret.0 + 1)
    }

    pub fn revealed<S: ecs::Schema>(world: &mut World<S>) -> u32 {
        world.run_with::<reveal>(Secret(1)).0
    }
}

use scene::{Depth, Label, Scene, Within};

#[derive(Relation)]
struct Owns<T>(PhantomData<T>);
#[derive(Component, PartialEq, Eq, Hash)]
#[component(key)]
struct Id<T>(T);

#[derive(Schema)]
#[schema(components(Id<u8>, Id<String>), relations(Owns<u8>, Owns<String>), include(Scene))]
struct Game;

#[test]
fn a_module_brings_its_relations_and_keys() {
    schedule! { Tick for Game { update: [scene::measure] } }
    let mut world = World::<Game>::new();
    let tree = WithChildren((Label('a'), Depth(0)), [(Label('b'), Depth(0))]);
    let outer = world.spawn_tree::<Within>(tree).unwrap();
    Tick::new().run(&mut world).unwrap();
    let inner = world.lookup::<Label>().get(&Label('b')).unwrap();
    assert_eq!(world.get::<Depth>(inner).unwrap().0, 2);
    assert!(world.links::<Owns<u8>>().is_empty());
    world.despawn(outer).unwrap();
    assert!(world.is_empty());
}

#[test]
fn a_public_system_can_take_and_return_private_types() {
    schedule! { Tick for Game { update: [scene::limit] } }
    let mut world = World::<Game>::new();
    world.spawn(Depth(2));
    assert!(Tick::new().run(&mut world).unwrap_err().to_string().ends_with("TooDeep"));
    assert_eq!(scene::revealed(&mut world), 2);
}

#[test]
fn each_instance_of_a_generic_relation_or_key_is_its_own() {
    #[system]
    fn claim<T: Hash + Eq + Send + Sync + 'static>(
        In(id): In<T>,
        me: Entity,
        ids: Lookup<Id<T>>,
        mut owns: Link<Owns<T>>,
    ) {
        owns.link(me, ids.get(&Id(id)).unwrap());
    }
    let mut world = World::<Game>::new();
    let (owner, coin) = (world.spawn(()), world.try_spawn(Id(1_u8)).unwrap());
    let deed = world.try_spawn(Id("1".to_owned())).unwrap();
    world.run_on_with::<claim<u8>>(owner, 1).unwrap();
    world.run_on_with::<claim<String>>(owner, "1".to_owned()).unwrap();
    assert_eq!(world.links::<Owns<u8>>().target(owner), Some(coin));
    assert_eq!(world.links::<Owns<String>>().target(owner), Some(deed));
    let error = world.unlink::<Owns<u8>>(owner, deed).unwrap_err();
    assert!(error.to_string().ends_with("Owns<u8>`"), "{error}");
}

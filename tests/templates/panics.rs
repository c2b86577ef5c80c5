//! A panic at each point at which the spawn of a tree runs the user's code.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ecs::prelude::*;
use ecs::template::{Sharing, Templates};
use ecs::{Commands, OnAdd};
use serde::{Deserialize, Serialize};

thread_local! {
    /// How many calls of the user's code are left before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
    static LIVE: Cell<i32> = const { Cell::new(0) };
}

fn tick() {
    if FUSE.replace(FUSE.get().and_then(|left| left.checked_sub(1))) == Some(0) {
        resume_unwind(Box::new(()));
    }
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "u8", into = "u8")]
struct Bomb(u8);

impl From<u8> for Bomb {
    fn from(value: u8) -> Self {
        tick();
        LIVE.set(LIVE.get() + 1);
        Self(value)
    }
}

impl From<Bomb> for u8 {
    fn from(bomb: Bomb) -> Self {
        bomb.0
    }
}

impl Default for Bomb {
    fn default() -> Self {
        0.into()
    }
}

impl Clone for Bomb {
    fn clone(&self) -> Self {
        self.0.into()
    }
}

impl Hash for Bomb {
    fn hash<H: Hasher>(&self, _: &mut H) {
        tick();
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        LIVE.set(LIVE.get() - 1);
        tick();
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[repr(align(256))]
struct Aligned(u8);
#[derive(Component, Serialize, Deserialize)]
struct Decoded(Bomb);
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse, toggle, track)]
struct Rare(Bomb);
#[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(index)]
struct Kind(Bomb);
#[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(key)]
struct Badge(Bomb, Entity);
#[derive(Relation, Default, Serialize, Deserialize)]
#[relation(data, cascade)]
struct Tied(Bomb);

#[system]
fn despawn_badged(_: OnAdd<Badge>, entity: Entity, mut commands: Commands<Range>) {
    commands.despawn(entity);
    tick();
}

#[derive(Schema)]
#[schema(components(Aligned, Decoded, Rare, Kind, Badge), relations(Tied), include(Sharing))]
#[schema(observers(despawn_badged))]
struct Range;

const TREE: &str = r#"{
    leaf: (components: { Aligned: (1), Decoded: (2), Rare: (3), Kind: (4) }),
    tree: (extends: leaf, children: { Tied: [
        (components: { Badge: (5, "root") }, children: { Tied: leaf }),
        (shared: { Kind: (6) }, data: (7)),
    ] }),
}"#;

#[test]
fn a_panic_anywhere_in_a_tree_leaves_a_sound_world_and_drops_each_value_once() {
    for is_first in [true, false] {
        for fuse in 0.. {
            let (mut set, mut world) = (Templates::new(), World::<Range>::new());
            set.load_bytes("a.ron", TREE).unwrap();
            let tree = set.get("tree").unwrap();
            if !is_first {
                world.spawn_template(tree, ()).unwrap();
            }
            let bundle = (Some(Rare(8.into())), None::<Kind>);
            FUSE.set(Some(fuse));
            let result = catch_unwind(AssertUnwindSafe(|| world.spawn_template(tree, bundle)));
            FUSE.set(None);
            let mut loaded = World::<Range>::from_bytes(&world.to_bytes().unwrap()).unwrap();
            assert_eq!(world.spawn_template(tree, ()), loaded.spawn_template(tree, ()));
            assert_eq!(world.checksum(), loaded.checksum());
            drop((set, world, loaded));
            assert_eq!(LIVE.get(), 0, "{fuse}");
            if let Ok(spawned) = result {
                assert!(spawned.is_ok() && fuse > 10, "{fuse}: {spawned:?}");
                break;
            }
        }
    }
}

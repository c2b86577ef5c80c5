//! Derived bundles that are packed, long, or have a `Drop`.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
struct Rank(u8);

#[derive(Component, PartialEq, Eq, Hash)]
#[component(key)]
struct Name(String);

#[derive(Component)]
#[repr(align(32))]
struct Wide(u64);

#[derive(Component)]
struct Nth<const N: usize>(usize);

#[derive(Relation)]
struct ChildOf;

#[derive(Component)]
struct Purse(u64);

#[derive(Bundle)]
#[repr(C, packed)]
struct Packed(Rank, Name, Option<Purse>);

fn packed(name: &str) -> Packed {
    Packed(Rank(1), Name(name.into()), Some(Purse(7)))
}

macro_rules! long {
    ($($n:literal)*) => {
        #[derive(Schema)]
        #[schema(components(Rank, Name, Purse, Wide, $(Nth<$n>),*), relations(ChildOf))]
        struct Game;

        #[derive(Bundle)]
        struct Long($(Nth<$n>,)* Wide);

        #[test]
        fn a_bundle_has_more_fields_than_a_tuple() {
            let mut world = World::<Game>::new();
            let entity = world.spawn(Long($(Nth($n),)* Wide(9)));
            $(assert_eq!(world.get::<Nth<$n>>(entity).unwrap().0, $n);)*
            assert_eq!(world.get::<Wide>(entity).unwrap().0, 9);
        }
    };
}

long!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17);

#[test]
fn a_packed_bundle_can_hold_a_key() -> Result<(), ecs::Error> {
    let mut world = World::<Game>::new();
    let twins = WithChildren(packed("ann"), [packed("bo"), packed("bo")]);
    assert!(matches!(world.spawn_tree::<ChildOf>(twins), Err(ecs::Error::DuplicateKey { .. })));
    assert!(world.is_empty());

    let ann = world.try_spawn(packed("ann"))?;
    let (rank, name, purse) = world.query_one::<(&Rank, &Name, &Purse)>(ann).unwrap();
    assert_eq!((rank.0, &*name.0, purse.0), (1, "ann", 7));
    Ok(())
}

#[test]
fn the_drop_of_a_bundle_runs_once_and_changes_no_component() {
    static DROPS: AtomicU32 = AtomicU32::new(0);

    #[derive(Bundle)]
    struct Counted(Rank);

    impl Drop for Counted {
        fn drop(&mut self) {
            DROPS.fetch_add(1, Relaxed);
            self.0 = Rank(0);
        }
    }

    let mut world = World::<Game>::new();
    let entity = world.spawn(Counted(Rank(3)));
    assert_eq!((world.get::<Rank>(entity).unwrap().0, DROPS.load(Relaxed)), (3, 1));
}

//! Every kind of storage through every structural change, and handles and bundles.

use std::collections::HashSet;

use ecs::prelude::*;
use ecs::{Has, Toggleable};

use super::kinds::*;
use crate::support::{panic_of, sorted};

const ROWS: u32 = 130;

/// Checks that the `n`th entity has the `expected(n)`th sample, by handle and by query.
#[track_caller]
fn assert_holds<C: Sample>(
    world: &World<Kinds>,
    entities: &[Entity],
    expected: impl Fn(u32) -> Option<u32>,
) where
    Kinds: Has<C>,
{
    let mut holders = Vec::new();
    for (n, &entity) in (0..).zip(entities) {
        assert_eq!(value::<C>(world, entity), expected(n).map(C::nth), "entity {n}");
        assert_eq!(world.has::<C>(entity), expected(n).is_some());
        holders.extend(expected(n).map(|_| entity));
    }
    let mut visited = Vec::new();
    world.view::<(Entity, &Id, &C)>().for_each(|(entity, id, lent)| {
        assert!(std::ptr::from_ref(lent).addr().is_multiple_of(align_of::<C>()));
        assert_eq!(Some(lent), expected(id.0).map(C::nth).as_ref());
        visited.push(entity);
    });
    assert_eq!(sorted(visited), sorted(holders));
}

fn life_cycle<C: Sample>()
where
    Kinds: Has<C>,
{
    let mut world = World::<Kinds>::new();
    let mut all: Vec<_> = (0..3).map(|n| world.spawn((Id(n), C::nth(n)))).collect();
    all.extend(world.spawn_batch((3..ROWS).map(|n| (C::nth(n), Id(n)))));
    assert_holds::<C>(&world, &all, Some);
    let every = |step| (0..).zip(all.clone()).step_by(step);

    // Another component comes, which moves the row.
    every(2).for_each(|(_, entity)| world.insert(entity, Wrapper(0_u8)).unwrap());
    assert_holds::<C>(&world, &all, Some);

    every(3).for_each(|(n, entity)| assert_eq!(world.remove::<C>(entity), Ok(C::nth(n))));
    assert_holds::<C>(&world, &all, |n| (n % 3 != 0).then_some(n));

    // This adds it to some entities, and replaces it on the others.
    every(1).for_each(|(n, entity)| world.insert(entity, C::nth(n + 1)).unwrap());
    assert_holds::<C>(&world, &all, |n| Some(n + 1));

    every(1).for_each(|(n, entity)| *world.get_mut::<C>(entity).unwrap() = C::nth(n + 2));
    assert_holds::<C>(&world, &all, |n| Some(n + 2));

    world.query::<(&Id, &mut C)>().for_each(|(id, value)| *value = C::nth(id.0 + 3));
    every(5).for_each(|(_, entity)| world.despawn(entity).unwrap());
    assert_holds::<C>(&world, &all, |n| (n % 5 != 0).then_some(n + 3));
    assert_eq!(world.len(), (ROWS - ROWS / 5) as usize);

    world.clear();
    assert!(world.is_empty());
    let fresh: Vec<_> = world.spawn_batch((0..ROWS).map(Id)).collect();
    assert_holds::<C>(&world, &all, |_| None);
    assert_holds::<C>(&world, &fresh, |_| None);
}

fn toggling<C: Sample + Toggleable>()
where
    Kinds: Has<C>,
{
    let mut world = World::<Kinds>::new();
    let all: Vec<_> = world.spawn_batch((0..ROWS).map(|n| (Id(n), Off(C::nth(n))))).collect();
    assert_holds::<C>(&world, &all, |_| None);
    let every = |step| (0..).zip(all.clone()).step_by(step);

    every(3).for_each(|(_, entity)| world.set_enabled::<C>(entity, true).unwrap());
    assert_holds::<C>(&world, &all, |n| (n % 3 == 0).then_some(n));

    // The state follows the entity to another table, and into the gap that a despawn leaves.
    every(2).for_each(|(_, entity)| world.insert(entity, Wrapper(0_u8)).unwrap());
    every(7).for_each(|(_, entity)| world.despawn(entity).unwrap());
    assert_holds::<C>(&world, &all, |n| (n % 3 == 0 && n % 7 != 0).then_some(n));

    assert!(world.get_mut::<C>(all[1]).is_none());
    assert_eq!(world.remove::<C>(all[1]), Ok(C::nth(1)), "a disabled value is returned");
    world.insert(all[2], C::nth(99)).unwrap();
    assert_eq!(value(&world, all[2]), Some(C::nth(99)), "an insert replaces and enables");
    world.insert(all[3], Off(C::nth(98))).unwrap();
    assert!(!world.has::<C>(all[3]));
    world.set_enabled::<C>(all[3], true).unwrap();
    assert_eq!(value(&world, all[3]), Some(C::nth(98)));
    world.set_enabled::<C>(all[3], false).unwrap();
    assert!(!world.has::<C>(all[3]));
}

macro_rules! for_kinds {
    ($check:ident { $($name:ident: $kind:ty),* $(,)? }) => {
        mod $check {
            use super::*;
            $(#[test]
            fn $name() {
                $check::<$kind>();
            })*
        }
    };
}

for_kinds!(life_cycle {
    guessed_split: Guessed,
    declared_split: Declared,
    nested: Nested,
    arrays: Arrays,
    glam_guessed: Position,
    glam_declared: Pose,
    whole: Whole,
    owning: Text,
    marker: Marker,
    enumeration: Mood,
    generic: Wrapper<String>,
    generic_split: Twin<u16>,
    over_aligned: Aligned,
    over_aligned_split: AlignedSplit,
    over_aligned_marker: AlignedMarker,
    large: Large,
    sparse: Sparse,
    sparse_marker: SparseMarker,
    toggled_split: Toggled,
    toggled_whole: ToggledText,
    toggled_marker: ToggledMarker,
    sparse_toggled: SparseToggled,
});

for_kinds!(toggling {
    split: Toggled,
    whole: ToggledText,
    marker: ToggledMarker,
    sparse: SparseToggled,
});

#[test]
fn a_handle_takes_eight_bytes_and_survives_its_bits() {
    assert_eq!((size_of::<Entity>(), size_of::<Option<Entity>>()), (8, 8));
    let entity = World::<Kinds>::new().spawn(());
    assert_eq!(Entity::from_bits(entity.to_bits()), Some(entity));
    assert_eq!(Entity::from_bits(0), None);
}

#[test]
fn a_slot_is_recycled_but_never_a_handle() {
    let mut world = World::<Kinds>::new();
    let mut seen = HashSet::new();
    for n in 0..100 {
        let entity = world.spawn(Id(n));
        assert_eq!(entity.index(), 0);
        assert!(seen.iter().all(|&old| !world.contains(old)));
        assert!(seen.insert(entity));
        if n % 2 == 0 { world.despawn(entity).unwrap() } else { world.clear() }
    }
}

#[test]
fn a_batch_gives_the_handles_and_order_of_single_spawns() {
    let [mut batched, mut single] = [(); 2].map(|()| {
        let mut world = World::<Kinds>::new();
        let old: Vec<_> = world.spawn_batch((0..10).map(Id)).collect();
        [7, 2, 5].into_iter().for_each(|n| world.despawn(old[n]).unwrap());
        world
    });
    for count in [2, 0, 70] {
        let handles = batched.spawn_batch((0..count).map(Id));
        assert_eq!(handles.len(), count as usize);
        assert!(handles.eq((0..count).map(|n| single.spawn(Id(n)))));
    }
    assert!(batched.view::<Entity>().iter().eq(single.view::<Entity>()));
}

#[test]
fn a_batch_does_not_trust_a_size_hint() {
    struct Claiming(usize, std::ops::Range<u32>);
    impl Iterator for Claiming {
        type Item = (Id, Guessed);
        fn next(&mut self) -> Option<Self::Item> {
            self.1.next().map(|n| (Id(n), Guessed::nth(n)))
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.0, Some(self.0))
        }
    }
    for claim in [0, 1, 1000, usize::MAX] {
        let mut world = World::<Kinds>::new();
        let all: Vec<_> = world.spawn_batch(Claiming(claim, 0..ROWS)).collect();
        assert_eq!((all.len(), world.len()), (ROWS as usize, ROWS as usize));
        assert_holds::<Guessed>(&world, &all, Some);
    }
}

#[test]
fn a_batch_whose_iterator_panics_keeps_what_it_gave() {
    let mut world = World::<Kinds>::new();
    let bundles = (0..ROWS).inspect(|&n| assert!(n < 70)).map(|n| (Id(n), Text::nth(n)));
    panic_of(|| world.spawn_batch(bundles));
    world.spawn((Id(70), Text::nth(70)));
    let all: Vec<_> = world.view::<Entity>().iter().collect();
    assert_eq!(all.len(), 71);
    assert_holds::<Text>(&world, &all, Some);
}

#[test]
fn bundles_nest_and_choose_at_run_time() {
    #[derive(Bundle)]
    struct Creature {
        id: Id,
        extras: Option<(Text, Option<Sparse>)>,
        dormant: Off<Toggled>,
    }
    let mut world = World::<Kinds>::new();
    let creature = |n| Creature {
        id: Id(n),
        extras: (n > 0).then(|| (Text::nth(n), (n > 1).then(|| Sparse::nth(n)))),
        dormant: Off(Toggled::nth(n)),
    };
    let bundles = (0..4).map(|n| (creature(n), ((), (n % 2 == 0).then(|| Whole::nth(n)))));
    let all: Vec<_> = world.spawn_batch(bundles).collect();
    world.insert(all[3], (None::<Text>, None::<Whole>, ())).unwrap();

    assert_holds::<Text>(&world, &all, |n| (n > 0).then_some(n));
    assert_holds::<Sparse>(&world, &all, |n| (n > 1).then_some(n));
    assert_holds::<Whole>(&world, &all, |n| (n % 2 == 0).then_some(n));
    assert_eq!(world.view_filtered::<(), Disabled<Toggled>>().count(), 4);
}

#[test]
fn instances_of_a_generic_component_are_apart() {
    let mut world = World::<Kinds>::new();
    let entity = world.spawn((Wrapper(1_u8), Wrapper("two".to_owned())));
    assert_eq!(world.remove::<Wrapper<u8>>(entity), Ok(Wrapper(1)));
    assert_eq!(world.get::<Wrapper<String>>(entity).unwrap().0, "two");
}

#[test]
fn a_sparse_change_moves_nothing_else() {
    let mut world = World::<Kinds>::new();
    let all: Vec<_> = world.spawn_batch((0..5).map(Id)).collect();
    let address = |world: &World<Kinds>| &raw const *world.get::<Id>(all[1]).unwrap();
    let before = address(&world);
    world.insert(all[1], Sparse::nth(1)).unwrap();
    assert_eq!(address(&world), before);
    world.remove::<Sparse>(all[1]).unwrap();
    assert_eq!(address(&world), before);
    assert!(world.view::<Entity>().iter().eq(all));
}

#[test]
fn a_guard_of_a_whole_component_becomes_a_plain_reference() {
    let mut world = World::<Kinds>::new();
    let entity = world.spawn(Text::nth(4));
    let text: &mut Text = world.get_mut::<Text>(entity).unwrap().into_inner();
    text.0.push('2');
    let text: &Text = world.get::<Text>(entity).unwrap().into_inner();
    assert_eq!(text.0, "42");
}

#[test]
fn a_despawn_reaches_more_than_64_sparse_components() {
    #[derive(Component)]
    #[component(sparse)]
    struct Tag<const ROW: u8, const COLUMN: u8>;
    macro_rules! tags {
        ($($n:literal)*) => {
            #[derive(Schema)]
            #[schema(components($(Tag<$n, 0>, Tag<$n, 1>, Tag<$n, 2>, Tag<$n, 3>, Tag<$n, 4>),*))]
            struct Tags;
        };
    }
    tags!(0 1 2 3 4 5 6 7 8 9 10 11 12 13);

    let mut world = World::<Tags>::new();
    let [first, _] = [(); 2].map(|()| world.spawn((Tag::<0, 0>, Tag::<12, 4>, Tag::<13, 4>)));
    world.despawn(first).unwrap();
    let heir = world.spawn(());
    assert_eq!(heir.index(), first.index());
    assert!(!world.has::<Tag<0, 0>>(heir));
    assert!(!world.has::<Tag<12, 4>>(heir) && !world.has::<Tag<13, 4>>(heir));
    assert_eq!(world.view::<&Tag<13, 4>>().count(), 1);
}

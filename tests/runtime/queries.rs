//! Terms, filters and the methods of a query.

use std::sync::Mutex;

use ecs::prelude::*;
use ecs::{Error, FilterIn, Kernel, Threading};

use super::kinds::*;
use crate::support::{SIZES, in_pool, sorted};

fn marked(n: u32) -> bool {
    n >= 150
}

fn sparse(n: u32) -> bool {
    n.is_multiple_of(3) && n < 64
}

/// The state of `Toggled`. The second block is all enabled, so it runs as a kernel.
fn toggled(n: u32) -> Option<bool> {
    (n < 180).then_some((64..128).contains(&n) || n.is_multiple_of(2))
}

fn sparse_toggled(n: u32) -> Option<bool> {
    (n % 5 < 2).then_some(n.is_multiple_of(5))
}

/// The first 150 entities share a table, which has every kind of term.
fn mixed_world(size: u32) -> (World<Kinds>, Vec<Entity>) {
    let mut world = World::new();
    world.set_threading(Threading::Always);
    let bundle = |n| {
        (
            (Id(n), Guessed::nth(n), Whole::nth(n), marked(n).then_some(Marker)),
            sparse(n).then(|| Sparse::nth(n)),
            toggled(n).map(|_| Toggled::nth(n)),
            sparse_toggled(n).map(|_| SparseToggled::nth(n)),
        )
    };
    let all: Vec<_> = world.spawn_batch((0..size).map(bundle)).collect();
    for (n, &entity) in (0..).zip(&all) {
        if let Some(on) = toggled(n) {
            world.set_enabled::<Toggled>(entity, on).unwrap();
        }
        if let Some(on) = sparse_toggled(n) {
            world.set_enabled::<SparseToggled>(entity, on).unwrap();
        }
    }
    (world, all)
}

/// Checks that every method finds the entities whose number is `wanted`.
fn assert_filter<F: FilterIn<Kinds>>(wanted: impl Fn(u32) -> bool + Sync) {
    let check = |size| {
        let (mut world, all) = mixed_world(size);
        let expected: Vec<_> = (0..size).filter(|&n| wanted(n)).collect();
        let mut query = world.query_filtered::<&Id, F>();

        let order: Vec<_> = query.iter().map(|id| id.0).collect();
        assert_eq!(sorted(order.clone()), expected, "{} of {size}", std::any::type_name::<F>());
        assert_eq!((query.count(), query.is_empty()), (expected.len(), expected.is_empty()));
        let (least, most) = query.iter().size_hint();
        assert!((least..=most.unwrap()).contains(&expected.len()));
        assert!(query.iter_mut().map(|id| id.0).eq(order.iter().copied()));
        assert_eq!(sorted(query.blocks().flatten().map(|id| id.0)), expected);

        let mut visited = Vec::new();
        query.for_each(|id| visited.push(id.0));
        assert_eq!(visited, order);
        let visited = Mutex::new(Vec::new());
        query.par_for_each(|id| visited.lock().unwrap().push(id.0));
        assert_eq!(sorted(visited.into_inner().unwrap()), expected);

        for (n, entity) in (0..).zip(all) {
            assert_eq!(query.contains(entity), wanted(n));
            assert_eq!(query.get(entity).map(|id| id.0), wanted(n).then_some(n));
        }
    };
    in_pool(2, || SIZES.into_iter().for_each(check));
}

#[test]
fn filters_on_a_table_component() {
    assert_filter::<()>(|_| true);
    assert_filter::<With<Marker>>(marked);
    assert_filter::<Without<Marker>>(|n| !marked(n));
}

#[test]
fn filters_on_a_sparse_component() {
    assert_filter::<With<Sparse>>(sparse);
    assert_filter::<Without<Sparse>>(|n| !sparse(n));
    assert_filter::<Without<SparseMarker>>(|_| true);
}

#[test]
fn filters_on_a_toggled_component() {
    assert_filter::<With<Toggled>>(|n| toggled(n) == Some(true));
    assert_filter::<Without<Toggled>>(|n| toggled(n) != Some(true));
    assert_filter::<Disabled<Toggled>>(|n| toggled(n) == Some(false));
    assert_filter::<With<SparseToggled>>(|n| sparse_toggled(n) == Some(true));
    assert_filter::<Without<SparseToggled>>(|n| sparse_toggled(n) != Some(true));
    assert_filter::<Disabled<SparseToggled>>(|n| sparse_toggled(n) == Some(false));
}

#[test]
fn filters_combine() {
    assert_filter::<(With<Sparse>, With<SparseToggled>)>(|n| {
        sparse(n) && sparse_toggled(n) == Some(true)
    });
    assert_filter::<Or<(With<Marker>, With<Text>)>>(marked);
    assert_filter::<Or<(With<Sparse>, (With<Marker>, Without<Toggled>))>>(|n| {
        sparse(n) || marked(n) && toggled(n) != Some(true)
    });
}

#[system]
fn mixed(
    id: &Id,
    split: &mut Guessed,
    whole: &mut Whole,
    toggled: &mut Toggled,
    sparse: Option<&mut Sparse>,
    either: Option<AnyState<SparseToggled>>,
    marker: Option<&Marker>,
) {
    assert_eq!(marker.is_some(), marked(id.0));
    let either = either.map(|state| (state.0, state.is_enabled()));
    assert_eq!(either, sparse_toggled(id.0).map(|on| (id.0, on)));
    (*split, *whole) = (Guessed::nth(split.x as u32 + 1), Whole::nth(whole.0 + 1));
    *toggled = Toggled::nth(toggled.0 + 1);
    if let Some(sparse) = sparse {
        *sparse = Sparse::nth(id.0 + 1);
    }
}

#[test]
fn one_system_mixes_every_kind_of_term() {
    for (size, kernel) in SIZES.into_iter().flat_map(|n| [(n, Kernel::Auto), (n, Kernel::Portable)])
    {
        let (mut world, all) = mixed_world(size);
        world.set_kernel(kernel);
        world.run::<mixed>().unwrap();
        for (n, entity) in (0..).zip(all) {
            let now = n + u32::from(toggled(n) == Some(true));
            assert_eq!(value(&world, entity), Some(Guessed::nth(now)));
            assert_eq!(value(&world, entity), Some(Whole::nth(now)));
            assert_eq!(value(&world, entity), sparse(n).then(|| Sparse::nth(now)));
            assert_eq!(world.remove(entity).ok(), toggled(n).map(|_| Toggled::nth(now)));
        }
    }
}

#[test]
fn optional_terms_write_only_where_all_of_them_match() {
    let (mut world, all) = mixed_world(200);
    type Terms<'a> = (Option<&'a mut Toggled>, Option<(&'a mut Guessed, &'a Marker)>);
    world.query::<Terms>().for_each(|(toggled, marked)| {
        toggled.into_iter().for_each(|toggled| toggled.1 = 0);
        marked.into_iter().for_each(|(guessed, _)| guessed.y = 0.0);
    });
    for (n, entity) in (0..).zip(all) {
        assert_eq!(world.get::<Guessed>(entity).unwrap().y == 0.0, marked(n));
        assert_eq!(world.remove::<Toggled>(entity).ok().map(|value| value.1 == 0), toggled(n));
    }
}

#[test]
fn a_lone_sparse_term_visits_its_own_set() {
    let mut world = World::<Kinds>::new();
    let all: Vec<_> = world.spawn_batch((0..130).map(Id)).collect();
    all.iter().rev().for_each(|&entity| world.insert(entity, Sparse::nth(0)).unwrap());
    world.query::<(Entity, &mut Sparse)>().for_each(|(me, sparse)| sparse.0 += &me.to_string());
    for entity in all {
        assert_eq!(value(&world, entity), Some(Sparse(format!("0{entity}"))));
    }
}

#[test]
fn a_kernel_writes_many_columns_at_once() {
    let mut world = World::<Kinds>::new();
    let row =
        |n| (Id(n), Guessed::nth(n), Declared::nth(n), Text::nth(n), Pose::nth(n), Nested::nth(n));
    world.spawn_batch((0..130).map(row));
    let mut query =
        world.query::<(&mut Id, &mut Guessed, &mut Declared, &mut Text, &mut Pose, &mut Nested)>();
    query.for_each(|(a, b, c, d, e, f)| (*a, *b, *c, *d, *e, *f) = row(a.0 + 1));
    let rows = query.iter().map(|(a, b, c, d, e, f)| (*a, *b, *c, Text::clone(&d), *e, *f));
    assert!(rows.eq((1..131).map(row)));
}

#[test]
fn guards_of_split_components_can_be_held_together() {
    let (mut world, all) = mixed_world(70);
    let mut query = world.query::<&mut Guessed>();
    let mut guards: Vec<_> = query.iter_mut().collect();
    guards.iter_mut().for_each(|guard| guard.y = guard.x);
    drop(guards);

    let [mut first, mut last] = query.get_disjoint_mut([all[0], all[69]]).unwrap();
    std::mem::swap(&mut *first, &mut *last);
    drop((first, last));
    query.get_mut(all[1]).unwrap().y += 10.0;
    world.query::<Mut<Guessed>>().for_each(|mut guard| guard.y += 0.5);

    let ys = [0, 1, 2, 69].map(|n| world.get::<Guessed>(all[n]).unwrap().y);
    assert_eq!(ys, [69.5, 11.5, 2.5, 0.5]);
}

#[test]
fn disjoint_access_refuses_a_repeat_or_a_mismatch() {
    let (mut world, all) = mixed_world(4);
    let mut query = world.query::<&mut Toggled>();
    assert!(query.get_disjoint_mut([all[0], all[2]]).is_some());
    assert!(query.get_disjoint_mut([all[0], all[2], all[0]]).is_none());
    assert!(query.get_disjoint_mut([all[0], all[1]]).is_none());
}

#[test]
fn each_pair_is_lent_once_and_both_are_written() {
    let (mut world, all) = mixed_world(7);
    all.iter().for_each(|&entity| world.get_mut::<Guessed>(entity).unwrap().x = 0.0);
    let mut pairs = Vec::new();
    let mut query = world.query_filtered::<(&Id, &mut Guessed), With<Toggled>>();
    query.for_each_pair(|(first, one), (second, other)| {
        pairs.push((first.0, second.0));
        one.x += 1.0;
        other.x += 10.0;
    });
    assert_eq!(pairs, [(0, 2), (0, 4), (0, 6), (2, 4), (2, 6), (4, 6)]);
    let sums: Vec<_> = all.iter().map(|&entity| world.get::<Guessed>(entity).unwrap().x).collect();
    assert_eq!(sums, [3.0, 0.0, 12.0, 0.0, 21.0, 0.0, 30.0]);
}

#[test]
fn single_needs_exactly_one() {
    for size in [0, 3] {
        let error = mixed_world(size).0.view::<&Id>().single().unwrap_err();
        assert!(matches!(error, Error::NotSingle { count, .. } if count == size as usize));
    }
    let (mut world, _) = mixed_world(1);
    world.query::<&mut Guessed>().single_mut().unwrap().x = 8.0;
    assert_eq!(world.view::<&Guessed>().single().unwrap().x, 8.0);
}

#[test]
fn items_of_a_view_outlive_it() {
    let (world, all) = mixed_world(3);
    let one = world.view::<&Guessed>().get(all[2]).unwrap();
    let many: Vec<_> = world.view::<Ref<Guessed>>().iter().collect();
    assert_eq!(*one, *many[2]);
}

#[test]
fn a_derived_term_acts_as_its_fields() {
    #[derive(QueryData)]
    struct Named<'a> {
        me: Entity,
        place: Mut<'a, Guessed>,
        switch: AnyState<'a, Toggled>,
        label: Option<Ref<'a, Sparse>>,
    }
    let (mut world, all) = mixed_world(200);
    world.query::<Named>().for_each(|mut item| {
        assert_eq!(item.me, all[item.switch.0 as usize]);
        assert_eq!(item.label.is_some(), sparse(item.switch.0));
        item.place.y = f32::from(item.switch.is_enabled());
    });
    for (n, entity) in (0..).zip(all) {
        let expected = toggled(n).map_or(Guessed::nth(n).y, f32::from);
        assert_eq!(world.get::<Guessed>(entity).unwrap().y, expected);
    }
}

#[test]
fn queries_reach_past_64_tables() {
    #[derive(Component)]
    struct Bit<const N: u32>;
    #[derive(Schema)]
    #[schema(components(Id, Bit<0>, Bit<1>, Bit<2>, Bit<3>, Bit<4>, Bit<5>, Bit<6>, Bit<7>))]
    struct Bits;
    fn bit<const N: u32>(n: u32) -> Option<Bit<N>> {
        (n >> N & 1 == 1).then_some(Bit)
    }

    let mut world = World::<Bits>::new();
    for n in 0..200 {
        let low = (bit::<0>(n), bit::<1>(n), bit::<2>(n), bit::<3>(n));
        world.spawn((Id(n), low, bit::<4>(n), bit::<5>(n), bit::<6>(n), bit::<7>(n)));
    }
    let ids = |query: &mut dyn Iterator<Item = Ref<Id>>| sorted(query.map(|id| id.0));
    let late = world.view_filtered::<&Id, With<Bit<7>>>();
    assert_eq!(ids(&mut late.iter()), sorted(128..200));
    let ends = world.view_filtered::<&Id, Or<(Without<Bit<6>>, With<Bit<7>>)>>();
    assert_eq!(ids(&mut ends.iter()), sorted((0..64).chain(128..200)));

    let mut seen = 0;
    world.query::<(&mut Id, Option<&Bit<0>>)>().for_each(|(id, odd)| {
        assert_eq!(odd.is_some(), id.0 % 2 == 1);
        seen += 1;
    });
    assert_eq!(seen, 200);
}

#[test]
fn optional_whole_terms_keep_in_step_across_blocks() {
    let mut world = World::<Kinds>::new();
    world.set_threading(Threading::Always);
    let row = |n| (Id(n), ToggledText::nth(n), (n % 7 == 1).then(|| Sparse::nth(n)));
    let all: Vec<_> = world.spawn_batch((0..200).map(row)).collect();
    all.iter().step_by(3).for_each(|&me| world.set_enabled::<ToggledText>(me, false).unwrap());

    type Terms<'a> = (Entity, &'a mut Id, Option<&'a ToggledText>, Option<&'a Sparse>);
    let visit = |(me, id, text, label): Terms| {
        let n = id.0 % 1000;
        assert_eq!((me, label), (all[n as usize], row(n).2.as_ref()));
        assert_eq!(text, (!n.is_multiple_of(3)).then_some(&row(n).1));
        id.0 += 1000;
    };
    world.query::<Terms>().for_each(visit);
    in_pool(2, || world.query::<Terms>().par_for_each(visit));
    assert!(world.view::<&Id>().iter().map(|id| id.0).eq(2000..2200));
}

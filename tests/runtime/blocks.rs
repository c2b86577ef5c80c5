//! Columns as slices.

use ecs::prelude::*;

use super::kinds::*;
use crate::support::SIZES;

#[test]
fn slices_follow_the_shape_of_the_component() {
    for size in SIZES {
        let mut world = World::<Kinds>::new();
        let row = |n| (Id(n), Declared::nth(n), Nested::nth(n), Arrays::nth(n), Pose::nth(n));
        let all: Vec<_> = world.spawn_batch((0..size).map(row)).collect();

        let mut lengths = Vec::new();
        let query = world.view::<(Entity, &Id, &Declared, &Nested, &Arrays, &Pose)>();
        for (entities, ids, declared, nested, arrays, pose) in query.blocks() {
            lengths.push(ids.len());
            assert!(entities.iter().eq(ids.iter().map(|id| all[id.0 as usize])));
            assert_eq!((entities.get(ids.len()), declared.byte.len()), (None, ids.len()));
            for (at, &Id(n)) in ids.iter().enumerate() {
                assert_eq!((declared.wide[at], declared.odd[at]), (f64::from(n) + 0.5, n % 2 == 1));
                assert_eq!((nested.span.1[at], nested.deep.0.1[at]), (n + 1, n as i16));
                assert_eq!((arrays.0[1][2][at], arrays.1[15][at]), (n + 5, n as u8));
                assert_eq!([pose.at.z[at], pose.turn.w[at], pose.shear[0].y[at]], [n as f32; 3]);
            }
        }
        assert!(lengths.into_iter().eq(all.chunks(64).map(<[_]>::len)));
    }
}

#[test]
fn mutable_slices_skip_the_rows_that_do_not_match() {
    let mut world = World::<Kinds>::new();
    let all: Vec<_> =
        world.spawn_batch((0..130).map(|n| (Toggled::nth(n), Whole::nth(n)))).collect();
    let left_out = [0, 10, 63];
    left_out.iter().for_each(|&n| world.set_enabled::<Toggled>(all[n], false).unwrap());

    let mut query = world.query::<(&mut Toggled, &mut Whole)>();
    let blocks: Vec<_> = query.blocks_mut().collect();
    assert!(blocks.iter().map(|(_, whole)| whole.len()).eq([9, 52, 64, 2]));
    for (toggled, whole) in blocks {
        toggled.1.copy_from_slice(toggled.0);
        whole.iter_mut().for_each(|whole| whole.1 = whole.0);
    }

    for (n, entity) in (0..).zip(all) {
        let second = n + u32::from(left_out.contains(&(n as usize)));
        assert_eq!(world.remove(entity), Ok(Toggled(n, second)));
        assert_eq!(world.remove(entity), Ok(Whole(n, second)));
    }
}

#[test]
fn an_optional_slice_is_there_for_the_tables_that_have_it() {
    let mut world = World::<Kinds>::new();
    world.spawn(Id(0));
    world.spawn((Id(1), Whole::nth(1)));
    let query = world.view::<(&Id, Option<&Whole>)>();
    let blocks: Vec<_> = query.blocks().collect();
    assert_eq!(blocks, [(&[Id(0)][..], None), (&[Id(1)][..], Some(&[Whole::nth(1)][..]))]);
}

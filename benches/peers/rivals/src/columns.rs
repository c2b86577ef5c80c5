//! Bulk insertion for the peers that take their entities a column at a time.
//!
//! The caller has `NAME` and `spawn_columns!(world, count, Type: value_at, ..)` in scope.

macro_rules! spawn_samples {
    ($world:ident, $count:expr, [$($held:ident),+]) => {
        spawn_columns!($world, $count, $($held: <$held as harness::Value>::sample),+)
    };
}

macro_rules! build_from_columns {
    ($new_world:expr, $checksum:expr, $count:expr, $($columns:tt)+) => {{
        let build = move || {
            let mut world = $new_world;
            let target = &mut world;
            spawn_columns!(target, $count, $($columns)+);
            world
        };
        harness::build_and_drop(NAME, build, $checksum)
    }};
}

macro_rules! simple_insert {
    ($new_world:expr, $checksum:expr) => {{
        let (matrix, pos, rot, vel) = body();
        build_from_columns!(
            $new_world, $checksum, harness::size::ENTITIES,
            Matrix: |_| matrix, Position: |_| pos, Rotation: |_| rot, Velocity: |_| vel
        )
    }};
}

macro_rules! heap_bytes {
    ($new_world:expr, $checksum:expr) => {
        build_from_columns!(
            $new_world, $checksum, harness::size::MILLION,
            Position: |index| mover(index).0, Velocity: |index| mover(index).1
        )
    };
}

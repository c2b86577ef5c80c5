//! Macros that set up our contenders.

/// Declares the workloads' components, with the given attributes on each, and a schema of them.
macro_rules! components_and_schema {
    ($(#[$option:meta])*) => {
        harness::components!(#[derive(ecs::prelude::Component)] $(#[$option])*);

        #[derive(ecs::prelude::Schema)]
        #[schema(components(
            Matrix, Position, Rotation, Velocity, GlamPosition, GlamVelocity, Transform, Wide,
            Counters, A, B, C, D, E,
        ))]
        pub struct Game;
    };
}

macro_rules! spawn_samples {
    ($world:ident, $count:expr, [$($held:ident),+]) => {
        $world.spawn_batch((0..$count).map(|index| ($(<$held as harness::Value>::sample(index),)+)))
    };
}

macro_rules! checksum {
    ($world:ident, $Component:ident) => {
        harness::sum_digests($world.view::<&$Component>().iter())
    };
}

/// Two contenders that run `$Tick` on what `$new_world` gives: with default settings, and kept on
/// one thread.
macro_rules! ticking {
    ($variant:expr, $Tick:ident, $new_world:expr, $checksum:expr) => {
        $crate::support::with_one_thread_twin($variant, |threading| {
            let (mut world, mut tick) = ($new_world, $Tick::new());
            world.set_threading(threading);
            harness::Contender::new(
                harness::library::OURS,
                world,
                move |world| tick.run(world).unwrap(),
                $checksum,
            )
        })
    };
}

/// The contenders for one system over one table of samples.
macro_rules! one_system {
    ($variant:expr, $system:ident, $count:expr, $held:tt, $Checked:ident) => {{
        schedule! { Tick for Game { update: [$system] } }
        let new_world = || {
            let mut world = World::<Game>::new();
            spawn_samples!(world, $count, $held);
            world
        };
        ticking!($variant, Tick, new_world(), |world| checksum!(world, $Checked))
    }};
}

/// A contender with default settings, and the same one kept on one thread.
pub fn with_one_thread_twin(
    variant: &str,
    contender: impl Fn(ecs::Threading) -> harness::Contender,
) -> Vec<harness::Contender> {
    vec![
        contender(ecs::Threading::Auto).variant(variant),
        contender(ecs::Threading::Single).variant(harness::variant::on_one_thread(variant)),
    ]
}

//! One program that uses every macro, to be expanded in different surroundings.

/// Defines the program and a test that runs it. `$ecs` is the library's name. The text names
/// nothing from a prelude, so any such name that fails to resolve comes from the macros.
macro_rules! program {
    ($ecs:ident $(, $($option:tt)*)?) => {
        #[derive($ecs::Split, ::core::clone::Clone, ::core::marker::Copy)]
        #[split($($($option)*)?)]
        struct Point(u8, u8);

        #[derive($ecs::Component, ::core::clone::Clone, ::core::marker::Copy)]
        #[component(split, $($($option)*)?)]
        struct Place { point: Point }

        #[derive($ecs::Component, ::core::clone::Clone, ::core::marker::Copy)]
        #[component(toggle, requires(Place), name = "pace", $($($option)*)?)]
        struct Pace(u8, u8);

        #[derive($ecs::Bundle)]
        #[bundle($($($option)*)?)]
        struct Walker { place: Place, pace: Pace }

        #[derive($ecs::Resource, ::core::default::Default)]
        #[resource(module = Counting, $($($option)*)?)]
        struct Steps(u8);

        #[derive($ecs::Schema)]
        #[schema(resources(Steps), $($($option)*)?)]
        struct Counting;

        #[derive($ecs::Schema)]
        #[schema(components(Place, #[cfg(test)] Pace), include(Counting), $($($option)*)?)]
        struct Game;

        #[derive($ecs::QueryData)]
        #[query_data($($($option)*)?)]
        struct Walking<'a> { place: $ecs::Mut<'a, Place>, pace: $ecs::Ref<'a, Pace> }

        #[derive($ecs::SystemParam)]
        #[system_param($($($option)*)?)]
        struct Counter<'a> { steps: $ecs::ResMut<'a, Steps> }

        #[$ecs::system($($($option)*)?)]
        fn walk(mut walking: Walking<'_>, #[cfg(test)] mut counter: Counter<'_>) {
            walking.place.point.0 += walking.pace.0;
            counter.steps.0 += 1;
        }

        #[$ecs::system(after = walk, $($($option)*)?)]
        fn climb<const BY: u8>(place: &mut Place) -> ::core::result::Result<(), u8> {
            place.point.1 += BY;
            if place.point.1 > 9 { ::core::result::Result::Err(0) } else { ::core::result::Result::Ok(()) }
        }

        $ecs::systems! { Moving: [walk, #[cfg(test)] climb::<3>] }
        $ecs::schedule! { Tick for Game { update: [parallel[Moving]] } }

        #[::core::prelude::v1::test]
        fn the_program_runs() {
            let mut world = $ecs::World::<Game>::new();
            let walker = world.spawn(Walker { place: Place { point: Point(1, 1) }, pace: Pace(1, 0) });
            Tick::new().run(&mut world).unwrap();
            let Point(x, y) = world.get::<Place>(walker).unwrap().point;
            ::core::assert_eq!((x, y, world.resource::<Steps>().0), (2, 4, 1));
        }
    };
}

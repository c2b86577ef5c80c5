//! One program that uses every macro, to be expanded in different surroundings.

/// Defines the program and a test that runs it. `$ecs` is the library's name. The text names
/// nothing from a prelude, so any such name that fails to resolve comes from the macros.
macro_rules! program {
    ($ecs:ident $(, $($option:tt)*)?) => {
        #[derive($ecs::Split, ::core::clone::Clone, ::core::marker::Copy)]
        #[split($($($option)*)?)]
        struct Point(u8, u8);

        #[derive($ecs::Component, ::core::clone::Clone, ::core::marker::Copy)]
        #[component(split, track, previous, $($($option)*)?)]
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

        #[derive($ecs::Event)]
        #[event(capacity = 4, name = "moved", module = Counting, $($($option)*)?)]
        struct Moved(u8);

        #[derive($ecs::Resource, ::core::default::Default)]
        #[resource(module = Counting, $($($option)*)?)]
        enum Gait { #[default] Resting, Running(u8) }

        #[derive($ecs::Schema)]
        #[schema(resources(Steps, Gait), events(Moved), $($($option)*)?)]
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

        #[$ecs::condition($($($option)*)?)]
        fn has_walked(#[cfg(test)] steps: $ecs::Res<'_, Steps>) -> ::core::primitive::bool {
            steps.0 > 0
        }

        #[$ecs::system($($($option)*)?)]
        fn announce(place: &Place, _: $ecs::Changed<Place>, mut moved: $ecs::EventWriter<'_, Moved>) {
            moved.send(Moved(place.point.0));
        }

        #[$ecs::system($($($option)*)?)]
        fn hurry(mut moved: $ecs::EventReader<'_, Moved>, mut gait: $ecs::ResMut<'_, Gait>) {
            for Moved(x) in moved.read() {
                *gait = Gait::Running(*x);
            }
        }

        $ecs::systems! { #[run_if(has_walked)] Watching: [#[budget(items = 1)] announce] }
        $ecs::schedule! {
            Paced for Game {
                #[once] start: [#[run_if(!has_walked)] walk],
                #[every(2)] #[in_state(Gait::Resting)] watch: [Watching],
                #[budget(items = 8, time = ::core::time::Duration::MAX, shared)] react: [hurry],
                #[on_enter(Gait::Running(2 | 3))] set_off: [climb::<1>],
                #[on_exit(Gait::Resting)] get_up: [climb::<2>],
                #[fixed(hz = 0.5, catch_up = 2)] drift: [climb::<4>],
            }
        }

        #[::core::prelude::v1::test]
        fn the_attributes_take_effect() {
            let (mut world, mut tick) = ($ecs::World::<Game>::new(), Paced::new());
            world.set_clock(|| ::core::time::Duration::ZERO);
            let walker = world.spawn((Place { point: Point(1, 1) }, Pace(1, 0)));
            for _ in 0..3 {
                tick.run(&mut world).unwrap();
            }
            let Point(x, y) = world.get::<Place>(walker).unwrap().point;
            ::core::assert_eq!((x, y), (2, 4));
            ::core::assert!(::core::matches!(world.resource(), Gait::Running(2)));
        }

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

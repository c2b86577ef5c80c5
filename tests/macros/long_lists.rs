//! Lists with more entries, and schedules with more stages, than the widest tuple holds.

use ecs::prelude::*;

/// The sum that each system has reached, in the order of the calls.
#[derive(Resource, Default)]
struct Sums(Vec<u128>);

#[derive(Schema)]
#[schema(resources(Sums))]
struct Game;

// The two have states of different alignments, so rustc reorders the fields of a tuple of them.
#[system]
fn narrow<const STEP: u8>(mut sum: Local<u8>, mut sums: ResMut<Sums>) {
    *sum += STEP;
    sums.0.push(u128::from(*sum));
}

#[system]
fn wide<const STEP: u8>(mut sum: Local<u128>, mut sums: ResMut<Sums>) {
    *sum += u128::from(STEP);
    sums.0.push(*sum);
}

systems! {
    Seventeen: [
        narrow<2>, wide<3>, narrow<4>, wide<5>, narrow<6>, wide<7>, narrow<8>, wide<9>, narrow<10>,
        wide<11>, narrow<12>, wide<13>, narrow<14>, wide<15>, narrow<16>, wide<17>, narrow<18>,
    ],
}

schedule! {
    Tick for Game {
        a: [narrow<1>, Seventeen, wide<19>], b: [], c: [narrow<20>], d: [wide<21>], e: [], f: [],
        g: [], h: [], i: [], j: [], k: [], l: [], m: [], n: [], o: [], p: [narrow<22>],
        q: [wide<23>], r: [narrow<24>, wide<25>],
    }
}

/// A direct call finds a state by its field. A profiled run finds it by its offset.
#[test]
fn direct_calls_and_the_table_reach_the_same_states() {
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    for run in 1..=4 {
        tick.set_profiling(run % 2 == 0);
        tick.run(&mut world).unwrap();
        let sums = std::mem::take(&mut world.resource_mut::<Sums>().0);
        assert_eq!(sums, (1..=25).map(|step| step * run).collect::<Vec<_>>());
    }
}

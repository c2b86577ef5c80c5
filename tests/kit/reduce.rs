use ecs::prelude::*;
use ecs::{Combine, Kernel, Random, Reduce, Threading};

use crate::support::{SIZES, in_pool, panic_of};

#[derive(Component, Clone, Copy)]
#[component(track)]
struct Mass(f32);
#[derive(Component)]
#[component(toggle)]
struct Awake;
#[derive(Component)]
#[component(sparse)]
struct Rare;
#[derive(Component)]
struct Heavy;
#[derive(Component)]
struct Share(f32);

#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
struct Total {
    sum: f32,
    count: u32,
}

impl Combine for Total {
    fn combine(&mut self, other: Self) {
        (self.sum, self.count) = (self.sum + other.sum, self.count + other.count);
    }
}

#[derive(Resource)]
struct Least(f32);

impl Default for Least {
    fn default() -> Self {
        Self(f32::INFINITY)
    }
}

impl Combine for Least {
    fn combine(&mut self, other: Self) {
        self.0 = ecs::math::min(self.0, other.0);
    }
}

/// Too large to be staged, and it has a drop.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
struct Histogram(Vec<f32>);

impl Histogram {
    fn add(&mut self, bin: usize, weight: f32) {
        self.0.resize(self.0.len().max(bin + 1), 0.0);
        self.0[bin] += weight;
    }
}

impl Combine for Histogram {
    fn combine(&mut self, other: Self) {
        other.0.into_iter().enumerate().for_each(|(bin, weight)| self.add(bin, weight));
    }
}

#[derive(Schema)]
#[schema(components(Mass, Awake, Rare, Heavy, Share), resources(Total, Least, Histogram))]
struct Scales;

#[system]
fn weigh<F: ecs::QueryFilter + 'static>(mass: &Mass, _: Or<(F,)>, mut total: Reduce<Total>) {
    total.add(Total { sum: mass.0, count: 1 });
}

#[derive(SystemParam)]
struct Statistics<'a> {
    least: Reduce<'a, Least>,
    histogram: Reduce<'a, Histogram>,
}

#[system]
fn survey(mass: &Mass, mut statistics: Statistics) {
    statistics.least.add(Least(mass.0));
    statistics.histogram.update(|histogram| histogram.add(mass.0 as usize % 5, mass.0));
}

#[system]
fn weigh_rare(mass: &Mass, _: With<Rare>, mut total: Reduce<Total>) {
    total.add(Total { sum: mass.0, count: 1 });
    total.update(|total| total.sum += 0.1);
}

#[system]
fn weigh_changed(mass: &Mass, _: Changed<Mass>, mut total: Reduce<Total>) {
    total.add(Total { sum: mass.0, count: 1 });
}

/// Masses of many sizes, so that any change of the order shows in their sum.
fn scales(count: u32) -> World<Scales> {
    let (mut world, mut random) = (World::new(), Random::new(1));
    for nth in 0..count {
        let mass = Mass(random.range(-3.0..6.0_f32).exp());
        let entity = world.spawn((
            mass,
            Awake,
            Share(0.0),
            (nth % 3 == 0).then_some(Heavy),
            (nth % 7 < 2).then_some(Rare),
        ));
        // Some blocks are masked, some are visited row by row, and some have no match.
        world
            .set_enabled::<Awake>(
                entity,
                random.chance([0.9, 0.1, 0.0, 1.0][nth as usize / 500 % 4]),
            )
            .unwrap();
    }
    world
}

schedule! { All for Scales { update: [weigh<With<Mass>>, survey, weigh<With<Awake>>, weigh_rare, weigh_changed] } }

#[test]
fn each_entity_counts_once_and_the_resource_keeps_what_it_held() {
    for count in SIZES {
        let mut world = scales(count);
        world.resource_mut::<Total>().count = 1000;
        world.run::<weigh<With<Mass>>>().unwrap();
        world.run::<survey>().unwrap();
        let masses = Vec::from_iter(world.view::<&Mass>().iter().map(|mass| mass.0));
        let (total, sum) = (world.resource::<Total>(), masses.iter().sum::<f32>());
        assert!(total.count == 1000 + count && (total.sum - sum).abs() <= sum * 1e-5);
        assert!((world.resource::<Histogram>().0.iter().sum::<f32>() - sum).abs() <= sum * 1e-5);
        assert_eq!(world.resource::<Least>().0, masses.into_iter().fold(f32::INFINITY, f32::min));
    }
}

#[test]
fn floats_agree_at_any_thread_count_and_on_both_kernels() {
    for count in [130, 5000, 20_011] {
        let run = |threading, kernel| {
            let (mut world, mut tick) = (scales(count), All::new());
            world.set_threading(threading);
            world.set_kernel(kernel);
            (0..2).for_each(|_| tick.run(&mut world).unwrap());
            let matched =
                world.view_filtered::<(), With<Awake>>().count() + world.view::<&Rare>().count();
            assert_eq!(world.resource::<Total>().count, 3 * count + 2 * matched as u32);
            (*world.resource::<Total>(), world.resource::<Histogram>().clone())
        };
        let alone = run(Threading::Single, Kernel::Portable);
        assert_eq!(run(Threading::Auto, Kernel::Auto), alone);
        for threads in [1, 2, 3, 8] {
            assert_eq!(
                in_pool(threads, || run(Threading::Always, Kernel::Auto)),
                alone,
                "{threads} threads"
            );
        }
    }
}

#[test]
fn a_reduction_is_spread_and_the_next_system_sees_its_result() {
    #[system]
    fn share_out(mass: &Mass, share: &mut Share, total: Res<Total>) {
        share.0 = mass.0 / total.sum;
    }

    schedule! { Tick for Scales { update: [weigh<With<Mass>>, share_out] } }
    let (mut world, mut tick) = (scales(9000), Tick::new());
    world.set_threading(Threading::Always);
    // The two ticks take the fused way and the overlapping one.
    for _ in 0..2 {
        world.insert_resource(Total::default());
        in_pool(2, || tick.run(&mut world)).unwrap();
        assert!(
            (world.view::<&Share>().iter().map(|share| share.0).sum::<f32>() - 1.0).abs() < 1e-3
        );
    }
    let description = Tick::new().describe();
    let first = description.systems().next().unwrap();
    assert!(first.may_spread() && first.writes() == [ecs::inspect::Data::Resource("Total")]);
}

#[test]
fn a_panic_leaves_nothing_for_the_next_run() {
    #[system]
    fn weigh_or_panic(mass: &Mass, mut total: Reduce<Total>) {
        assert!(mass.0 >= 0.0);
        total.add(Total { sum: 0.0, count: 1 });
    }

    schedule! { Tick for Scales { update: [weigh_or_panic] } }
    let (mut world, mut tick) = (scales(1000), Tick::new());
    world.set_threading(Threading::Always);
    let bad = world.spawn(Mass(-1.0));
    panic_of(|| in_pool(2, || tick.run(&mut world)));
    world.despawn(bad).unwrap();
    in_pool(2, || tick.run(&mut world)).unwrap();
    assert_eq!(world.resource::<Total>().count, 1000);
}

#[test]
fn it_works_in_a_system_that_runs_once_on_demand_or_within_a_budget() {
    #[system]
    fn count_all(all: Query<&Mass>, mut total: Reduce<Total>) {
        all.iter().for_each(|_| total.update(|total| total.count += 1));
    }

    schedule! { Tick for Scales { update: [#[budget(items = 7)] weigh<With<Mass>>] } }
    let mut world = scales(100);
    world.run_with::<count_all>(());
    let one = world.view::<Entity>().iter().next().unwrap();
    world.run_on::<weigh<With<Mass>>>(one).unwrap();
    Tick::new().run(&mut world).unwrap();
    assert_eq!(world.resource::<Total>().count, 108);
}

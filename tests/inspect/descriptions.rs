use ecs::Schedule;
use ecs::inspect::{Cause, Command, Data, ScheduleDescription, SystemDescription};
use ecs::prelude::*;

use super::arena::*;
use super::zoo::{ChildOf, Knows, Notes, Spot, Zoo};

#[test]
fn a_system_lists_its_reads_writes_and_commands() {
    const REAP: SystemDescription = SystemDescription::of::<reap, Arena>();
    const _: () = assert!(REAP.is_for_each() && !REAP.is_exclusive());
    assert_eq!(REAP.name(), "reap");
    assert_eq!(REAP.reads(), [Data::Component("Health"), Data::Changes("Health")]);
    assert_eq!(REAP.writes(), [Data::Event("Died")]);
    assert_eq!(REAP.commands(), [Command::Despawn]);

    let mourning = SystemDescription::of::<mourn, Arena>();
    assert_eq!(mourning.reads(), [Data::Event("Died")]);
    assert_eq!(mourning.writes(), [Data::Resource("Log")]);
    assert_eq!(mourning.commands(), [Command::Spawn(vec!["Position", "Velocity", "Health"])]);
    assert_eq!(SystemDescription::of::<census, Arena>().writes(), [Data::World]);
    assert_eq!(SystemDescription::of::<poison, Arena>().reads(), []);
}

#[system]
fn tangle(
    _: ParamSet<(Query<&Position>, Query<(&mut Position, Option<&Velocity>)>)>,
    _: Insert<(Option<Poisoned>, Off<Shield>)>,
    _: Remove<Poisoned>,
    _: Toggle<Shield>,
    _: Timers<Died>,
) {
}

#[test]
fn nested_parameters_are_listed_once() {
    let system = SystemDescription::of::<tangle, Arena>();
    assert_eq!(system.reads(), [Data::Component("Velocity")]);
    assert_eq!(system.writes(), [Data::Component("Position"), Data::Timers("Died")]);
    let insert = Command::Insert(vec!["Poisoned", "Shield"]);
    let commands = [insert, Command::Remove("Poisoned"), Command::Toggle("Shield")];
    assert_eq!(system.commands(), commands);
}

#[system]
fn follow(_: &mut Notes, _: Related<ChildOf, &Spot>, _: Links<Knows>, _: Link<Knows>) {}

#[test]
fn relations_are_described() {
    let system = SystemDescription::of::<follow, Zoo>();
    let reads = [Data::Relation("ChildOf"), Data::Component("Spot"), Data::Relation("Knows")];
    assert_eq!((system.reads(), system.commands()), (reads.into(), vec![Command::Link("Knows")]));
}

#[system]
fn shielded(_: &mut Position, _: With<Shield>) {}
#[system]
fn exposed(_: &mut Position, _: Without<Shield>) {}
#[system]
fn chart(_: &Position, _: ResMut<Log>) {}
#[system]
fn steer(_: &Position, _: &mut Velocity) {}
#[system]
fn hatch(_: Spawn<Shield>) {}

schedule! {
    Orders for Arena {
        chain: [gust, slow, gust],
        fan: [parallel[shielded, exposed], chart, steer, movement],
        other: [populate, hatch, complain, #[run_if(!is_even)] gust],
        cut: [gust, poison, census, chart, steer],
    }
}

fn orderings(stage: usize) -> Vec<(usize, usize, Vec<Cause>)> {
    const ORDERS: ScheduleDescription = Schedule::<Orders>::DESCRIPTION;
    let all = ORDERS.stages().nth(stage).unwrap().orderings();
    all.into_iter().map(|it| (it.before, it.after, it.causes)).collect()
}

#[test]
fn each_ordering_has_its_causes_and_implied_ones_are_left_out() {
    let [p, v] = ["Position", "Velocity"].map(|name| Cause::Shares(Data::Component(name)));
    assert_eq!(orderings(0), [(0, 1, vec![v]), (1, 2, vec![v])]);
    let into_readers = [(0, 2), (1, 2), (0, 3), (1, 3), (2, 4)].map(|(a, b)| (a, b, vec![p]));
    assert_eq!(orderings(1), [&into_readers[..], &[(3, 4, vec![p, v])]].concat());
    let other = [
        (0, 1, vec![Cause::Handles]),
        (2, 3, vec![Cause::CallingThread]),
        (3, 4, vec![Cause::Condition(false)]),
    ];
    assert_eq!(orderings(2), other);
    let world = vec![Cause::Shares(Data::World)];
    assert_eq!(orderings(3), [(0, 2), (1, 2), (2, 3), (2, 4)].map(|(a, b)| (a, b, world.clone())));
}

#[test]
fn the_orderings_explain_the_waves() {
    let stages = Orders::new().describe().stages().chain(Tick::new().describe().stages());
    for stage in stages {
        let mut wave = vec![0; stage.systems().len()];
        for ordering in stage.orderings() {
            let gap = usize::from(ordering.causes != [Cause::CallingThread]);
            wave[ordering.after] = wave[ordering.after].max(wave[ordering.before] + gap);
        }
        for (number, members) in stage.waves().iter().enumerate() {
            assert!(members.iter().all(|&member| wave[member] == number), "{stage:?}: {wave:?}");
        }
    }
    let fan = Orders::new().describe().stages().nth(1).unwrap();
    assert_eq!(fan.waves(), [vec![0, 1], vec![2, 3], vec![4]]);
}

//! Running a scenario once for each call of user code that it makes, with a panic in that call.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::fuse::{Site, arm, assert_settled, disarm};
use super::game::Fixture;
use super::health::assert_healthy;

/// What a panic may leave, besides a healthy world and every value dropped once.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaves {
    /// The world as it was, or as it would have been.
    AllOrNothing,
    AnyPart,
}

/// `sites` are exactly the kinds of user code that the scenario must reach.
#[track_caller]
pub fn inject<T>(leaves: Leaves, sites: &[Site], act: impl Fn(&mut Fixture) -> T) {
    inject_with(leaves, sites, |_| (), |fixture, ()| act(fixture));
}

/// As `inject`, with a first step in which nothing panics.
#[track_caller]
pub fn inject_with<P, T>(
    leaves: Leaves,
    sites: &[Site],
    prepare: impl Fn(&mut Fixture) -> P,
    act: impl Fn(&mut Fixture, &mut P) -> T,
) {
    let start = || {
        let mut fixture = Fixture::new();
        (prepare(&mut fixture), fixture)
    };
    let whole_outcomes = {
        let (mut prepared, mut fixture) = start();
        let before = fixture.world.checksum().unwrap();
        act(&mut fixture, &mut prepared);
        [before, fixture.world.checksum().unwrap()]
    };
    assert_settled();

    let (mut faults, mut failures) = (BTreeMap::<Site, usize>::new(), Vec::new());
    for call in 0.. {
        let (mut prepared, mut fixture) = start();
        arm(call);
        let outcome = catch_unwind(AssertUnwindSafe(|| drop(act(&mut fixture, &mut prepared))));
        if !disarm() {
            assert!(outcome.is_ok(), "it panics with no fault");
            break;
        }
        let payload = outcome.expect_err("the panic must reach the caller");
        let site = *payload.downcast::<Site>().expect("the panic must be the injected one");
        *faults.entry(site).or_default() += 1;

        let verdict = catch_unwind(AssertUnwindSafe(|| {
            let is_whole = whole_outcomes.contains(&fixture.world.checksum().unwrap());
            assert!(is_whole || leaves == Leaves::AnyPart, "the change was made in part");
            assert_healthy(&mut fixture.world, &mut fixture.watch);
            drop((prepared, fixture));
        }));
        if verdict.and(catch_unwind(assert_settled)).is_err() {
            failures.push((call, site));
        }
    }
    assert_settled();
    println!("injected {} faults: {faults:?}", faults.values().sum::<usize>());
    assert_eq!(failures, [], "calls whose panic did harm");
    assert_eq!(BTreeSet::from_iter(faults.keys()), BTreeSet::from_iter(sites));
}

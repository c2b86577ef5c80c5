use std::collections::HashSet;
use std::fs;

use crate::cell::Cell;
use crate::experiments::EXPERIMENTS;
use crate::sweep::sweep;
use crate::{command, run, schelling, wolf_sheep};

#[test]
fn a_sweep_depends_on_the_seeds_and_not_on_the_threads() {
    for experiment in &EXPERIMENTS {
        let [alone, two, eight] = [1, 2, 8].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| sweep(experiment, 8..=8, 2, 2, || {}).unwrap())
        });
        assert!(alone == two && alone == eight, "{}", experiment.model);
        assert_ne!(alone[0].measures, alone[1].measures, "{}", experiment.model);
    }
}

#[test]
fn agents_settle_and_never_share_a_cell() {
    let settings = schelling::Settings { side: 40, agents: 1000, radius: 1, needed: 3 };
    let (mut world, mut step) = (schelling::new(settings, 1).unwrap(), schelling::Step::new());
    let happy = [1, 19].map(|steps| {
        (0..steps).for_each(|_| step.run(&mut world).unwrap());
        world.view::<&schelling::Happy>().iter().filter(|happy| happy.0).count()
    });
    assert!(happy[0] < 600 && happy[1] > 950, "{happy:?}");
    assert_eq!(HashSet::<_>::from_iter(world.view::<&Cell>().iter().map(|at| at.0)).len(), 1000);
}

#[test]
fn no_sheep_is_eaten_twice_and_wolves_starve_without_any() {
    for (sheep, survives) in [(60, true), (0, false)] {
        let settings = wolf_sheep::Settings {
            side: 25,
            regrowth: 20,
            counts: [sheep, 40],
            breeding: [0.2, 0.1],
        };
        let (mut world, mut step) =
            (wolf_sheep::new(settings, 1).unwrap(), wolf_sheep::Step::new());
        for _ in 0..27 {
            step.run(&mut world).unwrap();
            assert!(step.skipped().is_empty());
        }
        assert_eq!(!world.view::<&wolf_sheep::Wolf>().is_empty(), survives);
    }
}

#[test]
fn birds_that_see_further_gather_more() {
    let [blind, keen] = [0, 15].map(|sight| (EXPERIMENTS[2].run)(sight, 1, 40).unwrap()[0]);
    assert!(keen > 2.0 * blind, "{blind} and {keen}");
}

fn run_line(line: &str, out: &std::path::Path) -> Result<(), String> {
    let words =
        ["models"].into_iter().chain(line.split(' ')).chain(["--out", out.to_str().unwrap()]);
    let request = command().try_get_matches_from(words).map_err(|why| why.to_string())?;
    run(&request).map(drop).map_err(|why| why.to_string())
}

#[test]
fn the_command_writes_a_table_and_a_plot() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("new");
    run_line("wolf-sheep --from 3 --to 4 --seeds 2 --steps 0", &out).unwrap();
    let rows = ["3,0", "3,1", "4,0", "4,1"].map(|case| format!("{case},1000.0,500.0\n")).concat();
    assert_eq!(
        fs::read_to_string(out.join("wolf-sheep.csv")).unwrap(),
        format!("regrowth,seed,sheep,wolves\n{rows}")
    );
    assert_eq!(
        fs::read_to_string(out.join("wolf-sheep.svg")).unwrap().matches("<circle").count(),
        8
    );
}

#[test]
fn mistakes_are_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (line, cause) in [
        ("sheep", "wolf-sheep"),
        ("flocking --seeds 0", "--seeds"),
        ("flocking --from 9 --to 2", "from 9 to 2 make 0 runs"),
        ("flocking --seeds 9999999", "a sweep has 1 to 10000000"),
        ("flocking", "can't write"),
    ] {
        let message = run_line(line, file.path()).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

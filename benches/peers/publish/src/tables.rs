//! The results as Markdown.

use harness::scaling::{LIMITS, TWO_THREADS_TARGET, two_thread_speedup};
use harness::variant::{CLONE_FROM, DEFAULT, IN_CODE, ONE_THREAD, PLAIN_SPRING, QUERY_LOOP};
use harness::{
    ALLOCATIONS, Figures, TARGETS, Target, Workload, format_time, library, ordinary_means, verdict,
};

use crate::page::{machine, table};
use crate::runs::Results;

/// The least ratio for an iteration row when everyone is built for AVX2.
const AVX2_FLOOR: f64 = 0.95;
/// The least speed of the default settings, relative to one thread.
const THREADING_FLOOR: f64 = 0.9;
const MOST_HEAP_BYTES: f64 = 40.0;

const ABSENT: &str = "–";

pub fn markdown(results: &Results) -> String {
    format!(
        "{} A ratio is the peer's median time over ours, so above 1x we are faster.\n\n\
         Ordinary code, on one thread:\n\n{}\nWhole models, and searches for neighbours:\n\n{}\nThe other workloads:\n\n{}\n{}\n\
         Each library's fastest time, in µs:\n\n{}",
        machine(),
        ordinary_code(results),
        table(HEADINGS, &comparisons(results, Workload::is_model)),
        other_workloads(results),
        other_targets(results),
        every_library(&results.release),
    )
}

const HEADINGS: [&str; 7] = [
    "Workload",
    "ecs",
    "Peer to beat",
    "Ratio",
    "Target",
    "Ratio, all built for AVX2",
    "Target there",
];

fn ordinary_code(results: &Results) -> String {
    let avx2 = results.avx2.as_ref().and_then(ordinary_means);
    let means = ordinary_means(&results.release).into_iter().flatten().enumerate();
    let mut rows = comparisons(results, Workload::is_ordinary);
    rows.extend(means.map(|(index, (label, mean))| {
        let avx2 = avx2.map_or(ABSENT.into(), |means| format!("{:.2}x", means[index].1));
        [label, ABSENT, ABSENT, &format!("{mean:.2}x"), ABSENT, &avx2, ABSENT].map(String::from)
    }));
    table(HEADINGS, &rows)
}

fn other_workloads(results: &Results) -> String {
    table(HEADINGS, &comparisons(results, |it| !it.is_ordinary() && !it.is_model()))
}

/// A row for each target of the workloads that `accept` takes.
fn comparisons(results: &Results, accept: fn(Workload) -> bool) -> Vec<[String; 7]> {
    let row = |target: &Target| {
        let outcome = target.outcome(&results.release)?;
        let avx2 = results.avx2.as_ref().and_then(|figures| target.outcome(figures));
        let judge = |least: f64, ratio: f64| format!("{least}x: {}", verdict(ratio >= least));
        let avx2_verdict =
            avx2.as_ref().filter(|_| target.is_iteration()).map(|it| judge(AVX2_FLOOR, it.ratio));
        Some([
            outcome.label(),
            format_time(outcome.ours.value),
            format!("{} {}", outcome.peer.contender(), format_time(outcome.peer.value)),
            outcome.ratios(),
            target.ratio.map_or(ABSENT.into(), |least| judge(least, outcome.ratio)),
            avx2.map_or(ABSENT.into(), |it| it.ratios()),
            avx2_verdict.unwrap_or(ABSENT.into()),
        ])
    };
    TARGETS.iter().filter(|target| accept(target.workload)).filter_map(row).collect()
}

fn other_targets(results: &Results) -> String {
    let mut rows = vec![
        heap_bytes(&results.memory),
        allocations(&results.memory),
        two_threads(&results.scaling),
        default_threading(&results.release),
        unoptimised(&results.unoptimised),
    ];
    rows.extend(LIMITS.iter().map(|limit| {
        let ratio = limit.ratio(&results.scaling)?;
        row(
            limit.label,
            format!("{ratio:.2}x{}", limit.control(&results.scaling)),
            format!("at most {}x", limit.most),
            ratio <= limit.most,
        )
    }));
    table(["Also", "Result", "Target"], &Vec::from_iter(rows.into_iter().flatten()))
}

/// A row of the table of other targets, unless it was not measured.
type Row = Option<[String; 3]>;

fn row(label: &str, result: String, target: String, met: bool) -> Row {
    Some([label.into(), result, format!("{target}: {}", verdict(met))])
}

fn heap_bytes(figures: &Figures) -> Row {
    let workload = Workload::HeapBytes.name();
    // To a tenth of a byte: what a world costs when empty is not a cost of its entities.
    let ours = (figures.ours(workload, DEFAULT)?.value * 10.0).round() / 10.0;
    let mut peers = Vec::from_iter(
        figures.iter().filter(|it| it.workload == workload && it.library != library::OURS),
    );
    peers.sort_by(|a, b| a.value.total_cmp(&b.value));
    let peers = Vec::from_iter(peers.iter().map(|it| format!("{} {:.1}", it.library, it.value)));
    row(
        "heap bytes an entity, 1M with 24 bytes of data",
        format!("{ours:.1} ({})", peers.join(", ")),
        format!("at most {MOST_HEAP_BYTES}"),
        ours <= MOST_HEAP_BYTES,
    )
}

fn allocations(figures: &Figures) -> Row {
    let counts = figures.iter().filter(|it| it.workload == ALLOCATIONS);
    let most = counts.max_by(|a, b| a.value.total_cmp(&b.value))?;
    let none = most.value == 0.0;
    row(
        "allocations in a tick with no structural change, on one thread",
        if none {
            "0 in every workload".into()
        } else {
            format!("{} ({})", most.value, most.variant)
        },
        "0".into(),
        none,
    )
}

fn two_threads(figures: &Figures) -> Row {
    let speedup = two_thread_speedup(figures)?;
    row(
        "speed on two threads against one, 100k compute-bound rows",
        format!("{speedup:.2}x"),
        format!("{TWO_THREADS_TARGET}x"),
        speedup >= TWO_THREADS_TARGET,
    )
}

fn default_threading(figures: &Figures) -> Row {
    let (figure, worst) = figures.against_one_thread().min_by(|a, b| a.1.total_cmp(&b.1))?;
    row(
        &format!("speed with default settings against {ONE_THREAD}, on the worst workload"),
        format!("{worst:.2}x ({}, {} layout)", figure.workload, figure.variant),
        format!("{THREADING_FLOOR}x"),
        worst >= THREADING_FLOOR,
    )
}

fn unoptimised(figures: &Figures) -> Row {
    let workload = Workload::SimpleIter.name();
    let ours = figures.ours(workload, DEFAULT)?.value;
    let bevy = figures.lowest(workload, |it| it.variant == QUERY_LOOP)?.value;
    row(
        "speed of simple_iter unoptimised, against bevy_ecs's ordinary query loop",
        format!("{:.2}x ({} against {})", bevy / ours, format_time(ours), format_time(bevy)),
        "1x".into(),
        ours <= bevy,
    )
}

fn every_library(figures: &Figures) -> String {
    const COLUMNS: [&str; 10] = [
        "Workload",
        library::OURS,
        "bevy_ecs",
        "brood",
        "flecs_ecs",
        "gecs",
        "hecs",
        "legion",
        "shipyard",
        library::PLAIN,
    ];
    let row = |workload: &Workload| {
        let name = workload.name();
        figures.ours(name, DEFAULT)?;
        let mut cells = COLUMNS.map(|column| {
            let is_yardstick =
                |variant: &str| [PLAIN_SPRING, IN_CODE, CLONE_FROM].contains(&variant);
            match figures.lowest(name, |it| it.library == column && !is_yardstick(&it.variant)) {
                Some(fastest) => format_time(fastest.value).replace(" µs", ""),
                None => ABSENT.into(),
            }
        });
        cells[0] = name.into();
        Some(cells)
    };
    table(
        COLUMNS,
        &Vec::from_iter(Workload::ALL.iter().filter(|it| !it.is_model()).filter_map(row)),
    )
}

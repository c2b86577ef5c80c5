//! Interleaved timing.
//!
//! A machine's speed drifts more between two benchmarks than some contenders differ. So each
//! workload is one criterion benchmark, whose iteration is a round: a short turn for every
//! contender. Criterion decides how many rounds there are and follows the first contender from run
//! to run; the comparison uses each contender's median over the rounds.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};

use crate::{Contender, Figure, Figures, assert_agreement, format_time};

/// Long enough for the clock, short enough for many rounds.
const TURN: Duration = Duration::from_millis(3);

/// Criterion, set to spend `each` on a workload unless the command line says otherwise.
pub fn criterion(each: Duration) -> Criterion {
    Criterion::default()
        .without_plots()
        .sample_size(10)
        .nresamples(2_000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(each)
        .configure_from_args()
}

/// Times the contenders, prints their medians and adds them to `figures`. If the command line
/// filters this workload out, they are never built.
///
/// # Panics
///
/// If the contenders don't compute the same thing.
pub fn compare(
    criterion: &mut Criterion,
    figures: &mut Figures,
    workload: &str,
    contenders: impl Fn() -> Vec<Contender>,
) {
    let mut race = None;
    let mut group = criterion.benchmark_group(workload);
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function(crate::library::OURS, |bencher| {
        let race = race.get_or_insert_with(|| Race::new(workload, contenders()));
        bencher
            .iter_custom(|rounds| Duration::from_secs_f64((0..rounds).map(|_| race.round()).sum()));
    });
    group.finish();

    let Some(race) = race else { return };
    println!("  checksums agree; medians of {} rounds:", race.rounds);
    for median in race.medians(workload) {
        println!("  {:>12}  {}", format_time(median.value), median.contender());
        figures.push(median);
    }
    println!();
}

/// Times the contenders for about `time`, without criterion, and adds their medians to `figures`.
///
/// # Panics
///
/// If the contenders don't compute the same thing.
pub fn race(figures: &mut Figures, workload: &str, contenders: Vec<Contender>, time: Duration) {
    const FEWEST_ROUNDS: usize = 3;
    let mut race = Race::new(workload, contenders);
    let start = Instant::now();
    while race.rounds < FEWEST_ROUNDS || start.elapsed() < time {
        race.round();
    }
    race.medians(workload).into_iter().for_each(|median| figures.push(median));
}

struct Race {
    lanes: Vec<Lane>,
    rounds: usize,
}

impl Race {
    fn new(workload: &str, mut contenders: Vec<Contender>) -> Self {
        assert_agreement(workload, &mut contenders);
        Self { lanes: contenders.into_iter().map(Lane::new).collect(), rounds: 0 }
    }

    /// Gives everyone a turn, and returns the first contender's seconds a run.
    fn round(&mut self) -> f64 {
        // Going backwards every other round means that nobody always follows the same neighbour.
        if self.rounds.is_multiple_of(2) {
            self.lanes.iter_mut().for_each(Lane::turn);
        } else {
            self.lanes.iter_mut().rev().for_each(Lane::turn);
        }
        self.rounds += 1;
        self.lanes[0].seconds[self.rounds - 1]
    }

    /// Each contender's median, the fastest first.
    fn medians(self, workload: &str) -> Vec<Figure> {
        let mut medians = Vec::from_iter(self.lanes.into_iter().map(|lane| lane.median(workload)));
        medians.sort_by(|a, b| a.value.total_cmp(&b.value));
        medians
    }
}

struct Lane {
    contender: Contender,
    runs_a_turn: u32,
    /// Seconds a run, for each round so far.
    seconds: Vec<f64>,
}

impl Lane {
    fn new(contender: Contender) -> Self {
        let mut lane = Self { contender, runs_a_turn: 1, seconds: Vec::new() };
        while lane.time_batch() < TURN / 2 {
            lane.runs_a_turn *= 2;
        }
        lane
    }

    fn time_batch(&mut self) -> Duration {
        self.contender.time(self.runs_a_turn)
    }

    fn turn(&mut self) {
        // Untimed, to refill the caches that the others have used. That is nothing to a long run.
        let is_long = self.seconds.last().is_some_and(|&last| last > 10.0 * TURN.as_secs_f64());
        if !is_long {
            self.contender.run(self.runs_a_turn.div_ceil(4));
        }
        let seconds = self.time_batch().as_secs_f64() / f64::from(self.runs_a_turn);
        self.seconds.push(seconds);
        // One interruption during the first estimate must not leave every turn too short.
        self.runs_a_turn = (TURN.as_secs_f64() / seconds).ceil() as u32;
    }

    fn median(mut self, workload: &str) -> Figure {
        self.seconds.sort_by(f64::total_cmp);
        Figure::new(workload, &self.contender, self.seconds[self.seconds.len() / 2])
    }
}

//! Measurements of our library against itself, as the world, the schema or the thread pool grows.

use super::targets::TIE;
use crate::{Figures, library, variant};

/// The workload of compute-bound rows on a pool of two threads.
pub const TWO_THREADS: &str = "two_threads";
/// How many times as fast two threads should be as one on that workload.
pub const TWO_THREADS_TARGET: f64 = 1.7;
/// The workload that runs one system over a large world.
pub const ITERATE: &str = "scale_iterate";
/// The workload that fills a large world and drops it.
pub const SPAWN: &str = "scale_spawn";
/// churn, in worlds of several shapes.
pub const CHURN: &str = "scale_churn";
/// add_remove_table, in worlds of several shapes.
pub const ADD_REMOVE: &str = "scale_add_remove";
/// A reactive tick in which nothing has changed.
pub const IDLE: &str = "scale_idle";

/// A step of each part of the simulation kit.
pub const KIT: [&str; 5] =
    ["scale_particles", "scale_within", "scale_nearest", "scale_schelling", "scale_grazing"];

/// The smaller variant of those steps.
pub const TEN_THOUSAND: &str = "10k entities";
/// The larger one.
pub const HUNDRED_THOUSAND: &str = "100k entities";
/// The variant that idles over a thousand entities.
pub const THOUSAND_IDLE: &str = "1,000 entities";
/// The variant that idles over a million.
pub const MILLION_IDLE: &str = "1M entities";
/// The variant that works on one world of a million entities, ten times.
pub const MILLION: &str = "1M entities, ten times";
/// The variant that works on one world of ten million entities.
pub const TEN_MILLION: &str = "10M entities";
/// The variant whose schema has 8 components.
pub const SMALL_SCHEMA: &str = "8 components";
/// The variant whose schema has 256 components.
pub const LARGE_SCHEMA: &str = "256 components";
/// The large schema, with other entities in 1,000 tables.
pub const MANY_TABLES: &str = "1,000 tables";

/// How much longer the same work may take in a larger world.
pub struct Limit {
    /// What is compared, for the table.
    pub label: &'static str,
    /// The most that the larger world's time over the smaller one's should be.
    pub most: f64,
    workload: &'static str,
    smaller: &'static str,
    larger: &'static str,
}

/// Every limit, in the published order.
pub const LIMITS: &[Limit] = &[
    Limit::on_entities("time an entity to iterate, 10M entities against 1M", ITERATE),
    Limit::on_entities("time an entity to spawn, 10M entities against 1M", SPAWN),
    Limit::on_shape("time to spawn and despawn, 256 components against 8", CHURN, LARGE_SCHEMA),
    Limit::on_shape("the same with 1,000 tables as well", CHURN, MANY_TABLES),
    Limit::on_shape("time to add and remove, 256 components against 8", ADD_REMOVE, LARGE_SCHEMA),
    Limit::on_shape("the same with 1,000 tables as well", ADD_REMOVE, MANY_TABLES),
    Limit {
        label: "time of a tick with no changes, 1M entities against 1,000",
        most: TIE,
        workload: IDLE,
        smaller: THOUSAND_IDLE,
        larger: MILLION_IDLE,
    },
    Limit::on_kit("time of `math`, `Random` and `Reduce`, 100k entities against 10k", KIT[0]),
    Limit::on_kit("the same for a search by radius from each", KIT[1]),
    Limit::on_kit("the same for a search for the nearest 8", KIT[2]),
    Limit::on_kit("the same for `Shuffled` moves on a grid", KIT[3]),
    Limit::on_kit("the same for `Shuffled` births and deaths", KIT[4]),
];

impl Limit {
    const fn on_entities(label: &'static str, workload: &'static str) -> Self {
        Self { label, most: 1.5, workload, smaller: MILLION, larger: TEN_MILLION }
    }

    const fn on_kit(label: &'static str, workload: &'static str) -> Self {
        Self { label, most: 12.0, workload, smaller: TEN_THOUSAND, larger: HUNDRED_THOUSAND }
    }

    const fn on_shape(label: &'static str, workload: &'static str, larger: &'static str) -> Self {
        Self { label, most: TIE, workload, smaller: SMALL_SCHEMA, larger }
    }

    /// The larger world's time over the smaller one's, if the workload was run.
    pub fn ratio(&self, figures: &Figures) -> Option<f64> {
        self.ratio_of(library::OURS, figures)
    }

    /// The same ratio for plain `Vec`s, as a remark to follow ours. It is empty if they weren't run.
    pub fn control(&self, figures: &Figures) -> String {
        let ratio = self.ratio_of(library::PLAIN, figures);
        ratio.map(|ratio| format!(" (plain `Vec`s {ratio:.2}x)")).unwrap_or_default()
    }

    fn ratio_of(&self, library: &str, figures: &Figures) -> Option<f64> {
        let time = |variant| {
            figures.lowest(self.workload, |it| it.library == library && it.variant == variant)
        };
        Some(time(self.larger)?.value / time(self.smaller)?.value)
    }
}

/// How many times as fast two threads are as one, if that workload was run.
pub fn two_thread_speedup(figures: &Figures) -> Option<f64> {
    let one = figures.ours(TWO_THREADS, &variant::on_one_thread(variant::DEFAULT))?;
    Some(one.value / figures.ours(TWO_THREADS, variant::DEFAULT)?.value)
}

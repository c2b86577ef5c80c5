//! Times our library against itself as the world, the schema and the thread pool grow.

mod entities;
mod schemas;

use std::io;
use std::time::Duration;

use harness::scaling::{self, LIMITS, TWO_THREADS_TARGET};
use harness::{Figures, compare, verdict};
use whole_models::scaling as kit;

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod components {
    harness::components!(#[derive(ecs::prelude::Component)]);
}

fn main() -> io::Result<()> {
    heap::fix_thresholds();
    let mut figures = Figures::default();

    let mut quick = harness::criterion(Duration::from_millis(1500));
    compare(&mut quick, &mut figures, scaling::TWO_THREADS, peers::two_threads);
    compare(&mut quick, &mut figures, scaling::IDLE, peers::idle_ticks);
    compare(&mut quick, &mut figures, scaling::CHURN, schemas::churn);
    compare(&mut quick, &mut figures, scaling::ADD_REMOVE, schemas::add_remove);
    compare(&mut quick, &mut figures, scaling::ITERATE, entities::iterate);
    let parts = [kit::particles, kit::within, kit::nearest, kit::schelling, kit::grazing];
    for (workload, contenders) in scaling::KIT.into_iter().zip(parts) {
        compare(&mut quick, &mut figures, workload, contenders);
    }
    let mut patient = harness::criterion(Duration::from_secs(10));
    compare(&mut patient, &mut figures, scaling::SPAWN, entities::spawn);

    if let Some(speedup) = scaling::two_thread_speedup(&figures) {
        let verdict = verdict(speedup >= TWO_THREADS_TARGET);
        println!("two threads against one: {speedup:.2}x, target {TWO_THREADS_TARGET}x {verdict}");
    }
    for limit in LIMITS {
        let Some(ratio) = limit.ratio(&figures) else { continue };
        let verdict = verdict(ratio <= limit.most);
        let control = limit.control(&figures);
        println!("{}: {ratio:.2}x{control}, at most {}x {verdict}", limit.label, limit.most);
    }
    figures.save_if_asked()
}

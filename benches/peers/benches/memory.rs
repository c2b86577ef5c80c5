//! Weighs a million entities on every library, and counts the allocations in our ticks.
//!
//! A program of its own, so that no timed code goes through the counting allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use harness::{ALLOCATIONS, Figure, Figures, Workload, assert_agreement, size, variant};
use heap::bytes_in_use;

static ALLOCATED: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.fetch_add(1, Relaxed);
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn main() -> io::Result<()> {
    let mut figures = Figures::default();
    // First, while no peer has started a thread that might allocate.
    count_allocations(&mut figures);
    weigh_entities(&mut figures);
    for figure in figures.iter() {
        println!("{:<12}{:>7.2}  {}", figure.workload, figure.value, figure.contender());
    }
    figures.save_if_asked()
}

/// Counts them on one thread, in each workload that runs systems and makes no structural change.
fn count_allocations(figures: &mut Figures) {
    const TICKS: u32 = 10;
    let structural = [Workload::Commands, Workload::MayDespawn];
    for &workload in Workload::ALL.iter().filter(|it| !structural.contains(it) && !it.is_model()) {
        let mut contenders = peers::ours(workload);
        contenders.retain(|it| workload.is_ordinary() || it.variant.ends_with(variant::ONE_THREAD));
        for mut contender in contenders {
            // The first tick may fill caches.
            contender.run(1);
            let before = ALLOCATED.load(Relaxed);
            contender.run(TICKS);
            let each = (ALLOCATED.load(Relaxed) - before) as f64 / f64::from(TICKS);
            let name = format!("{}, {}", workload.name(), contender.variant);
            figures.push(Figure::new(ALLOCATIONS, &contender.variant(name), each));
        }
    }
}

fn weigh_entities(figures: &mut Figures) {
    let workload = Workload::HeapBytes;
    let mut contenders = peers::everyone(workload);
    assert_agreement(workload.name(), &mut contenders);
    for contender in &mut contenders {
        let (before, mut filled) = (bytes_in_use(), None);
        contender.run_observed(|| filled = bytes_in_use());
        if let (Some(before), Some(filled)) = (before, filled) {
            let each = (filled - before) as f64 / size::MILLION as f64;
            figures.push(Figure::new(workload.name(), contender, each));
        }
    }
}

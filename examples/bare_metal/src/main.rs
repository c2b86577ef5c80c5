//! The boids on a Cortex-M4F with 64 KiB of RAM and no operating system.
//!
//! In this directory, `cargo run --release` boots it in QEMU. It prints the checksum that
//! `examples/boids` does for the same flock.

#![no_std]
#![no_main]

#[path = "../../boids/flock.rs"]
mod flock;
#[path = "../../boids/simulation.rs"]
mod simulation;

use cortex_m_semihosting::{debug, hprintln};
use embedded_alloc::LlffHeap;
use panic_semihosting as _;

use simulation::Simulation;

const BOIDS: usize = 200;
const TICKS: u32 = 100;
const SEED: u64 = 1;
const HEAP_BYTES: usize = 48 * 1024;

#[global_allocator]
static HEAP: LlffHeap = LlffHeap::empty();

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: this runs once, before anything is allocated.
    unsafe {
        embedded_alloc::init!(HEAP, HEAP_BYTES);
    }

    let mut simulation = Simulation::new(BOIDS, SEED);
    for _ in 0..TICKS {
        simulation.advance().expect("no system of the flock can fail");
    }
    hprintln!("boids: {}, ticks: {}, seed: {}", BOIDS, TICKS, SEED);
    hprintln!("heap in use: {} bytes", HEAP.used());
    hprintln!("checksum: {:016x}", simulation.checksum());

    debug::exit(debug::EXIT_SUCCESS);
    loop {
        cortex_m::asm::wfi();
    }
}

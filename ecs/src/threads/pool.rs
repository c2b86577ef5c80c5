//! The threads of the current rayon pool.

use core::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

pub use super::fork::share;
use super::{Nanos, Threading, WORTH_A_THREAD};

pub const AVAILABLE: bool = true;

/// Does the work of some blocks. The first argument numbers the chunk: the blocks of a
/// lower chunk come earlier, and the calls for one chunk are in order and never overlap.
type Chunked<'a> = &'a (dyn Fn(usize, Range<usize>) + Sync);

/// Enough chunks to even out threads that start late or meet slower rows.
const CHUNKS_PER_THREAD: usize = 16;
/// Work of unknown cost is judged by this fraction of it.
const SAMPLE: usize = 32;

/// A value that threads take turns with. A panic in one doesn't lock the others out.
#[derive(Default)]
pub struct Exclusive<T>(Mutex<T>);

impl<T> Exclusive<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn with<R>(&self, use_it: impl FnOnce(&mut T) -> R) -> R {
        use_it(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// A number for this thread: zero outside a pool, and otherwise unique within it.
pub fn current() -> usize {
    rayon_core::current_thread_index().map_or(0, |index| index + 1)
}

pub fn timed(work: impl FnOnce()) -> Nanos {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f32() * 1e9
}

/// Does the work of `blocks` blocks, on several threads if that pays, and returns the
/// time spent on all of them. `prepare` learns the number of chunks before a second starts.
pub fn spread(
    threading: Threading,
    blocks: usize,
    expected: Option<Nanos>,
    prepare: &mut dyn FnMut(usize),
    work: Chunked<'_>,
) -> Nanos {
    let (mut start, mut spent) = (0, 0.0);
    let worthwhile = blocks > 1
        && match threading {
            Threading::Single => false,
            Threading::Always => true,
            Threading::Auto => {
                let expected = expected.unwrap_or_else(|| {
                    start = blocks.div_ceil(SAMPLE);
                    spent = timed(|| work(0, 0..start));
                    spent / start as f32 * (blocks - start) as f32
                });
                // Asking for the threads starts the global pool, so that comes last.
                expected >= WORTH_A_THREAD && rayon_core::current_num_threads() > 1
            }
        };
    if !worthwhile {
        return spent + timed(|| work(0, start..blocks));
    }
    let rest = blocks - start;
    let chunks = rest.min(rayon_core::current_num_threads() * CHUNKS_PER_THREAD);
    let boundary = |chunk: usize| start + (rest as u64 * chunk as u64 / chunks as u64) as usize;
    prepare(chunks);
    let spent = Exclusive::new(spent);
    share(chunks, &mut || {}, &|chunk| {
        let took = timed(|| work(chunk, boundary(chunk)..boundary(chunk + 1)));
        spent.with(|spent| *spent += took);
    });
    spent.with(|spent| *spent)
}

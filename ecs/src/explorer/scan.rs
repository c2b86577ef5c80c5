//! Finding the entities that pass a test, a slice of time in each call, so that no search holds up a tick.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;
use std::time::Instant;

use crate::{Entity, Schema, World};

const SLICE: Duration = Duration::from_millis(10);
/// How many entities are tested between two readings of the clock. A world of no more is always
/// scanned in one call.
const STRIDE: usize = 512;
const MOST_SCANS: usize = 4;

/// The latest scans, with the most recently used last.
#[derive(Default)]
pub struct Scans {
    scans: Vec<EntityScan>,
    /// Counts the moments at which the world may have changed.
    version: u64,
}

#[derive(Default)]
struct EntityScan {
    key: String,
    /// The version at which the current pass began.
    version: u64,
    /// The index at which the current pass goes on, or `None` once it has ended.
    next: Option<u32>,
    tested: usize,
    found: Vec<Entity>,
    /// What the last whole pass found. It stands until the next one ends, so that the rows don't flicker.
    settled: Option<Vec<Entity>>,
}

pub struct ScanResult<'a> {
    /// Some of these may have changed or gone since they were tested.
    pub entities: &'a [Entity],
    /// How far the current pass has got, from 0 to 1.
    pub progress: f32,
    /// Whether no pass has reached the end yet.
    pub is_partial: bool,
}

impl Scans {
    pub fn note_change(&mut self) {
        self.version += 1;
    }

    /// Goes on with the scan that `key` names, or starts it.
    pub fn advance<S: Schema>(
        &mut self,
        key: String,
        world: &World<S>,
        test: impl Fn(Entity) -> bool,
    ) -> ScanResult<'_> {
        let mut scan = match self.scans.iter().position(|scan| scan.key == key) {
            Some(at) => self.scans.remove(at),
            None => EntityScan { key, ..EntityScan::default() },
        };
        if scan.next.is_none() && (scan.settled.is_none() || scan.version != self.version) {
            (scan.next, scan.tested, scan.version) = (Some(0), 0, self.version);
        }
        scan.test_a_slice(world, test);
        if self.scans.len() == MOST_SCANS {
            self.scans.remove(0);
        }
        let scan = self.scans.push_mut(scan);
        let share = scan.tested as f32 / world.len().max(1) as f32;
        ScanResult {
            entities: scan.settled.as_ref().unwrap_or(&scan.found),
            progress: if scan.next.is_none() { 1.0 } else { share.min(0.99) },
            is_partial: scan.settled.is_none(),
        }
    }
}

impl EntityScan {
    fn test_a_slice<S: Schema>(&mut self, world: &World<S>, test: impl Fn(Entity) -> bool) {
        let (Some(first), start) = (self.next, Instant::now()) else { return };
        for (count, entity) in world.entities_from(first).enumerate() {
            if count != 0 && count % STRIDE == 0 && start.elapsed() > SLICE {
                (self.next, self.tested) = (Some(entity.index()), self.tested + count);
                return;
            }
            if test(entity) {
                self.found.push(entity);
            }
        }
        self.next = None;
        core::mem::swap(self.settled.get_or_insert_default(), &mut self.found);
        self.found.clear();
    }
}

//! The structural workloads, on one table with generational handles and on one sparse set.

use harness::library::PLAIN;
use harness::{Contender, Value, size, sum_digests};

use crate::components::*;

#[derive(Clone, Copy)]
struct Handle {
    slot: u32,
    generation: u32,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    row: u32,
    generation: u32,
}

#[derive(Default)]
struct Table {
    slots: Vec<Slot>,
    free: Vec<u32>,
    handles: Vec<Handle>,
    positions: Vec<Position>,
    velocities: Vec<Velocity>,
}

impl Table {
    #[inline]
    fn spawn(&mut self, (pos, vel): (Position, Velocity)) -> Handle {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() as u32 - 1
        });
        let entry = &mut self.slots[slot as usize];
        entry.row = self.handles.len() as u32;
        let handle = Handle { slot, generation: entry.generation };
        self.handles.push(handle);
        self.positions.push(pos);
        self.velocities.push(vel);
        handle
    }

    #[inline]
    fn row(&self, handle: Handle) -> usize {
        let slot = self.slots[handle.slot as usize];
        assert!(slot.generation == handle.generation, "stale handle");
        slot.row as usize
    }

    #[inline]
    fn despawn(&mut self, handle: Handle) {
        let row = self.row(handle);
        self.handles.swap_remove(row);
        self.positions.swap_remove(row);
        self.velocities.swap_remove(row);
        if let Some(moved) = self.handles.get(row) {
            self.slots[moved.slot as usize].row = row as u32;
        }
        self.slots[handle.slot as usize].generation += 1;
        self.free.push(handle.slot);
    }

    fn checksum(&mut self) -> u64 {
        sum_digests(&self.positions)
    }
}

/// Only the columns: there are no handles to make.
pub fn simple_insert() -> Contender {
    const COUNT: usize = size::ENTITIES;
    let (matrix, pos, rot, vel) = body();
    let build = move || (vec![matrix; COUNT], vec![pos; COUNT], vec![rot; COUNT], vec![vel; COUNT]);
    harness::build_and_drop(PLAIN, build, |(_, positions, ..)| sum_digests(&*positions))
}

pub fn random_get() -> Contender {
    let mut table = Table::default();
    let rows = (0..size::LARGE).map(|index| (Position::sample(index), Velocity::sample(index)));
    let handles: Vec<Handle> = rows.map(|row| table.spawn(row)).collect();
    harness::random_get(PLAIN, table, &handles, |table, handles| {
        handles.iter().map(|&handle| read(&table.positions[table.row(handle)])).sum()
    })
}

pub fn churn() -> Contender {
    harness::churn(
        PLAIN,
        Table::default(),
        |table, index| table.spawn(mover(index)),
        Table::despawn,
        Table::checksum,
    )
}

pub fn commands() -> Contender {
    let (mut spawns, mut despawns) = (Vec::new(), Vec::new());
    Contender::reversible(
        PLAIN,
        Table::default(),
        move |table| {
            spawns.extend((0..size::ENTITIES).map(mover));
            spawns.drain(..).for_each(|row| _ = table.spawn(row));
        },
        move |table| {
            despawns.extend_from_slice(&table.handles);
            despawns.drain(..).for_each(|handle| table.despawn(handle));
        },
        Table::checksum,
    )
}

struct SparseSet {
    /// For each entity that is in the set, its place in `entries`.
    places: Vec<u32>,
    entries: Vec<(u32, B)>,
}

pub fn add_remove() -> Contender {
    let held = sum_digests(&(0..size::ENTITIES).map(A::sample).collect::<Vec<_>>());
    harness::add_remove(
        PLAIN,
        SparseSet { places: vec![0; size::ENTITIES], entries: Vec::new() },
        (0..size::ENTITIES as u32).collect(),
        |set, entity| {
            set.places[entity as usize] = set.entries.len() as u32;
            set.entries.push((entity, ADDED));
        },
        |set, entity| {
            let place = set.places[entity as usize];
            set.entries.swap_remove(place as usize);
            if let Some(&(moved, _)) = set.entries.get(place as usize) {
                set.places[moved as usize] = place;
            }
        },
        move |set| held ^ sum_digests(set.entries.iter().map(|(_, added)| added)),
    )
}

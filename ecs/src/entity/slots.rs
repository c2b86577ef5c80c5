use alloc::vec::Vec;
use core::num::NonZeroU32;
use core::ops::Range;

use super::handle::Entity;

/// Where a live entity is.
#[derive(Clone, Copy)]
pub struct Location {
    pub(crate) index: u32,
    pub(crate) table: usize,
    pub(crate) row: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// Zero while the slot is vacant, which no handle matches.
    generation: u32,
    table: u32,
    row: u32,
}

impl Slot {
    /// Fills a vacant slot. The storage's soundness rests on this assertion, and not on the
    /// allocator.
    #[inline]
    fn fill(&mut self, new: Self) {
        assert!(self.generation == 0, "the handle's slot is in use");
        *self = new;
    }
}

const VACANT: Slot = Slot { generation: 0, table: 0, row: 0 };

/// The location of every live entity, by index.
#[derive(Default)]
pub struct Slots {
    slots: Vec<Slot>,
    /// How many entities have been spawned, and how many despawned. Both counts wrap.
    births: usize,
    deaths: usize,
}

clone_by_field!(Slots { slots, births, deaths });

impl Slots {
    #[inline]
    pub fn live(&self) -> usize {
        self.births.wrapping_sub(self.deaths)
    }

    /// A number that changes whenever an entity dies.
    pub fn deaths(&self) -> usize {
        self.deaths
    }

    #[inline]
    pub fn find(&self, entity: Entity) -> Option<Location> {
        let slot = self.slots.get(entity.index() as usize)?;
        (slot.generation == entity.generation()).then(|| self.location(entity.index()))
    }

    /// How many slots there are, occupied or not.
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    /// The location of the entity in slot `index`, unless the slot is vacant.
    #[inline]
    pub fn find_index(&self, index: u32) -> Option<Location> {
        (self.slots.get(index as usize)?.generation != 0).then(|| self.location(index))
    }

    /// The location of the live entity in slot `index`.
    #[inline]
    pub fn location(&self, index: u32) -> Location {
        let slot = self.slots[index as usize];
        Location { index, table: slot.table as usize, row: slot.row as usize }
    }

    /// The handle of the live entity in slot `index`. This function can't panic, so that a kernel
    /// which doesn't use the handle pays nothing.
    #[inline]
    pub fn handle(&self, index: u32) -> Entity {
        let generation = self.slots.get(index as usize).map_or(0, |slot| slot.generation);
        Entity::new(index, NonZeroU32::new(generation).unwrap_or(NonZeroU32::MAX))
    }

    /// Makes a reserved handle live. If its slot is occupied, this panics and changes nothing.
    #[inline]
    pub fn occupy(&mut self, entity: Entity, table: usize, row: usize) {
        let new = Slot { generation: entity.generation(), table: table as u32, row: row as u32 };
        let index = entity.index() as usize;
        match self.slots.get_mut(index) {
            Some(slot) => slot.fill(new),
            None => self.append(index, new),
        }
        self.births = self.births.wrapping_add(1);
    }

    /// Slots that were reserved earlier but are occupied later, or never, are left vacant.
    #[inline]
    fn append(&mut self, index: usize, slot: Slot) {
        if index > self.slots.len() {
            core::hint::cold_path();
            self.slots.resize(index, VACANT);
        }
        self.slots.push(slot);
    }

    /// Makes reserved handles live, in consecutive rows. If a slot is occupied, or doesn't exist,
    /// this panics and changes nothing.
    pub fn occupy_all<'a>(
        &mut self,
        handles: impl ExactSizeIterator<Item = &'a Entity> + Clone,
        table: usize,
        first_row: usize,
    ) {
        let (slots, table) = (&mut *self.slots, table as u32);
        for (nth, entity) in handles.clone().enumerate() {
            let Some(slot @ Slot { generation: 0, .. }) = slots.get_mut(entity.index() as usize)
            else {
                handles.take(nth).for_each(|entity| slots[entity.index() as usize] = VACANT);
                panic!("the handle's slot is in use");
            };
            *slot = Slot { generation: entity.generation(), table, row: (first_row + nth) as u32 };
        }
        self.births = self.births.wrapping_add(handles.len());
    }

    /// Makes the first generation of these indices live, in consecutive rows. If any of the indices
    /// has a slot already, this changes nothing and returns false.
    pub fn occupy_unused(&mut self, indices: Range<u32>, table: usize, first_row: usize) -> bool {
        if self.slots.len() > indices.start as usize {
            return false;
        }
        let rows = first_row as u32..(first_row + indices.len()) as u32;
        self.slots.resize(indices.start as usize, VACANT);
        self.slots.extend(rows.map(|row| Slot { generation: 1, table: table as u32, row }));
        self.births = self.births.wrapping_add(indices.len());
        true
    }

    #[inline]
    pub fn relocate(&mut self, index: u32, table: usize, row: usize) {
        let slot = &mut self.slots[index as usize];
        (slot.table, slot.row) = (table as u32, row as u32);
    }

    #[inline]
    pub fn set_row(&mut self, index: u32, row: usize) {
        if let Some(slot) = self.slots.get_mut(index as usize) {
            slot.row = row as u32;
        }
    }

    /// Frees the slot of an entity, if the entity is alive, and returns its last location.
    #[inline]
    pub fn vacate(&mut self, entity: Entity) -> Option<Location> {
        let location = self.find(entity)?;
        self.slots[location.index as usize].generation = 0;
        self.deaths = self.deaths.wrapping_add(1);
        Some(location)
    }

    /// Fills a list with the generations of the indices from `first`, and zero for vacant slots.
    #[inline]
    pub fn read_generations(&self, first: usize, list: &mut [u32]) {
        let slots = self.slots.get(first..).unwrap_or_default();
        let (known, beyond) = list.split_at_mut(slots.len().min(list.len()));
        known.iter_mut().zip(slots).for_each(|(generation, slot)| *generation = slot.generation);
        beyond.fill(0);
    }

    /// An empty set of slots that reuses the memory of this list.
    pub(crate) fn in_buffer(mut slots: Vec<Slot>) -> Self {
        slots.clear();
        Self { slots, ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        self.slots.capacity() * size_of::<Slot>()
    }

    pub fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
    }

    /// Adds vacant slots until there are this many.
    pub fn make_vacant(&mut self, count: usize) {
        self.slots.resize(count.max(self.slots.len()), VACANT);
    }

    /// Occupies consecutive slots, for consecutive rows. If a slot is in use, or a generation
    /// is zero, this panics and changes nothing.
    pub fn occupy_run(&mut self, first: u32, generations: &[u32], table: usize, first_row: usize) {
        let (first, table) = (first as usize, table as u32);
        let mut old = self.slots.iter().skip(first).take(generations.len());
        assert!(old.all(|slot| slot.generation == 0), "the slots are vacant");
        assert!(!generations.contains(&0), "no handle has generation zero");
        let slot = |(at, &generation): (usize, &u32)| Slot {
            generation,
            table,
            row: (first_row + at) as u32,
        };
        let new = generations.iter().enumerate().map(slot);
        if first == self.slots.len() {
            self.slots.extend(new);
        } else {
            self.make_vacant(first + generations.len());
            self.slots[first..].iter_mut().zip(new).for_each(|(vacant, new)| *vacant = new);
        }
        self.births = self.births.wrapping_add(generations.len());
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn a_batch_with_a_slot_that_is_in_use_occupies_none() {
        let [one, other] = [0, 1].map(|index| Entity::new(index, NonZeroU32::MIN));
        let mut slots = Slots::default();
        slots.make_vacant(2);
        let twice = AssertUnwindSafe(|| slots.occupy_all([one, other, one].iter(), 0, 0));
        assert!(catch_unwind(twice).is_err());
        slots.occupy_all([other, one].iter(), 3, 5);
        let places = [one, other].map(|entity| slots.find(entity).map(|at| (at.table, at.row)));
        assert_eq!((places, slots.live()), ([Some((3, 6)), Some((3, 5))], 2));
    }
}

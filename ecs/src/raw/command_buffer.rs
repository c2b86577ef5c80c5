//! Commands of any types, one after another in one allocation.
//!
//! Invariant: from `next` on, the bytes are whole records. Each is a [`Header`] and then the closure
//! that its `kind` was made for, both unaligned. The buffer owns those closures.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem::{self, MaybeUninit};

use super::schema::Schema;
use super::storage::for_each_despite_panics;
use super::world::World;
use crate::entity::Entity;
use crate::error::Error;

/// Carries a command out on its target.
pub trait QueuedCommand<S: Schema>:
    FnOnce(&mut World<S>, Entity) -> Result<(), Error> + Send + 'static
{
}

impl<S: Schema, F: FnOnce(&mut World<S>, Entity) -> Result<(), Error> + Send + 'static>
    QueuedCommand<S> for F
{
}

type Apply<S> = unsafe fn(*const u8, &mut World<S>, Entity) -> Result<(), Error>;

/// What the commands of one type share. Each function takes ownership of the closure at its pointer.
struct CommandKind<S: Schema> {
    apply: Apply<S>,
    drop: unsafe fn(*const u8),
    size: usize,
    /// Whether the target is a handle that was reserved for the command.
    spawns: bool,
}

struct Header<S: Schema> {
    number: u64,
    entity: Entity,
    kind: &'static CommandKind<S>,
}

/// A queue of commands for a `World<S>`.
pub struct CommandBuffer<S: Schema> {
    bytes: Vec<MaybeUninit<u8>>,
    next: usize,
    schema: PhantomData<fn(S) -> S>,
}

impl<S: Schema> CommandBuffer<S> {
    /// Appends a command. If it `SPAWNS`, its target is a reserved handle.
    #[inline(always)]
    pub fn push<const SPAWNS: bool, F: QueuedCommand<S>>(
        &mut self,
        number: u64,
        entity: Entity,
        command: F,
    ) {
        let kind = const {
            &CommandKind {
                apply: |at, world, entity| {
                    // SAFETY: the record has an `F`, which is given up to this call.
                    let command = unsafe { at.cast::<F>().read_unaligned() };
                    command(world, entity)
                },
                // SAFETY: the record has an `F`, which is given up to this call.
                drop: |at| drop(unsafe { at.cast::<F>().read_unaligned() }),
                size: size_of::<F>(),
                spawns: SPAWNS,
            }
        };
        let (start, size) = (self.bytes.len(), size_of::<Header<S>>() + size_of::<F>());
        self.bytes.reserve(size);
        // SAFETY: there is room for the record, and any bytes are valid `MaybeUninit`s.
        unsafe {
            let header = self.bytes.as_mut_ptr().add(start).cast::<Header<S>>();
            header.write_unaligned(Header { number, entity, kind });
            header.add(1).cast::<F>().write_unaligned(command);
            self.bytes.set_len(start + size);
        }
    }

    /// The record that starts at `at`: its header, its closure, and where the next record starts.
    ///
    /// # Safety
    ///
    /// `at` is the start of a record or the end of the bytes.
    #[inline(always)]
    unsafe fn record(&self, at: usize) -> Option<(Header<S>, *const u8, usize)> {
        let header =
            self.bytes.get(at..).filter(|rest| !rest.is_empty())?.as_ptr().cast::<Header<S>>();
        // SAFETY: a record starts with a header, and its closure is within the bytes.
        let (header, closure) = unsafe { (header.read_unaligned(), header.add(1).cast()) };
        let end = at + size_of::<Header<S>>() + header.kind.size;
        Some((header, closure, end))
    }

    fn records(&self) -> impl Iterator<Item = (Header<S>, *const u8, usize)> {
        // SAFETY: `next` and the end of each record are the start of a record or the end of the bytes.
        core::iter::successors(unsafe { self.record(self.next) }, |&(_, _, end)| unsafe {
            self.record(end)
        })
    }

    pub fn len(&self) -> usize {
        self.records().count()
    }

    /// The number of the first command.
    #[inline]
    pub fn first(&self) -> Option<u64> {
        self.records().next().map(|(header, ..)| header.number)
    }

    /// Carries out the first command if its number is below `limit`, and returns its target.
    #[inline]
    pub fn apply_first(
        &mut self,
        limit: u64,
        world: &mut World<S>,
    ) -> Option<(Entity, Result<(), Error>)> {
        // SAFETY: `next` is the start of a record or the end of the bytes.
        let Some((header, closure, end)) = (unsafe { self.record(self.next) }) else {
            self.bytes.clear();
            self.next = 0;
            return None;
        };
        if header.number >= limit {
            return None;
        }
        self.next = end;
        // SAFETY: the closure is of the header's kind, and the buffer has just given it up.
        Some((header.entity, unsafe { (header.kind.apply)(closure, world, header.entity) }))
    }

    /// Drops the commands, and releases their reserved handles.
    pub fn discard(&mut self, world: &mut World<S>) {
        let commands = mem::take(self);
        let spawns = commands.records().filter(|(header, ..)| header.kind.spawns);
        spawns.for_each(|(header, ..)| world.allocator_mut().release(header.entity));
    }
}

impl<S: Schema> Drop for CommandBuffer<S> {
    fn drop(&mut self) {
        // SAFETY: each closure is of its header's kind, and is visited once.
        for_each_despite_panics(self.records(), |(header, closure, _)| unsafe {
            (header.kind.drop)(closure)
        });
    }
}

impl<S: Schema> Default for CommandBuffer<S> {
    fn default() -> Self {
        Self { bytes: Vec::new(), next: 0, schema: PhantomData }
    }
}

/// The buffer is empty between ticks, so a clone has nothing to copy.
impl<S: Schema> Clone for CommandBuffer<S> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

//! Totals over a system's entities, which are the same at any thread count.
//!
//! Each block of rows gives a partial result. Within a table those are the leaves of a binary tree
//! over the blocks' numbers, and the tables' roots are combined in order. That shape depends only
//! on which blocks have a result, and not on where a chunk ends.

use alloc::vec::Vec;
use core::mem;

use crate::meta::Access;
use crate::progress::{Report, WorldPhase};
use crate::raw::{
    Custom, CustomParam, Exchange, HasResource, ItemQueue, Listed, Permit, QueueWriter, Schema,
    SendPermit, StagedItems, SystemParam, World, reduction_of, termless,
};

/// A total that can be put together from parts: a sum, an extreme, a count or a histogram.
///
/// `Default` must give the identity: zero for a sum, and infinity for a minimum. Parts are combined in
/// a fixed shape, which isn't the order of the rows, so the order should matter only to rounding.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be reduced",
    note = "implement `ecs::Combine` for it, and `Default` as the identity"
)]
pub trait Combine: Default + Send {
    /// Adds `other` to this total.
    fn combine(&mut self, other: Self);
}

/// A parameter that adds to the resource `R`, and leaves its system vectorised and on all threads.
///
/// What the system adds is [combined](Combine) into what the resource holds when the system ends.
/// The result is the same, bit for bit, at any thread count. Nothing resets the resource.
///
/// An `R` of more than 32 bytes, or with a drop, keeps the system's loop scalar. Each block of 64 rows
/// makes and combines one `R`.
///
/// ```
/// use ecs::{Combine, Reduce, prelude::*};
///
/// #[derive(Resource, Default)]
/// struct Energy(f32);
///
/// impl Combine for Energy {
///     fn combine(&mut self, other: Self) { self.0 += other.0 }
/// }
/// # #[derive(Component)] struct Speed(f32);
/// # #[derive(Schema)] #[schema(components(Speed), resources(Energy))] struct Gas;
///
/// #[system]
/// fn weigh(speed: &Speed, mut total: Reduce<Energy>) {
///     total.add(Energy(speed.0 * speed.0 / 2.0));
/// }
///
/// let mut world = World::<Gas>::new();
/// world.spawn_batch([Speed(2.0), Speed(4.0)]);
/// world.run::<weigh>()?;
/// assert_eq!(world.resource::<Energy>().0, 10.0);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Reduce<'a, R> {
    writer: QueueWriter<'a, Partials<R>>,
    block: u64,
}

impl<R: Combine> Reduce<'_, R> {
    /// Adds a value to the total.
    #[inline(always)]
    pub fn add(&mut self, value: R) {
        self.update(
            #[inline(always)]
            |part| part.combine(value),
        );
    }

    /// Adds to the total in place, as to one bin of a histogram. `change` gets a part of the total,
    /// which may already hold what other entities have added, so it should only add.
    #[inline(always)]
    pub fn update(&mut self, change: impl FnOnce(&mut R)) {
        let block = self.block;
        self.writer.update(|partials| partials.of_block(block), change);
    }
}

opaque_debug!(Reduce<'_, R>);

/// The results of one chunk's subtrees, in order, each with its first block. A block has its table
/// in its upper half.
pub struct Partials<R> {
    subtrees: Vec<(u64, R)>,
    /// Memory for joining the subtrees of all chunks.
    joined: Vec<(u64, R)>,
}

default_by_field!(Partials<R> { subtrees, joined });

/// There are no partial results between runs, so a clone has nothing to copy.
impl<R> Clone for Partials<R> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

/// The height of the lowest subtree that holds both blocks.
fn height(one: u64, other: u64) -> u32 {
    u64::BITS - (one ^ other).leading_zeros()
}

/// Combines the last subtrees that are complete, given that the next block with a result is `next`.
/// A subtree that starts before `known_from` may have blocks in an earlier chunk.
fn close<R: Combine>(subtrees: &mut Vec<(u64, R)>, known_from: u64, next: u64) {
    while let [.., (left, _), (right, _)] = subtrees[..]
        && let parent = height(left, right)
        && parent <= u32::BITS
        && parent < height(right, next)
        && left >> parent << parent >= known_from
        && let Some((_, right)) = subtrees.pop()
        && let Some((_, left)) = subtrees.last_mut()
    {
        left.combine(right);
    }
}

impl<R: Combine> Partials<R> {
    #[inline(always)]
    fn of_block(&mut self, block: u64) -> &mut R {
        if self.subtrees.last().is_none_or(|&(last, _)| last != block) {
            self.accept(block, R::default());
        }
        &mut self.subtrees.last_mut().expect("the block has a result").1
    }

    /// Takes each table's result, once this holds the subtrees of all chunks.
    fn finish(&mut self) -> impl Iterator<Item = R> {
        for (block, value) in self.subtrees.drain(..) {
            close(&mut self.joined, 0, block);
            self.joined.push((block, value));
        }
        close(&mut self.joined, 0, u64::MAX);
        self.joined.drain(..).map(|(_, value)| value)
    }
}

impl<R: Combine> ItemQueue for Partials<R> {
    type Item = R;

    #[inline(never)]
    fn accept(&mut self, block: u64, value: R) {
        let known_from = self.subtrees.first().map_or(block, |&(first, _)| first);
        close(&mut self.subtrees, known_from, block);
        self.subtrees.push((block, value));
    }
}

impl<R: Listed + Combine> SystemParam for Reduce<'_, R> {
    termless!(Custom, Reduce<'a, R>, Partials<R>);
}

impl<R: Listed + Combine, S: HasResource<R>> CustomParam<S> for Reduce<'_, R> {
    const ACCESS: &'static Access = &reduction_of::<S, R>();

    #[inline(always)]
    fn fetch<'a>(partials: &'a mut Partials<R>, permit: Permit<'a, S, Self>) -> Reduce<'a, R> {
        Reduce { block: permit.block(), writer: permit.writer(partials) }
    }

    #[inline(always)]
    fn drain(partials: &mut Partials<R>, staged: StagedItems<'_, Partials<R>>) {
        if let Some((block, value)) = staged.reduce(R::combine) {
            partials.accept(block, value);
        }
    }

    fn exchange(first: &mut Partials<R>, later: &mut Partials<R>, when: Exchange) {
        if when == Exchange::Join {
            first.subtrees.append(&mut later.subtrees);
        }
    }

    fn after_run(partials: &mut Partials<R>, permit: SendPermit<'_, S, Self>) {
        let total = permit.resource::<R>();
        partials.finish().for_each(|value| total.combine(value));
    }

    fn between_runs(partials: &mut Partials<R>, phase: WorldPhase, _: &mut World<S>, _: &mut Report)
    where
        S: Schema,
    {
        if matches!(phase, WorldPhase::Discard) {
            drop(mem::take(partials));
        }
    }
}

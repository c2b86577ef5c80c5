//! The states of a list's systems, as a tree of short tuples.
//!
//! `schedule!` and `systems!` write only the tree's type. The offsets and the calls follow from it.

#![allow(unsafe_code, reason = "the executor trusts a list's description of its state")]

use core::mem::offset_of;

use super::caller::Caller;
use super::list::{System, SystemDefinition};
use crate::meta::each;
use crate::system::States;

/// The state of the system or group `T`. Its type names only `T`, so a list can hold a public
/// system whose components are private.
#[doc(hidden)]
#[repr(transparent)]
pub struct StateOf<T: System>(<T::Definition as SystemDefinition>::State);

impl<T: System> Default for StateOf<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T: System<Definition: SystemDefinition<State: Clone>>> Clone for StateOf<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

/// A schedule, a stage or a group.
#[doc(hidden)]
pub trait List {
    type Tree;
}

/// The state of the list `L`. Its type names only `L`, so a public list can hold private systems.
#[doc(hidden)]
#[repr(transparent)]
pub struct ListState<L: List>(pub L::Tree);

impl<L: List<Tree: Default>> Default for ListState<L> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<L: List<Tree: Clone>> Clone for ListState<L> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

/// Where the leaves of a tree are in memory.
#[doc(hidden)]
pub enum TreeLayout {
    Leaf,
    /// Each subtree, with its offset.
    Branch(&'static [(usize, TreeLayout)]),
}

/// A [`StateOf`], a [`ListState`], or the [`States`] of several trees.
///
/// # Safety
///
/// `LAYOUT` gives the offset of each `StateOf` in the type, from left to right. `call` passes the
/// states of their systems to the caller in the same order.
#[doc(hidden)]
pub unsafe trait StateTree {
    const LAYOUT: TreeLayout;

    /// # Safety
    ///
    /// The caller's next steps are the systems of the leaves, and `tree` is their state.
    unsafe fn call(tree: *mut Self, caller: &mut Caller<'_>);
}

// SAFETY: the type is its own only leaf, and `SystemDefinition` vouches for the calls.
unsafe impl<T: System> StateTree for StateOf<T> {
    const LAYOUT: TreeLayout = TreeLayout::Leaf;

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn call(tree: *mut Self, caller: &mut Caller<'_>) {
        // SAFETY: the next steps are the systems of `T`, and the field is their state.
        unsafe { T::Definition::call(&raw mut (*tree).0, caller) }
    }
}

// SAFETY: `ListState` is transparent over the tree, so it has the same leaves at the same offsets.
unsafe impl<L: List<Tree: StateTree>> StateTree for ListState<L> {
    const LAYOUT: TreeLayout = L::Tree::LAYOUT;

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn call(state: *mut Self, caller: &mut Caller<'_>) {
        // SAFETY: the next steps are the systems of the tree, and the field is their state.
        unsafe { L::Tree::call(&raw mut (*state).0, caller) }
    }
}

macro_rules! branches {
    ($($tree:ident $at:tt)*) => {
        // SAFETY: both items take the fields in order.
        #[allow(unused_variables, unused_unsafe)]
        unsafe impl<$($tree: StateTree),*> StateTree for States<($($tree,)*)> {
            const LAYOUT: TreeLayout =
                TreeLayout::Branch(&[$((offset_of!(Self, 0.$at), $tree::LAYOUT)),*]);

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn call(tree: *mut Self, caller: &mut Caller<'_>) {
                // SAFETY: each subtree takes its own steps, so the next subtree's steps come next.
                unsafe { $($tree::call(&raw mut (*tree).0.$at, caller);)* }
            }
        }
    };
}

for_each_tuple!(branches);

/// The offset of each of a tree's `LEAVES`, from left to right.
#[doc(hidden)]
pub const fn leaf_offsets<T: StateTree, const LEAVES: usize>() -> [usize; LEAVES] {
    let mut offsets = [0; LEAVES];
    let count = write_offsets(&T::LAYOUT, 0, &mut offsets, 0);
    assert!(count == LEAVES);
    offsets
}

/// Writes from `offsets[next]` on, and returns the index after the last that it wrote.
const fn write_offsets(
    layout: &TreeLayout,
    base: usize,
    offsets: &mut [usize],
    mut next: usize,
) -> usize {
    let TreeLayout::Branch(subtrees) = layout else {
        offsets[next] = base;
        return next + 1;
    };
    each!((offset, subtree) in subtrees => next = write_offsets(subtree, base + *offset, offsets, next));
    next
}

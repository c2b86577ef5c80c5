//! Component values in memory: tables, sparse sets and the layout of a column.
//!
//! Nothing here knows a schema. A component is an index into [`Storage`]'s stores, which
//! the layers above know as a constant.

#![allow(unsafe_code)]

mod channel;
mod column;
mod component;
mod despawn;
mod dirty;
#[cfg(feature = "glam")]
mod glam;
mod journal;
mod layout;
mod paged;
mod rows;
mod scalars;
mod sparse;
mod store;
mod table;

pub use channel::{Channel, Position, Subscription};
pub use component::{Component, ComponentInfo, Home, Name, Presence, Stored, Toggleable, Tracked};
pub use dirty::Dirty;
#[cfg(feature = "glam")]
pub use glam::{Xy, Xyz, Xyzw};
pub use journal::{Journal, Removal, Stamps, Tracker};
pub use layout::{Address, Choose, Fieldwise, If, InPlace, Layout, Whole};
pub use paged::Paged;
pub use rows::Storage;
pub(crate) use rows::set_bits;
pub use scalars::{
    Borrow, Declared, Guessed, Reader, Scalars, Shared, Slicer, Split, Unique, Writer,
};
pub use sparse::SparseSet;
pub use store::Store;
pub use table::{Move, Table};

/// The rows in a block: enough to vectorise a square root, and one `u64` of enabled bits.
pub const BLOCK: usize = 64;

/// # Safety
///
/// The vector has spare capacity.
#[inline(always)]
unsafe fn push_within_capacity(indices: &mut alloc::vec::Vec<u32>, index: u32) {
    let len = indices.len();
    debug_assert!(len < indices.capacity());
    // SAFETY: the caller's promise.
    unsafe {
        indices.as_mut_ptr().add(len).write(index);
        indices.set_len(len + 1);
    }
}

//! Component values in memory: tables, sparse sets and the layout of a column.
//!
//! Nothing here knows a schema. A component is an index into [`Storage`]'s stores, which
//! the layers above know as a constant.

#![allow(unsafe_code)]

mod block;
mod channel;
mod column;
mod component;
mod copy;
mod despawn;
mod dirty;
mod facts;
#[cfg(feature = "glam")]
mod glam;
mod graph;
mod idle;
mod index;
mod journal;
mod lanes;
mod layout;
mod memory;
mod opaque;
mod paged;
mod pages;
mod rebuild;
mod relation;
#[cfg(feature = "serde")]
mod restore;
mod rows;
mod saving;
mod scalars;
mod sparse;
mod store;
mod table;
mod walk;

pub use block::{Address, Bases, SIZES, Shape};
pub use channel::{Channel, Position, Subscription};
pub use component::{
    Component, ComponentInfo, Home, Name, Presence, Role, Stored, Toggleable, Tracked,
};
pub use copy::ComponentCloner;
pub use dirty::Dirty;
pub use facts::{Definition, component_anchor, component_id};
#[cfg(feature = "glam")]
pub use glam::{Xy, Xyz, Xyzw};
pub use graph::{Across, End, Graph, Ring};
pub use idle::{Idle, Values};
pub use index::{Compare, Index, Indexed, Key};
pub use journal::{Journal, Removal, Stamps, Tracker};
pub(crate) use lanes::lanes_between;
pub(crate) use layout::by_block;
pub use layout::{Choose, Fieldwise, HiddenZero, If, InPlace, Layout, Mixer, Never, Whole};
pub(crate) use memory::is_oversized;
pub use opaque::{FieldAs, FieldLayout, FieldValues, Words};
pub use paged::Paged;
pub use relation::{Acyclic, Linkage, Linking, Relation, SingleTarget};
pub use rows::Storage;
pub(crate) use rows::set_bits;
pub use saving::{Migration, Saving};
pub use scalars::{Borrow, Declared, Guessed, Scalars, Shared, Slicer, Split, Unique};
pub use sparse::SparseSet;
pub use store::Store;
pub use table::{Move, Table};
#[cfg(feature = "serde")]
pub use {channel::Readers, rebuild::Rebuild, rebuild::Span, restore::BadLink};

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

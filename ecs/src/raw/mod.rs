//! All of the library's `unsafe`, behind private fields.

#![allow(unsafe_code)]

mod admission;
mod batch;
mod block;
mod blocks;
mod bundle;
mod cell;
mod changed;
mod column;
mod component;
mod copy;
mod despawn;
mod erased;
mod evaluate;
mod events;
mod filter;
#[cfg(feature = "glam")]
mod glam;
mod guard;
mod idle;
mod index;
mod iter;
mod journal;
mod kernel;
mod layout;
mod linked;
mod matcher;
mod memory;
mod opaque;
mod pages;
mod pairs;
mod propagate;
mod query;
mod rebuild;
mod relation;
mod resource;
mod restore;
mod runs;
mod scalars;
mod schema;
mod settings;
mod span;
mod sparse;
mod storage;
mod store;
mod sweep;
mod table;
mod term;
mod term_any_state;
mod term_component;
mod term_composite;
mod term_named;
mod term_related;
mod world;

pub use admission::Claims;
pub use batch::{FEW, append};
pub use block::{Address, Bases, Shape};
pub use blocks::{BlockData, Blocks, BlocksMut, Entities, Sliceable};
pub use bundle::{
    Bundle, BundleOf, BundleSink, BundleValues, Group, Off, field_contents, unpack_field,
};
pub use cell::{CellMut, CellRef};
pub use component::{Component, ComponentInfo, Presence, Stored, Toggleable, Tracked};
pub use copy::ComponentCloner;
pub use evaluate::{first_missing, holds, state};
pub use events::{Events, HasEvent};
pub use filter::{
    Added, Changed, Disabled, FilterIn, Linked, Only, Or, QueryFilter, Unlinked, With, Without,
};
#[cfg(feature = "glam")]
pub use glam::{Xy, Xyz, Xyzw};
pub use guard::{Mut, Ref, StoreRef};
pub use idle::{ColumnSlice, IdleStorage};
pub use index::{Compare, Indexed, Key};
pub use iter::{Iter, IterMut};
pub use journal::{Journal, Removal, Stamps};
pub(crate) use kernel::for_each_kernel;
pub use kernel::{BlockKernel, Portable, Tuned, Visit, gains_from_tuning};
pub(crate) use layout::by_block;
pub use layout::{Choose, Fieldwise, If, InPlace, Layout, Mixer, Whole};
pub use matcher::Matcher;
pub use opaque::{FieldAs, FieldLayout, FieldValues, Words};
pub use query::Query;
pub use rebuild::{ColumnRun, Rebuild};
pub use relation::{Acyclic, Linkage, Relation, SingleTarget};
pub use resource::{
    Affinity, AnyThread, EventUpdate, External, Listed, MainThread, Resource, ResourceCell,
};
pub use restore::BadLink;
pub use runs::{Loop, SingleRun};
pub use scalars::{Borrow, Declared, Guessed, Scalars, Slicer, Split};
pub use schema::{
    AnyWorld, Cloners, Codecs, Has, HasField, HasIndex, HasRelation, HasResource, HasResourceIndex,
    Listing, Members, Module, Printer, Printers, ResourceCloner, RulesIn, Schema, rule,
};
pub use settings::Kernel;
pub use span::{Candidates, Extent, Span};
pub use storage::Storage;
pub use store::Store;
pub use sweep::{Claim, for_each_match, sweep, visit_alone, visit_one};
pub use table::{Table, TableEdge};
pub use term::{Columns, DataIn, Field, QueryData, ReadOnly, Row, Viewable};
pub use term_any_state::AnyState;
pub use term_named::NamedTerm;
pub use term_related::Related;
pub use world::{Core, World};

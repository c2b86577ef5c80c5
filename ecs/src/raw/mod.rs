//! All of the library's `unsafe`, behind private fields.

#![allow(unsafe_code)]

mod admission;
mod batch;
mod block;
mod blocks;
#[cfg(debug_assertions)]
mod borrow_tracker;
mod bundle;
mod call;
mod caller;
mod cell;
mod changed;
mod column;
mod component;
mod context;
mod copy;
mod custom_param;
mod definition;
mod despawn;
mod dispatch;
mod erased;
mod evaluate;
mod events;
mod filter;
#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
mod fork;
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
mod list;
mod matcher;
mod memory;
mod on_demand;
mod opaque;
mod pages;
mod pairs;
mod param;
mod plan;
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
mod staging;
mod state;
mod storage;
mod store;
mod sweep;
mod system;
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
pub use call::{Body, Declaration, Failed, Failure, Function, Job};
pub use caller::{Caller, Plan, StageExecutor, StageInfo, StageRun, call_stage};
pub use cell::{CellMut, CellRef};
pub use component::{Component, ComponentInfo, Presence, Stored, Toggleable, Tracked};
pub use context::{FetchContext, Lifecycle, WorldCell};
pub use copy::ComponentCloner;
pub use custom_param::{AllocatorRef, Custom, CustomParam, Permit, SendPermit};
pub use definition::{
    DefinitionIn, FunctionSystem, Instance, List, ListState, OrdersIn, StateOf, StateTree, System,
    SystemDefinition, SystemIn, leaf_offsets,
};
pub use dispatch::{BoundPlan, BoundStep, Tile, for_each_watched};
pub use evaluate::{first_missing, holds, varies_by_row};
pub use events::{Events, HasEvent};
pub use filter::{
    Added, Changed, Disabled, FilterIn, Linked, Or, QueryFilter, Unlinked, With, Without,
};
pub use guard::{Mut, Ref, StoreRef};
pub use idle::{ColumnSlice, IdleStorage};
pub use index::{Compare, Indexed, Key};
pub use iter::{Iter, IterMut};
pub use journal::{Journal, Removal, Stamps};
pub use kernel::{BlockKernel, Portable, Tuned};
pub(crate) use layout::by_block;
pub use layout::{Choose, Fieldwise, If, InPlace, Layout, Mixer, Whole};
pub(crate) use list::NodeKind;
pub use list::{Entry, GroupKind, Node, Order, Target};
pub use on_demand::{CallableIn, bind_callable, bind_group};
pub use opaque::{FieldAs, FieldLayout, FieldValues, Words};
pub use param::{
    Direct, ParamIn, ParamSet, Res, ResMut, States, SystemParam, fetch_termless, relabel,
    termless_access,
};
pub use plan::{Step, count_members, count_steps, plan};
pub(crate) use plan::{borrowed, is_independent_of};
pub use query::Query;
pub use rebuild::{ColumnRun, Rebuild};
pub use relation::{Acyclic, Linkage, Relation, SingleTarget};
pub use resource::{AnyThread, EventUpdate, External, Listed, MainThread, Resource, ResourceCell};
pub use restore::BadLink;
pub use runs::{Loop, SingleRun};
pub use scalars::{Borrow, Declared, Guessed, Scalars, Slicer, Split};
pub use schema::{
    AnyWorld, Cloners, Codecs, Has, HasField, HasIndex, HasRelation, HasResource, HasResourceIndex,
    Listing, Members, Module, Printer, Printers, ResourceCloner, RulesIn, Schema, rule,
};
pub use settings::Kernel;
pub use span::Span;
pub use staging::{ItemQueue, Outlet, Staged, StagedItems};
pub use storage::Storage;
pub use system::SystemInfo;
pub use table::{Table, TableEdge};
pub use term::{Columns, DataIn, Field, QueryData, ReadOnly, Row, Viewable};
pub use term_any_state::AnyState;
pub use term_named::NamedTerm;
pub use term_related::Related;
pub use world::{Core, World};

#[cfg(feature = "glam")]
pub use glam::{Xy, Xyz, Xyzw};

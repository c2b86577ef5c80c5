//! All of the library's `unsafe`, behind private fields.

#![allow(unsafe_code)]

mod blocks;
mod borrow_tracker;
mod bulk;
mod bundle;
mod by_index;
mod call;
mod column;
mod command_buffer;
mod component;
mod component_writer;
mod context;
mod custom_param;
mod definition;
mod despawn;
mod dispatch;
mod dynamic;
mod either;
mod erased;
mod events;
mod fetch;
mod fields;
mod filter;
#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
mod fork;
mod guard;
mod handles;
mod insert;
mod iter;
mod kernel;
mod keys;
mod layout;
mod lending;
mod length;
mod link_access;
mod link_transfer;
mod link_values;
mod links;
mod matcher;
mod mover;
mod observer;
mod observer_call;
mod observer_commands;
mod observers;
mod on;
mod param;
mod plan;
#[cfg(feature = "serde")]
mod prefab;
mod query;
mod rebuild;
mod remove;
mod resource;
mod satisfies;
mod scalars;
mod schema;
mod staging;
mod state;
mod storage;
mod store;
mod sweep;
mod system_info;
mod taken;
mod term;
mod transfer;
mod transposed;
mod trigger;
#[cfg(feature = "serde")]
mod tuning;
mod typed_links;
mod typed_store;
mod world;
mod written;

pub use blocks::{BlockData, Blocks, BlocksMut, Entities, Sliceable};
pub use bulk::is_plain_and_unobserved;
pub use bundle::{
    Bundle, BundleOf, BundleValues, Group, Off, field_contents, take_field, unpack_field,
};
pub use call::{Body, Failed, Failure, Function, Job, SystemFacts};
pub use column::{ComponentInfo, SpareBytes, bulk_vec, write_spare};
pub use command_buffer::{CommandBuffer, QueuedCommand};
pub use component::{
    Acyclic, Compare, Component, Indexed, Key, Linkage, Relation, SingleTarget, Stored, Toggleable,
    Tracked,
};
pub use component::{LinkData, TrackedRelation};
pub use component_writer::{
    ComponentDecoder, DecodeValue, Decoders, PrefabValue, Recording, Remap,
};
pub use context::{FetchContext, Lifecycle, NO_ENTITY, WorldCell};
pub use custom_param::{
    AllocatorRef, Custom, CustomParam, GatherPermit, Permit, SendPermit, read_of, reduction_of,
};
pub use definition::{
    CallableIn, DefinitionIn, FunctionSystem, Instance, List, ListState, OrdersIn, StateOf,
    StateTree, System, SystemDefinition, SystemIn, bind_callable, bind_group, leaf_offsets,
};
pub use dispatch::{
    BoundPlan, BoundStep, Caller, Plan, StageExecutor, StageInfo, StageRun, Tile, call_stage,
    for_each_watched,
};
pub use dynamic::DynamicBundle;
pub use either::Either;
pub use erased::ErasedLink;
pub use erased::{ColumnSlice, IdleStorage};
pub use events::{Events, HasEvent};
pub use fetch::{AnyState, Related};
pub use fields::{FieldAs, FieldLayout, FieldValues, Words};
pub use filter::{
    Added, Changed, Disabled, FilterIn, Linked, Or, QueryFilter, Unlinked, With, Without,
};
pub use guard::CompareGuards;
pub use guard::{Mut, Ref};
pub use insert::{Insertable, unpack};
pub use iter::{Iter, IterMut, Loop, SingleRun};
pub use kernel::{Portable, Tuned};
pub use keys::KeyClaims;
pub use layout::{Choose, Fieldwise, If, InPlace, Whole};
pub use length::KnownLen;
pub use matcher::{LiveLocation, SealedMatcher, first_missing, holds, varies_by_row};
pub use mover::{ErasedComponent, Mover, Movers};
pub use observer::Observer;
pub use observer_call::{ObserverIn, ObserversIn, check_observer};
pub use on::{On, OnAdd, OnLink, OnRemove, OnReplace, OnUnlink};
pub(crate) use param::termless;
pub use param::{
    Direct, Exchange, ParamIn, ParamSet, Res, ResMut, SystemParam, fetch_termless, relabel,
    termless_access,
};
pub use plan::{GroupKind, ListEntry, Node, Step, count_members, count_steps, plan};
pub(crate) use plan::{NodeKind, borrowed, is_independent_of};
#[cfg(feature = "serde")]
pub use prefab::Prefab;
pub use query::{Query, RowVisitor};
pub use rebuild::{ComponentCloner, LoadedStorage, StorageBuilder};
pub use remove::Disposal;
pub use resource::{
    AnyThread, CellMut, CellRef, EventUpdate, External, Listed, MainThread, Resource, ResourceCell,
};
pub use satisfies::Satisfies;
pub use scalars::{Address, Borrow, Declared, Guessed, Mixer, Scalars, Shape, Slicer, Split};
pub use schema::{
    AnyWorld, Cloners, Codecs, ComponentFacts, Has, HasField, HasIndex, HasRelation, HasResource,
    HasResourceIndex, Listing, Members, Module, Printer, Printers, ResourceCloner, RulesIn, Schema,
    rule,
};
pub use staging::{ItemQueue, QueueWriter, Staged, StagedItems};
pub use storage::Storage;
pub use store::Table;
pub use sweep::Span;
pub use system_info::SystemInfo;
pub use taken::{Assemble, BundleSource, Journals};
pub use term::{DataIn, ItemField, NamedTerm, PartVisitor, QueryData, ReadOnly, Row, Viewable};
pub use transposed::{Transposed, TransposedVec};
pub use trigger::{TargetedIn, check_trigger};
#[cfg(feature = "serde")]
pub use tuning::Tuning;
pub use typed_links::{RelationMut, RelationRef, SentValue};
pub use typed_store::StoreRef;
pub use world::{Core, Kernel, Unfinished, World, components};

#[cfg(feature = "glam")]
pub use fields::glam::{Xy, Xyz, Xyzw};

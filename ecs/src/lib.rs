//! An entity component system that is checked and planned at compile time.
//!
//! - **Dependency mistakes don't compile.** Aliasing, a missing component, a conflict in a
//!   `parallel[..]` or a broken order is a short error on your own line.
//! - **Plain functions run as SIMD.** Small components are stored as an array for each
//!   field, so an optimised build can vectorise a system's loop, with AVX2 chosen at run time. A
//!   call that isn't inlined, a panic or an early exit keeps a loop scalar.
//! - **One result.** The world after a tick is the same at any thread count.
//!
//! Declare [components](macro@Component) and [resources](macro@Resource), list them in a
//! [schema](macro@Schema), and make a [`World`] of it. Write [systems](macro@system) as
//! functions, and list those in a [`schedule!`]. To touch only what has happened, read
//! [`Changes`] and [events](macro@Event). For simulations there are [`math`], [`Random`], [`Reduce`]
//! and [`space`].
//!
//! ```
//! use ecs::prelude::*;
//!
//! #[derive(Component, Clone, Copy)]
//! struct Position { x: f32, y: f32 }
//! #[derive(Component, Clone, Copy)]
//! struct Velocity { x: f32, y: f32 }
//!
//! #[derive(Schema)]
//! #[schema(components(Position, Velocity))]
//! struct Game;
//!
//! #[system]
//! fn movement(pos: &mut Position, vel: &Velocity) {
//!     pos.x += vel.x;
//!     pos.y += vel.y;
//! }
//!
//! schedule! { Tick for Game { update: [movement] } }
//!
//! let mut world = World::<Game>::new();
//! let ball = world.spawn((Position { x: 0.0, y: 0.0 }, Velocity { x: 1.0, y: 2.0 }));
//! Tick::new().run(&mut world)?;
//! assert_eq!(world.get::<Position>(ball).unwrap().y, 2.0);
//! # Ok::<(), ecs::Error>(())
//! ```
//!
//! # Features
//!
//! | Feature | Default | Gives |
//! |---|---|---|
//! | `std` | yes | detection of AVX2 and FMA at run time, the system's clock, `Inbox` and `Pacer`; without it the crate needs only `alloc` |
//! | `parallel` | yes | systems on the current rayon pool |
//! | `glam` | no | splitting of glam's vectors, quaternions and matrices |
//! | `serde` | no | saves, checksums and scenes (the module `save`), templates (`template`), and diffs (in `inspect`) |
//! | `sqlite` | no | worlds and templates in a database (`sqlite`) |
//! | `watch` | no | `template::TemplateWatcher`, which notices changes to template files through the `notify` crate |
//! | `mpi` | no | one simulation over many machines (`mpi`) |
//! | `explorer` | no | a page in the browser for a live world and schedule (`explorer`) |
//! | `rand_core` | no | `rand_core` 0.10's `Rng` for [`Random`], so that `rand`'s distributions work |
//! | `tracing` | no | a span for each tick, stage and system |
//! | `report` | no | the program `ecs-report`, which says which systems of a binary run as SIMD |
//!
//! # Stability
//!
//! A program written against one release works with every later one, and a save keeps opening.
//! That leaves out what these docs hide, and hand-written impls of the traits that a derive or
//! `#[system]` implements. The features `glam` and `rand_core` mean glam 0.34 and rand_core 0.10
//! for good; a later version will have a feature of its own.

#![no_std]
// Saves and templates are the only users of some of the core's functions.
#![cfg_attr(not(feature = "serde"), allow(dead_code, unused_imports))]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

/// Calls a macro for tuples of up to 16, with a type name and a position for each member.
macro_rules! for_each_tuple {
    ($apply:ident) => {
        for_each_tuple!($apply []
            T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7
            T8 8 T9 9 T10 10 T11 11 T12 12 T13 13 T14 14 T15 15);
    };
    ($apply:ident [$($done:tt)*]) => {
        $apply!($($done)*);
    };
    ($apply:ident [$($done:tt)*] $name:ident $at:tt $($rest:tt)*) => {
        $apply!($($done)*);
        for_each_tuple!($apply [$($done)* $name $at] $($rest)*);
    };
}

/// Implements `Clone` for a struct with these fields, with a `clone_from` that reuses their
/// memory, as the derive's doesn't.
macro_rules! clone_by_field {
    ($name:ident $(<$generic:ident>)? { $($field:tt),* }) => {
        impl$(<$generic: Clone>)? Clone for $name$(<$generic>)? {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}

/// Implements `Default` for a generic struct with these fields. Unlike the derive, it doesn't
/// require the type parameter to be `Default`.
macro_rules! default_by_field {
    ($name:ident<$generic:ident> { $($field:tt),* }) => {
        impl<$generic> Default for $name<$generic> {
            fn default() -> Self {
                Self { $($field: Default::default()),* }
            }
        }
    };
}

/// Implements `Clone` and `Copy` for a generic handle. Unlike the derives, it doesn't require the
/// type parameter to be `Copy`.
macro_rules! always_copy {
    ($name:ident<$($lifetime:lifetime,)? $generic:ident>) => {
        impl<$generic> Clone for $name<$($lifetime,)? $generic> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$generic> Copy for $name<$($lifetime,)? $generic> {}
    };
}

/// Implements `Debug` as `Name { .. }`, for a type with nothing to show.
macro_rules! opaque_debug {
    ($name:ident<$($lifetime:lifetime,)* $($generic:ident $(: $bound:ident)?),*>) => {
        impl<$($generic $(: $bound)?),*> core::fmt::Debug for $name<$($lifetime,)* $($generic),*> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

/// Gives other modules read-only access to some private fields, through methods of the same names.
macro_rules! getters {
    ($($field:ident: $type:ty),* $(,)?) => {$(
        #[inline(always)]
        pub(crate) const fn $field(&self) -> $type {
            self.$field
        }
    )*};
}

/// Gives newtypes around a reference their constructor, `Deref` and `Debug`.
macro_rules! reference_wrappers {
    ($($name:ident($($mutable:tt)?))*) => {$(
        impl<'a, T> $name<'a, T> {
            /// A value to pass when a test calls a system as a plain function.
            pub const fn new(value: &'a $($mutable)? T) -> Self {
                Self(value)
            }

            /// A plain reference with the parameter's full lifetime.
            pub fn into_inner(self) -> &'a $($mutable)? T {
                self.0
            }
        }

        impl<T> core::ops::Deref for $name<'_, T> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                self.0
            }
        }

        $(impl<T> core::ops::DerefMut for $name<'_, T> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &$mutable T {
                self.0
            }
        })?

        impl<T: core::fmt::Debug> core::fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

// Each layer uses only the layers that are listed before it.
mod entity;
mod error;

mod threads;
mod time;

mod collections;
mod meta;

mod events;

mod progress;

mod raw;

mod world;

mod query;

mod system;

mod schedule;

pub mod math;

mod random;

pub mod space;

#[cfg(feature = "serde")]
mod encoding;
#[cfg(feature = "serde")]
pub mod save;
#[cfg(feature = "serde")]
pub mod template;

pub mod inspect;

// These modules use only the public API, but for the search for handles that `mpi` takes from
// `encoding`.
#[cfg(feature = "explorer")]
pub mod explorer;
#[cfg(feature = "mpi")]
pub mod mpi;
#[cfg(feature = "sqlite")]
pub mod sqlite;

mod macros;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use entity::{Entity, Spawned};
pub use error::{Error, Skipped, SystemError};
pub use events::{Delay, Event, Targeted, TimerId, Timers};
#[cfg(feature = "std")]
pub use events::{Inbox, InboxError};
pub use macros::{
    Bundle, Component, Event, QueryData, Relation, Resource, Schema, Split, SystemParam, condition,
    system,
};
pub use query::IntoOwned;
pub use random::{Random, SampleRange, Seed, Shuffled};
pub use raw::{
    Acyclic, Added, AnyState, BlockData, Blocks, BlocksMut, Bundle, BundleOf, CallableIn, Changed,
    CompareGuards, Component, DataIn, Disabled, DynamicBundle, Entities, External, FieldValues,
    FilterIn, Has, HasEvent, HasRelation, HasResource, InPlace, Indexed, Iter, IterMut, Kernel,
    Key, KnownLen, LinkData, Linked, Listed, Mut, Off, On, OnAdd, OnLink, OnRemove, OnReplace,
    OnUnlink, Or, ParamSet, Plan, Query, QueryData, QueryFilter, ReadOnly, Ref, Related, Relation,
    Res, ResMut, Resource, Satisfies, Schema, SingleTarget, Sliceable, Split, System, SystemIn,
    SystemParam, TargetedIn, Toggleable, Tracked, TrackedRelation, Unlinked, Viewable, With,
    Without, World,
};
#[cfg(feature = "glam")]
pub use raw::{Xy, Xyz, Xyzw};
#[cfg(feature = "std")]
pub use schedule::Pacer;
pub use schedule::{Schedule, Stage, on_event, resource_changed};
pub use system::{
    Change, Changes, Combine, Commands, Despawn, EventReader, EventWriter, In, Insert, Link,
    LinkChange, LinkChanges, Local, Received, Reduce, Remove, ResChanged, Restored, Spawn,
    SpawnDetached, Toggle,
};
pub use threads::Threading;
pub use time::Time;
pub use world::{
    Children, Columns, EventCursor, Links, LinksMut, Lookup, ResourceValues, Unread, WithChildren,
};

/// What nearly every program needs: `use ecs::prelude::*`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        Added, AnyState, Bundle, Change, Changed, Changes, Component, Delay, Despawn, Disabled,
        Entity, Event, EventReader, EventWriter, In, Insert, Link, Linked, Links, Local, Lookup,
        Mut, Off, Or, ParamSet, Query, QueryData, Ref, Related, Relation, Remove, Res, ResMut,
        Resource, Restored, Schema, Spawn, Split, SystemParam, Time, Timers, Toggle, Unlinked,
        With, WithChildren, Without, World, condition, schedule, system, systems,
    };
}

//! A component of every kind of storage, each of which stands for a number.

use std::hash::{Hash, Hasher};

use ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::readers::Seen;
use super::systems::{Audit, Changelog, Heard, Note, Script};
pub use super::ties::*;

/// A component that stands for a number.
pub trait Sample: Component {
    const KIND: Kind;
    fn of(number: u64) -> Self;
    fn number(&self) -> u64;
}

macro_rules! kinds {
    ($(
        $(#[$attribute:meta])* $name:ident $(($($field:ty),*))?:
            |$n:pat_param| $make:expr, |$it:pat_param| $number:expr;
    )*) => {
        $(
            #[derive(Component, Clone, PartialEq, Eq, Serialize, Deserialize)]
            $(#[$attribute])*
            pub struct $name $(($(pub $field),*))?;

            // Unequal values often share a hash.
            impl Hash for $name {
                fn hash<H: Hasher>(&self, state: &mut H) {
                    (self.number() % 4).hash(state);
                }
            }

            impl Sample for $name {
                const KIND: Kind = Kind::$name;

                fn of($n: u64) -> Self {
                    $make
                }

                fn number(&self) -> u64 {
                    let $it = self;
                    $number
                }
            }
        )*

        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Kind { $($name),* }

        #[derive(Schema)]
        #[schema(
            components($($name),*),
            relations(ChildOf, Likes, Weds, Needs, Faces, Follows, Aims, Serves, Haunts),
            resources(Script, Changelog, Heard, Seen, Audit, ecs::Seed),
            events(Note)
        )]
        pub struct Game;
    };
}

kinds! {
    #[derive(Copy)] #[component(split)]
    Scalars(u64, Check): |n| Self(n, Check::of(n)), |it| it.1.passes(it.0);
    #[component(whole)]
    Boxed(Box<u64>): |n| Self(n.into()), |it| *it.0;
    #[derive(Copy)]
    Guessed(u64, u8): |n| Self(n, !n as u8), |it| matched(it.0, it.1);
    Marker: |_| Self, |_| 0;
    #[repr(align(128))]
    Aligned(u64): |n| Self(n), |it| it.0;
    #[component(sparse)]
    Sparse(Box<u64>): |n| Self(n.into()), |it| *it.0;
    #[derive(Copy)] #[component(split, toggle)]
    Toggled(u64, u8): |n| Self(n, !n as u8), |it| matched(it.0, it.1);
    #[component(sparse, toggle)]
    SparseToggled(u64): |n| Self(n), |it| it.0;
    #[derive(Copy)] #[component(split, track, toggle)]
    Tracked(u64, Check): |n| Self(n, Check::of(n)), |it| it.1.passes(it.0);
    #[component(sparse, track, previous)]
    SparseTracked(Box<u64>): |n| Self(n.into()), |it| *it.0;
    #[component(key, toggle)]
    Key(Box<u64>): |n| Self(n.into()), |it| *it.0;
    #[component(index, sparse)]
    Team(u64): |n| Self(n), |it| it.0;
    #[component(toggle, requires(Toggled), excludes(Marker))]
    Ruled: |_| Self, |_| 0;
    #[component(transient)]
    Transient(Box<u64>): |n| Self(n.into()), |it| *it.0;
    Pointer(Entity): |n| Self(Entity::from_bits(n).unwrap()), |it| it.0.to_bits();

    // The rest are in no bundle, and only a sequence that has one as its focus uses it.
    #[component(whole, track, previous)]
    Journaled(u64): |n| Self(n), |it| it.0;
    #[derive(Copy)] #[component(key, split)]
    SplitKey(u8, u32): |n| Self(n as u8 % 4, n as u32 / 4), |it| joined(it.0, it.1);
    #[derive(Copy)] #[component(key, whole)]
    WholeKey(u8, u32): |n| Self(n as u8 % 4, n as u32 / 4), |it| joined(it.0, it.1);
    #[derive(Copy)] #[component(key, sparse)]
    SparseKey(u8, u32): |n| Self(n as u8 % 4, n as u32 / 4), |it| joined(it.0, it.1);
    #[derive(Copy)] #[component(key, toggle)]
    ToggledKey(u8, u32): |n| Self(n as u8 % 4, n as u32 / 4), |it| joined(it.0, it.1);
    #[derive(Copy)] #[component(key, track)]
    TrackedKey(u8, u32): |n| Self(n as u8 % 4, n as u32 / 4), |it| joined(it.0, it.1);
    #[derive(Copy)] #[component(key, sparse, toggle, track)]
    SparseToggledTrackedKey(u8, u32): |n| Self(n as u8 % 4, n as u32 / 4), |it| joined(it.0, it.1);
    #[derive(Copy)] #[component(index, split)]
    SplitIndex(u8, u32): |n| Self(n as u8 % 4, n as u32 / 4), |it| joined(it.0, it.1);
    #[derive(Copy)] #[component(index, whole)]
    WholeIndex(u8, u32): |n| Self(n as u8 % 4, n as u32 / 4), |it| joined(it.0, it.1);
    #[derive(Copy)] #[component(index, sparse)]
    SparseIndex(u8, u32): |n| Self(n as u8 % 4, n as u32 / 4), |it| joined(it.0, it.1);
    #[derive(Copy)] #[component(index, toggle)]
    ToggledIndex(u8, u32): |n| Self(n as u8 % 4, n as u32 / 4), |it| joined(it.0, it.1);
    #[derive(Copy)] #[component(index, track)]
    TrackedIndex(u8, u32): |n| Self(n as u8 % 4, n as u32 / 4), |it| joined(it.0, it.1);
    #[derive(Copy)] #[component(index, sparse, toggle, track)]
    SparseToggledTrackedIndex(u8, u32): |n| Self(n as u8 % 4, n as u32 / 4), |it| joined(it.0, it.1);
}

fn joined(remainder: u8, quotient: u32) -> u64 {
    u64::from(quotient) * 4 + u64::from(remainder)
}

/// The number in a split value, whose fields must be from one row.
fn matched(number: u64, check: u8) -> u64 {
    assert_eq!(check, !number as u8, "the fields of a split value are mixed up");
    number
}

/// A field with padding and an enum in it, and no derive of the library's. Postcard can hold only
/// some of its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check(u8, #[serde(default, skip_serializing_if = "Option::is_none")] Option<u16>);

impl Check {
    fn of(number: u64) -> Self {
        Self(!number as u8, number.is_multiple_of(3).then_some(number as u16))
    }

    fn passes(self, number: u64) -> u64 {
        assert_eq!(self, Self::of(number), "the fields of a split value are mixed up");
        number
    }
}

impl Kind {
    pub const BUNDLED: &[Self] = &[
        Self::Scalars,
        Self::Boxed,
        Self::Guessed,
        Self::Marker,
        Self::Aligned,
        Self::Sparse,
        Self::Toggled,
        Self::SparseToggled,
        Self::Tracked,
        Self::SparseTracked,
        Self::Key,
        Self::Team,
        Self::Ruled,
        Self::Transient,
        Self::Pointer,
    ];
    /// A key and an index in each kind of storage.
    pub const LOOKED_UP: &[Self] = &[
        Self::SplitKey,
        Self::WholeKey,
        Self::SparseKey,
        Self::ToggledKey,
        Self::TrackedKey,
        Self::SparseToggledTrackedKey,
        Self::SplitIndex,
        Self::WholeIndex,
        Self::SparseIndex,
        Self::ToggledIndex,
        Self::TrackedIndex,
        Self::SparseToggledTrackedIndex,
    ];
    /// Those in bundles that can be disabled.
    pub const TOGGLED: &[Self] =
        &[Self::Toggled, Self::SparseToggled, Self::Tracked, Self::Key, Self::Ruled];
    pub const WRITABLE: &[Self] = &[
        Self::Scalars,
        Self::Boxed,
        Self::Sparse,
        Self::Toggled,
        Self::Tracked,
        Self::SparseTracked,
    ];

    pub fn is_toggled(self) -> bool {
        use Kind::*;
        Self::TOGGLED.contains(&self)
            || matches!(
                self,
                ToggledKey | ToggledIndex | SparseToggledTrackedKey | SparseToggledTrackedIndex
            )
    }

    pub fn is_key(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Key | SplitKey
                | WholeKey
                | SparseKey
                | ToggledKey
                | TrackedKey
                | SparseToggledTrackedKey
        )
    }

    /// How many values a key or an index has in use: few, so that they meet.
    pub fn indexed_values(self) -> Option<u64> {
        match self {
            Self::Team => Some(3),
            _ => (self == Self::Key || Self::LOOKED_UP.contains(&self)).then_some(12),
        }
    }
}

/// Evaluates an expression with `$T` as the type that a [`Kind`] or a [`Tie`] names.
macro_rules! with_type {
    (any $($rest:tt)*) => {
        with_type!(Kind [
            Scalars Boxed Guessed Marker Aligned Sparse Toggled SparseToggled Tracked SparseTracked
            Key Team Ruled Transient Pointer Journaled
            SplitKey WholeKey SparseKey ToggledKey TrackedKey SparseToggledTrackedKey
            SplitIndex WholeIndex SparseIndex ToggledIndex TrackedIndex SparseToggledTrackedIndex
        ] $($rest)*)
    };
    (indexed $($rest:tt)*) => {
        with_type!(Kind [
            Key SplitKey WholeKey SparseKey ToggledKey TrackedKey SparseToggledTrackedKey
            Team SplitIndex WholeIndex SparseIndex ToggledIndex TrackedIndex SparseToggledTrackedIndex
        ] $($rest)*)
    };
    (toggled $($rest:tt)*) => {
        with_type!(Kind [
            Toggled SparseToggled Tracked Key Ruled
            ToggledKey SparseToggledTrackedKey ToggledIndex SparseToggledTrackedIndex
        ] $($rest)*)
    };
    (writable $($rest:tt)*) => {
        with_type!(Kind [Scalars Boxed Sparse Toggled Tracked SparseTracked Journaled] $($rest)*)
    };
    (relation $($rest:tt)*) => {
        with_type!(Tie [ChildOf Likes Weds Needs Faces Follows Aims Serves Haunts] $($rest)*)
    };
    (acyclic $($rest:tt)*) => {
        with_type!(Tie [ChildOf Needs Follows] $($rest)*)
    };
    ($names:ident [$($name:ident)*] $T:ident = $which:expr => $body:expr) => {
        match $which {
            $($names::$name => {
                type $T = $name;
                $body
            })*
            #[allow(unreachable_patterns)]
            other => unreachable!("{other:?} can't do that"),
        }
    };
}
pub(crate) use with_type;

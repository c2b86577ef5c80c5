//! A component of every kind of storage, each of which stands for a number, and every kind of
//! relation.

use ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::systems::{Changelog, Heard, Note, Script};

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
            #[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
            $(#[$attribute])*
            pub struct $name $(($(pub $field),*))?;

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

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }

        #[derive(Schema)]
        #[schema(
            components($($name),*),
            relations(ChildOf, Likes, Weds, Needs),
            resources(Script, Changelog, Heard),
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
}

/// How many values of `Key` and of `Team` are in use: few, so that they meet.
pub const KEYS: u64 = 12;
pub const TEAMS: u64 = 3;

/// The number in a split value, whose fields must be from one row.
fn matched(number: u64, check: u8) -> u64 {
    assert_eq!(check, !number as u8, "the fields of a split value are mixed up");
    number
}

/// A field with padding and an enum in it, and no derive of the library's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Check(u8, Option<u16>);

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
}

#[derive(Relation)]
#[relation(acyclic, cascade)]
pub struct ChildOf;
#[derive(Relation)]
#[relation(many_to_many)]
pub struct Likes;
#[derive(Relation)]
#[relation(one_to_one, cascade)]
pub struct Weds;
#[derive(Relation)]
#[relation(many_to_many, acyclic)]
pub struct Needs;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    ChildOf,
    Likes,
    Weds,
    Needs,
}

impl Tie {
    pub const ALL: &[Self] = &[Self::ChildOf, Self::Likes, Self::Weds, Self::Needs];
}

/// Evaluates an expression with `$T` as the type that a [`Kind`] or a [`Tie`] names.
macro_rules! with_type {
    (any $($rest:tt)*) => {
        with_type!(Kind [
            Scalars Boxed Marker Aligned Sparse Toggled SparseToggled Tracked SparseTracked Key Team
            Ruled Transient Pointer
        ] $($rest)*)
    };
    (toggled $($rest:tt)*) => {
        with_type!(Kind [Toggled SparseToggled Tracked Key Ruled] $($rest)*)
    };
    (writable $($rest:tt)*) => {
        with_type!(Kind [Scalars Boxed Sparse Toggled Tracked SparseTracked] $($rest)*)
    };
    (relation $($rest:tt)*) => {
        with_type!(Tie [ChildOf Likes Weds Needs] $($rest)*)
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

//! A component of every kind of storage, and a schema of them all.

use std::fmt::Debug;

use ecs::prelude::*;
use glam::{Mat2, Quat, Vec2, Vec3, Vec3A};

/// A component that can be made from a number. Each field differs, so that a mix-up shows.
pub trait Sample: Component + Clone + Debug + PartialEq {
    fn nth(n: u32) -> Self;
}

macro_rules! samples {
    ($($kind:ty = |$n:pat_param| $value:expr;)*) => {
        $(impl Sample for $kind {
            fn nth($n: u32) -> Self {
                $value
            }
        })*

        #[derive(Schema)]
        #[schema(components($($kind),*))]
        pub struct Kinds;
    };
}

samples! {
    Id = |n| Id(n);
    Guessed = |n| Guessed { x: n as f32, y: -1.0 - n as f32 };
    Declared = |n| Declared {
        byte: n as u8,
        wide: f64::from(n) + 0.5,
        odd: n % 2 == 1,
        letter: char::from(b'a' + (n % 26) as u8),
        target: Entity::from_bits(u64::from(n) + 1).unwrap(),
    };
    Nested = |n| Nested { span: Pair(n, n + 1), deep: Pair(Pair(1, n as i16), Pair(2, 3)) };
    Arrays = |n| Arrays([[n, n + 1, n + 2], [n + 3, n + 4, n + 5]], [n as u8; 16]);
    Position = |n| Position(Vec3::new(n as f32, 1.0, 2.0));
    Pose = |n| Pose {
        at: Vec3A::new(1.0, 2.0, n as f32),
        turn: Quat::from_xyzw(3.0, 4.0, 5.0, n as f32),
        shear: Mat2::from_cols(Vec2::new(6.0, n as f32), Vec2::new(7.0, 8.0)),
    };
    Whole = |n| Whole(n, n + 1);
    Text = |n| Text(n.to_string());
    Marker = |_| Marker;
    Mood = |n| if n.is_multiple_of(3) { Mood::Calm } else { Mood::Angry(n.to_string()) };
    Wrapper<u8> = |n| Wrapper(n as u8);
    Wrapper<String> = |n| Wrapper(n.to_string());
    Twin<u16> = |n| Twin(n as u16, 7);
    Aligned = |n| Aligned(n);
    AlignedSplit = |n| AlignedSplit(n, 9);
    AlignedMarker = |_| AlignedMarker;
    Large = |n| Large([n; 1024]);
    Sparse = |n| Sparse(n.to_string());
    SparseMarker = |_| SparseMarker;
    Toggled = |n| Toggled(n, n + 1);
    ToggledText = |n| ToggledText(n.to_string());
    ToggledMarker = |_| ToggledMarker;
    SparseToggled = |n| SparseToggled(n);
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(whole)]
pub struct Id(pub u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Guessed {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(split)]
pub struct Declared {
    pub byte: u8,
    pub wide: f64,
    pub odd: bool,
    pub letter: char,
    pub target: Entity,
}

#[derive(Split, Clone, Copy, Debug, PartialEq)]
pub struct Pair<T>(pub T, pub T);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(split)]
pub struct Nested {
    pub span: Pair<u32>,
    pub deep: Pair<Pair<i16>>,
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(split)]
pub struct Arrays(pub [[u32; 3]; 2], pub [u8; 16]);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Position(pub Vec3);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(split)]
pub struct Pose {
    pub at: Vec3A,
    pub turn: Quat,
    pub shear: Mat2,
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(whole)]
pub struct Whole(pub u32, pub u32);

#[derive(Component, Clone, Debug, PartialEq)]
pub struct Text(pub String);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Marker;

#[derive(Component, Clone, Debug, PartialEq)]
pub enum Mood {
    Calm,
    Angry(String),
}

#[derive(Component, Clone, Debug, PartialEq)]
pub struct Wrapper<T>(pub T);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(split)]
pub struct Twin<T>(pub T, pub T);

#[derive(Component, Clone, Debug, PartialEq)]
#[repr(align(256))]
pub struct Aligned(pub u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[repr(align(128))]
pub struct AlignedSplit(pub u32, pub u8);

#[derive(Component, Clone, Debug, PartialEq)]
#[repr(align(512))]
pub struct AlignedMarker;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Large(pub [u32; 1024]);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse)]
pub struct Sparse(pub String);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse)]
pub struct SparseMarker;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(split, toggle)]
pub struct Toggled(pub u32, pub u32);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(toggle)]
pub struct ToggledText(pub String);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(toggle)]
pub struct ToggledMarker;

#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse, toggle)]
pub struct SparseToggled(pub u32);

/// A copy of an entity's component.
pub fn value<C: Sample>(world: &World<Kinds>, entity: Entity) -> Option<C>
where
    Kinds: ecs::Has<C>,
{
    world.get::<C>(entity).map(|value| C::clone(&value))
}

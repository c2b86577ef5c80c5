//! The components, with the derive that bevy_ecs needs.

use bevy_ecs::component::Component;
use harness::Value;

harness::loop_components!(#[derive(Component)]);

// gecs takes no paths, so the frame's two vectors need names of their own.
pub use frame::{
    Damage, Data, Health, Missile, Player, Position as Position2, Sprite, Velocity as Velocity2,
};

pub mod frame {
    harness::frame_components!(#[derive(bevy_ecs::component::Component)]);
}

/// The tick in which an entity's `Watched` was last written.
#[derive(Clone, Copy, Component)]
pub struct Stamp(pub u32);

/// Makes the component that the entity with this index starts with.
pub trait Sample {
    fn at(index: usize) -> Self;
}

impl<T: Value> Sample for T {
    fn at(index: usize) -> Self {
        T::sample(index)
    }
}

impl Sample for Stamp {
    fn at(_: usize) -> Self {
        Self(0)
    }
}

impl Sample for Frozen {
    fn at(_: usize) -> Self {
        Self
    }
}

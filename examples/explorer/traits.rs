//! `Clone` for time travel and serde for editing, which `tiny_tanks` has no need of. In a program of
//! your own, derive them.

use glam::Vec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::components::*;

/// Implements serde for each type, through a twin that derives it.
macro_rules! serde_by_twin {
    ($($name:ident as $remote:literal: $keyword:ident [$($shape:tt)*])*) => {$(const _: () = {
        #[derive(Serialize, Deserialize)]
        #[serde(remote = $remote)]
        $keyword Twin $($shape)*

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                Twin::serialize(self, to)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                Twin::deserialize(from)
            }
        }
    };)*};
}

serde_by_twin! {
    Team as "Team": enum [{ Red, Blue }]
    Transform as "Transform": struct [{ position: Vec2, heading: f32 }]
    Motion as "Motion": struct [{ speed: f32, turn: f32 }]
    Tracks as "Tracks": struct [{ left: f32, right: f32 }]
    Hull as "Hull": struct [{ team: Team, armour: u32 }]
    Turret as "Turret": struct [{ angle: f32, reload: u32, on_target: bool }]
    Waypoint as "Waypoint": struct [(Vec2);]
    Lifetime as "Lifetime": struct [(u32);]
    Tree as "Tree": struct [;]
    Blast as "Blast": struct [;]
    Wreck as "Wreck": struct [;]
    Tally as "Tally": struct [{ shots: u64, hits: u64 }]
    Bullet as "Bullet": struct [{ team: Team }]
}

macro_rules! clone_by_field {
    ($($name:ident { $($field:tt),* })*) => {$(
        impl Clone for $name {
            fn clone(&self) -> Self {
                Self { $($field: self.$field),* }
            }
        }
    )*};
}

clone_by_field! {
    Turret { angle, reload, on_target }
    Waypoint { 0 }
    Bullet { team }
    Lifetime { 0 }
    Tree {}
    Blast {}
    Wreck {}
}

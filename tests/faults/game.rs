//! A world with tokens in every place that can hold a user's value.

use std::collections::BTreeMap;

use ecs::Threading;
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::fuse::{Site, Token, trip};

/// A component that holds a token.
pub trait Holder: Component {
    fn of(number: u32) -> Self;
    fn number(&self) -> u32;
}

macro_rules! holders {
    ($($name:ident: $options:tt)*) => {$(
        #[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[component $options]
        pub struct $name(pub Token);

        impl Holder for $name {
            fn of(number: u32) -> Self {
                Self(Token::new(number))
            }

            fn number(&self) -> u32 {
                self.0.number()
            }
        }
    )*};
}

holders! {
    Tabled: (whole)
    Toggled: (toggle)
    Sparse: (sparse, toggle)
    Tracked: (track, previous)
    SparseTracked: (sparse, track)
    Key: (key)
    Team: (index, sparse)
    Migrated: (version = 2, from(Unmigrated))
}

#[derive(Component, Serialize, Deserialize)]
#[component(name = "Migrated")]
pub struct Unmigrated(pub Token);

impl From<Unmigrated> for Migrated {
    fn from(old: Unmigrated) -> Self {
        trip(Site::Migration);
        Self(old.0)
    }
}

/// Its fields are always equal.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(split, track)]
pub struct Twins(pub u32, pub u32);

#[derive(Relation)]
#[relation(acyclic, cascade)]
pub struct ChildOf;
#[derive(Relation)]
#[relation(many_to_many)]
pub struct Likes;

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Treasure(pub Token);
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Trophy(pub Token);
#[derive(Resource)]
#[resource(external)]
pub struct Window(pub Token);

/// The values of `Tracked` by handle, as its `Changes` alone tell them.
#[derive(Resource, Clone, Default)]
#[resource(transient)]
pub struct Mirror(pub BTreeMap<Entity, u32>);

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(capacity = 4)]
pub struct Parcel(pub Token);

#[derive(Schema)]
#[schema(
    components(Tabled, Toggled, Sparse, Tracked, SparseTracked, Key, Team, Migrated, Twins),
    relations(ChildOf, Likes),
    resources(Treasure, Trophy, Window, Mirror),
    events(Parcel)
)]
pub struct Game;

#[system]
fn follow(
    mut changes: Changes<Tracked>,
    mut others: Changes<SparseTracked>,
    mut parcels: EventReader<Parcel>,
    restored: Restored,
    mut mirror: ResMut<Mirror>,
    own: Local<Token>,
) {
    if restored.happened() {
        mirror.0.clear();
    }
    trip(Site::System);
    own.number();
    for change in changes.read() {
        match change {
            Change::Added { entity, value, .. }
            | Change::Updated { entity, current: value, .. } => {
                mirror.0.insert(entity, value.number())
            }
            Change::Removed { entity, value, .. } => {
                mirror.0.remove(&entity).and(Some(value.number()))
            }
        };
        trip(Site::System);
    }
    for change in others.read() {
        if let Change::Removed { value, .. } = change {
            value.number();
        }
    }
    parcels.read().for_each(|parcel| _ = parcel.0.number());
}

schedule! { pub Watch for Game { watch: [follow] } }

/// Every key and team is a number below this.
pub const NUMBERS: u32 = 12;

pub type Keyless = (Tabled, Toggled, Sparse, Tracked, SparseTracked, Team, Twins);
pub type Everything = (Keyless, Key);

pub fn keyless(n: u32) -> Keyless {
    let (tracked, team) = (Tracked::of(n), Team::of(n % 2));
    (Tabled::of(n), Toggled::of(n), Sparse::of(n), tracked, SparseTracked::of(n), team, Twins(n, n))
}

pub fn everything(n: u32) -> Everything {
    (keyless(n), Key::of(n))
}

pub struct Fixture {
    pub world: World<Game>,
    pub watch: Watch,
    /// The parent of `child`. The keys of the three are 0, 1 and 2.
    pub parent: Entity,
    pub child: Entity,
    pub loner: Entity,
    /// It has only `Tabled`.
    pub bare: Entity,
}

impl Fixture {
    /// It has a free slot, a timer, and an event, a change and a removal that are yet to be read.
    pub fn new() -> Self {
        let (mut world, mut watch) = (World::<Game>::new(), Watch::new());
        world.set_threading(Threading::Single);
        let [parent, child, loner, gone] =
            [0, 1, 2, 3].map(|n| world.try_spawn(everything(n)).unwrap());
        let bare = world.spawn(Tabled::of(4));
        world.link::<ChildOf>(child, parent).unwrap();
        world.link::<Likes>(loner, child).unwrap();
        world.set_enabled::<Sparse>(child, false).unwrap();
        world.insert_resource(Window(Token::new(0)));
        watch.run(&mut world).unwrap();
        world.despawn(gone).unwrap();
        world.insert(loner, Tracked::of(7)).unwrap();
        world.send(Parcel(Token::new(0))).unwrap();
        world.timers().repeat(Delay::ticks(1), Parcel(Token::new(1))).unwrap();
        Self { world, watch, parent, child, loner, bare }
    }
}

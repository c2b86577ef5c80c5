//! The schema, the systems and the clock that most topics share.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use ecs::prelude::*;
use ecs::{Error, HasResource};

#[derive(Component, Clone, Copy, Debug)]
#[component(track, previous, whole)]
pub struct Health(pub u32);
#[derive(Component, Clone, Copy, Debug)]
#[component(track, previous, split)]
pub struct Position {
    pub x: u32,
    pub y: u32,
}
#[derive(Component, Clone, Debug)]
#[component(track, toggle)]
pub struct Shield;
#[derive(Component)]
pub struct Tag;

#[derive(Event, Clone, Debug)]
pub struct Ping(pub u32);
#[derive(Event, Clone, Debug)]
#[event(capacity = 4)]
pub struct Scarce(pub u32);

#[derive(Resource, Default)]
pub struct Log(pub Vec<String>);
#[derive(Resource, Default)]
pub struct Gate(pub bool);
#[derive(Resource, Default)]
pub enum Mode {
    #[default]
    Menu,
    Play,
}

/// A clock that moves only when it is told to.
#[derive(Resource, Clone, Default)]
pub struct Clock(Arc<AtomicU64>);

impl Clock {
    pub fn set(&self, millis: u64) {
        self.0.store(millis, Relaxed);
    }

    pub fn now(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub fn pass(&self, millis: u64) {
        self.0.fetch_add(millis, Relaxed);
    }
}

#[derive(Schema)]
#[schema(components(Health, Position, Shield, Tag))]
#[schema(resources(Log, Gate, Mode, Clock), events(Ping, Scarce))]
pub struct App;

pub const HOUR: u64 = 3_600_000;

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// An empty world, and its clock.
pub fn app() -> (World<App>, Clock) {
    let mut world = World::<App>::new();
    let clock = world.resource::<Clock>().clone();
    let millis = Arc::clone(&clock.0);
    world.set_clock(move || ms(millis.load(Relaxed)));
    (world, clock)
}

/// Entities whose healths count up from zero.
pub fn crowd<const N: usize>(world: &mut World<App>) -> [Entity; N] {
    std::array::from_fn(|n| world.spawn(Health(n as u32)))
}

impl Log {
    pub fn note(&mut self, entry: impl ToString) {
        self.0.push(entry.to_string());
    }
}

/// Empties the log, and gives its entries with spaces between them.
pub fn logged<S: Schema + HasResource<Log>>(world: &mut World<S>) -> String {
    std::mem::take(&mut world.resource_mut::<Log>().0).join(" ")
}

/// Runs a tick that must succeed, and gives what it logged.
macro_rules! step {
    ($schedule:expr, $world:expr) => {{
        $schedule.run(&mut $world).unwrap();
        $crate::reactive::app::logged(&mut $world)
    }};
}
pub(crate) use step;

/// The library's own error, from inside the failure of a system.
#[track_caller]
pub fn cause(result: Result<(), Error>) -> Error {
    let Err(Error::System { error, .. }) = result else { panic!("no system failed: {result:?}") };
    error.downcast_ref::<Error>().expect("an error of the library").clone()
}

#[condition]
pub fn is_open(gate: Res<Gate>) -> bool {
    gate.0
}

#[system]
pub fn pings(mut reader: EventReader<Ping>, mut log: ResMut<Log>) {
    reader.read().for_each(|ping| log.note(ping.0));
}

#[system]
pub fn scarce(mut reader: EventReader<Scarce>, mut log: ResMut<Log>) {
    reader.read().for_each(|event| log.note(event.0));
}

#[system]
pub fn changed(health: &Health, _: Changed<Health>, mut log: ResMut<Log>) {
    log.note(health.0);
}

/// `+1` for an addition, `1>2` for an update and `-2` for a removal.
pub fn describe<C: ecs::Tracked>(change: &Change<C>, number: impl Fn(&C) -> u32) -> String {
    match change {
        Change::Added { value, .. } => format!("+{}", number(value)),
        Change::Updated { previous: Some(previous), current, .. } => {
            format!("{}>{}", number(previous), number(current))
        }
        Change::Updated { current, .. } => format!(">{}", number(current)),
        Change::Removed { value, .. } => format!("-{}", number(value)),
    }
}

#[system]
pub fn history(mut changes: Changes<Health>, mut log: ResMut<Log>) {
    changes.read().for_each(|change| log.note(describe(&change, |health| health.0)));
}

pub fn set_health(world: &mut World<App>, entity: Entity, health: u32) {
    world.get_mut::<Health>(entity).unwrap().0 = health;
}

//! A small game that uses most of what a schedule can do.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use ecs::prelude::*;

#[derive(Component, Clone, Copy, Debug)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}
#[derive(Component, Clone, Copy, Debug)]
pub struct Velocity {
    pub x: f32,
    pub y: f32,
}
#[derive(Component, Debug)]
#[component(track)]
pub struct Health(pub i32);
#[derive(Component, Debug)]
#[component(sparse)]
pub struct Poisoned;
#[derive(Component, Debug)]
#[component(toggle)]
pub struct Shield;
#[derive(Resource, Default, Debug)]
pub struct Log(pub Vec<String>);
#[derive(Resource, Default, Debug)]
pub enum Mode {
    #[default]
    Calm,
    Storm,
}
#[derive(Event)]
pub struct Died(pub Entity);

#[derive(Schema)]
#[schema(components(Position, Velocity, Health, Poisoned, Shield))]
#[schema(resources(Log, Mode), events(Died))]
pub struct Arena;

pub fn creature(n: u32) -> (Position, Velocity, Health) {
    (Position { x: n as f32, y: 0.0 }, Velocity { x: 1.0, y: 0.5 }, Health(n as i32 % 5 + 1))
}

#[system]
pub fn populate(mut spawn: Spawn<(Position, Velocity, Health)>, mut poison: Insert<Poisoned>) {
    for n in 0..9 {
        poison.insert(spawn.spawn(creature(n)), Poisoned);
    }
}

#[system]
pub fn movement(position: &mut Position, velocity: &Velocity, time: Time) {
    position.x += velocity.x * time.delta_secs();
    position.y += velocity.y * time.delta_secs();
}

#[system]
pub fn poison(health: &mut Health, _: With<Poisoned>) {
    health.0 -= 1;
}

#[system]
pub fn reap(
    me: Entity,
    health: &Health,
    _: Changed<Health>,
    mut despawn: Despawn,
    mut died: EventWriter<Died>,
) {
    if health.0 <= 0 {
        // The second is skipped.
        despawn.despawn(me);
        despawn.despawn(me);
        died.send(Died(me));
    }
}

#[system]
pub fn mourn(
    mut died: EventReader<Died>,
    mut log: ResMut<Log>,
    mut spawn: Spawn<(Position, Velocity, Health)>,
) {
    for Died(entity) in died.read() {
        log.0.push(format!("{entity:?} made way for {:?}", spawn.spawn(creature(2))));
    }
}

#[system]
pub fn census(world: &mut World<Arena>) {
    let line = format!("{} alive", world.len());
    world.resource_mut::<Log>().0.push(line);
}

#[condition]
pub fn is_even(time: Time) -> bool {
    time.ticks().is_multiple_of(2)
}

#[condition]
pub fn is_crowded(all: Query<&Health>) -> bool {
    all.count() > 8
}

#[system]
pub fn weather(mut mode: ResMut<Mode>, time: Time) {
    *mode = if time.ticks() % 6 < 3 { Mode::Storm } else { Mode::Calm };
}

#[system]
pub fn gust(velocity: &mut Velocity) {
    velocity.x += 1.0;
}

#[system]
pub fn slow(velocity: &mut Velocity) {
    velocity.y *= 0.5;
}

#[system]
pub fn complain(time: Time) -> Result<(), String> {
    if time.ticks() == 5 { Err("five".into()) } else { Ok(()) }
}

schedule! {
    pub Tick for Arena {
        #[once] #[run_if(is_even)] start: [populate],
        #[fixed(hz = 100)] physics: [movement],
        update: [complain, poison, reap, mourn, census, #[run_if(is_even)] #[run_if(is_crowded)] weather],
        #[on_enter(Mode::Storm)] storm: [gust],
        #[every(3)] drag: [#[budget(items = 4)] slow],
        unused: [],
    }
}

/// Gives the world a clock that stands still, and returns what moves it on by milliseconds.
pub fn manual_clock<S: Schema>(world: &mut World<S>) -> impl Fn(u64) + Send + Sync + use<S> {
    let now = Arc::new(AtomicU64::new(0));
    let seen = Arc::clone(&now);
    world.set_clock(move || Duration::from_millis(seen.load(Relaxed)));
    move |millis| _ = now.fetch_add(millis, Relaxed)
}

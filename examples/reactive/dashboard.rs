//! The world, and the four stages that react to what changes in it.

use std::time::Duration;

use ecs::prelude::*;

use crate::renderer::{Handle, Renderer};

const BUDGET: Duration = Duration::from_millis(2);
pub const ALARM_LEVEL: f32 = 0.95;

/// What a sensor last reported, from 0 to 1.
#[derive(Component, Clone, Copy)]
#[component(track, previous)]
pub struct Level(pub f32);

/// A sensor's dial on the screen. It is tracked so that its handle outlives its entity.
#[derive(Component)]
#[component(track)]
pub struct Dial(pub Handle);

/// From the worker. The capacity holds it back while the ticks are behind.
#[derive(Event, Clone, Copy)]
#[event(capacity = 4096)]
pub enum Message {
    Reading(Entity, f32),
    Retire(Entity),
}

/// To whoever listens outside: this sensor has risen past [`ALARM_LEVEL`].
#[derive(Event)]
pub struct Alarm(pub Entity);

#[derive(Schema)]
#[schema(components(Level, Dial), resources(Renderer), events(Message, Alarm))]
pub struct Plant;

schedule! {
    pub Tick for Plant {
        #[budget(shared)] initialise: [free_dials, create_dials],
        #[budget(shared)] update: [apply_messages],
        #[budget(shared)] render: [draw],
        #[budget(shared)] dispatch: [raise_alarms],
    }
}

pub struct Dashboard {
    pub world: World<Plant>,
    pub tick: Tick,
    pub sensors: Vec<Entity>,
}

impl Dashboard {
    pub fn new(sensors: usize, headless: bool) -> Self {
        let (mut world, mut tick) = (World::new(), Tick::new());
        tick.set_shared_budget(Some(BUDGET));
        tick.set_enabled(Tick::RENDER, !headless);
        let sensors = (0..sensors).map(|_| world.spawn(Level(0.0))).collect();
        Self { world, tick, sensors }
    }
}

#[system]
fn free_dials(mut dials: Changes<Dial>, mut renderer: ResMut<Renderer>) {
    for change in dials.read() {
        if let Change::Removed { value, .. } = change {
            renderer.free(&value.0);
        }
    }
}

#[system]
fn create_dials(
    mut levels: Changes<Level>,
    living: Query<Entity>,
    mut renderer: ResMut<Renderer>,
    mut dials: Insert<Dial>,
) {
    for change in levels.read() {
        // A sensor can be retired before the budget gets to it, and then needs no dial.
        if let Change::Added { entity, .. } = change
            && living.get(entity).is_some()
        {
            dials.insert(entity, Dial(renderer.create()));
        }
    }
}

#[system]
fn apply_messages(
    mut messages: EventReader<Message>,
    mut levels: Query<&mut Level>,
    mut retired: Despawn,
) {
    for &message in messages.read() {
        match message {
            Message::Reading(sensor, reading) => {
                if let Some(mut level) = levels.get_mut(sensor) {
                    level.0 = reading;
                }
            }
            Message::Retire(sensor) => retired.despawn(sensor),
        }
    }
}

#[system]
fn draw(
    level: &Level,
    dial: &Dial,
    _: Or<(Changed<Level>, Added<Dial>)>,
    mut renderer: ResMut<Renderer>,
) {
    renderer.draw(&dial.0, level.0);
}

#[system]
fn raise_alarms(mut levels: Changes<Level>, mut alarms: EventWriter<Alarm>) {
    for change in levels.read() {
        let (sensor, before, now) = match change {
            Change::Added { entity, value } => (entity, None, value.0),
            Change::Updated { entity, previous, current } => (entity, previous, current.0),
            Change::Removed { .. } => continue,
        };
        if now > ALARM_LEVEL && before.is_none_or(|before| before.0 <= ALARM_LEVEL) {
            alarms.send(Alarm(sensor));
        }
    }
}

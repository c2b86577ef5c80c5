//! Components of every layout, and of every reason for being whole.

use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy)]
pub struct Velocity {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy)]
#[component(split)]
pub struct Health {
    pub now: i32,
    pub most: i32,
}

#[derive(Component, Clone, Copy)]
pub struct Age(pub u32);

#[derive(Component, Clone, Copy)]
#[component(split)]
pub struct Score(pub u32);

#[derive(Component, Clone, Copy)]
pub struct Shade(pub u8);

#[derive(Component, Clone, Copy)]
#[component(toggle)]
pub struct Engine {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy)]
#[component(track)]
pub struct Heat {
    pub now: f32,
    pub loss: f32,
}

#[derive(Component, Clone, Copy)]
#[component(sparse)]
pub struct Burning(pub f32);

#[derive(Component, Clone, Copy)]
#[component(whole)]
pub struct Pair {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy)]
#[component(whole)]
pub struct Colour(pub [f32; 4]);

#[derive(Component, Clone, Copy)]
#[component(whole)]
pub struct Tint(pub [f32; 4]);

#[derive(Component, Clone, Copy)]
#[component(split)]
pub struct Unit {
    pub health: i32,
    pub mood: Mood,
}

#[derive(Component)]
pub struct Label {
    pub text: String,
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy)]
pub struct Shield {
    pub x: f32,
    pub y: f32,
    pub owner: Option<u16>,
}

#[derive(Component, Clone, Copy)]
pub struct Matrix {
    pub cells: [f32; 16],
    pub scale: f32,
}

#[derive(Component, Clone, Copy)]
pub struct Samples(pub [f32; 1000]);

#[derive(Component, Clone, Copy, PartialEq)]
pub enum Mood {
    Calm,
    Angry,
}

#[derive(Component, Clone, Copy)]
pub struct Timer<T: Copy> {
    pub left: T,
    pub period: T,
}

#[derive(Resource, Default)]
pub struct Total(pub f32);

#[derive(Resource, Default)]
pub struct Table(pub Vec<f32>);

#[derive(Resource, Default)]
#[resource(main_thread)]
pub struct Window(pub f32);

#[derive(Resource, Default)]
pub struct Hook(pub Option<fn(&mut Velocity)>);

#[derive(Event)]
pub struct Died(pub Entity);

#[derive(Relation)]
pub struct Follows;

#[derive(Schema)]
#[schema(components(Position, Velocity, Health, Age, Shade, Engine, Heat, Burning, Pair, Colour))]
#[schema(components(Score, Tint, Unit, Label, Shield, Matrix, Samples, Mood, Timer<f32>, Timer<u32>))]
#[schema(resources(Total, Table, Hook, Window), events(Died), relations(Follows))]
#[schema(components(Precise), resources(Tally, ecs::Seed, ecs::space::Space<Position>))]
pub struct Game;

#[derive(Component, Clone, Copy)]
pub struct Precise(pub f64, pub f64);

impl ecs::space::InSpace for Position {
    type Vector = [f32; 2];

    fn position(&self) -> [f32; 2] {
        [self.x, self.y]
    }
}

impl ecs::Combine for Total {
    fn combine(&mut self, other: Self) {
        self.0 += other.0;
    }
}

#[derive(Resource)]
pub struct Tally {
    pub least: f64,
    pub bins: [u32; 4],
}

impl Default for Tally {
    fn default() -> Self {
        Self { least: f64::INFINITY, bins: [0; 4] }
    }
}

impl ecs::Combine for Tally {
    fn combine(&mut self, other: Self) {
        self.least = ecs::math::min(self.least, other.least);
        self.bins = std::array::from_fn(|bin| self.bins[bin] + other.bins[bin]);
    }
}

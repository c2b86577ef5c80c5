//! The one way in which shells and particles come about.

use std::f32::consts::TAU;

use ecs::Random;
use ecs::prelude::*;
use ecs::template::{SpawnTemplate, TemplateError};
use glam::Vec2;

use super::components::*;
use super::{Arena, Content};

#[derive(SystemParam)]
pub struct Sprayer<'a> {
    content: Res<'a, Content>,
    random: Random,
    commands: SpawnTemplate<'a, Arena, (Position, Velocity, Team)>,
}

impl Sprayer<'_> {
    pub fn spray(
        &mut self,
        spray: &Spray,
        from: Vec2,
        angle: f32,
        team: Team,
    ) -> Result<(), TemplateError> {
        let template = self.content.get(&spray.of)?;
        for index in 0..spray.count {
            let turn = match spray.arc {
                Some(arc) => arc * (self.random.f32() - 0.5),
                None => TAU * f32::from(index) / f32::from(spray.count),
            };
            let speed = self.random.range(spray.speed.0..=spray.speed.1);
            let velocity = Velocity(direction(angle + turn) * speed);
            self.commands.spawn(template, (Position(from), velocity, team));
        }
        Ok(())
    }
}

//! A stand-in for a graphics API, whose handles leak unless they are freed.

use ecs::prelude::*;

pub struct Handle(usize);

#[derive(Resource, Default)]
pub struct Renderer {
    /// What each handle shows, once it has been drawn.
    needles: Vec<Option<f32>>,
    spare: Vec<usize>,
    draws: u64,
}

impl Renderer {
    pub fn create(&mut self) -> Handle {
        Handle(self.spare.pop().unwrap_or_else(|| {
            self.needles.push(None);
            self.needles.len() - 1
        }))
    }

    pub fn free(&mut self, handle: &Handle) {
        self.needles[handle.0] = None;
        self.spare.push(handle.0);
    }

    pub fn draw(&mut self, handle: &Handle, level: f32) {
        self.needles[handle.0] = Some(level);
        self.draws += 1;
    }

    #[cfg(test)]
    pub fn shown(&self, handle: &Handle) -> Option<f32> {
        self.needles[handle.0]
    }

    pub fn in_use(&self) -> usize {
        self.needles.len() - self.spare.len()
    }

    pub fn draws(&self) -> u64 {
        self.draws
    }
}

//! Seeded random numbers that are the same on every platform.

use glam::Vec2;

/// The SplitMix64 generator. Any seed will do.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        let fraction = (self.bits() >> 40) as f32 / (1 << 24) as f32;
        low + (high - low) * fraction
    }

    /// A point in the rectangle with these corners.
    pub fn point(&mut self, low: Vec2, high: Vec2) -> Vec2 {
        Vec2::new(self.between(low.x, high.x), self.between(low.y, high.y))
    }
}

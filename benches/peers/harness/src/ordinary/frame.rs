//! The components and systems of the frame, which follows the seven-system test of
//! abeimler/ecs_benchmark, and of the other two workloads that are also run with `split`.

use crate::{digest_words, pick};

/// A xoshiro128** generator: a plain struct, with no library's derive.
#[derive(Clone, Copy)]
pub struct Generator {
    a: u32,
    b: u32,
    c: u32,
    d: u32,
}

impl Generator {
    /// A generator that differs for each index and each `stream`.
    pub fn seeded(stream: &str, index: usize) -> Self {
        let [a, b, c, d] = [0, 1, 2, 3].map(|word| pick(stream, 4 * index + word, 1..u32::MAX));
        Self { a, b, c, d }
    }

    /// The next number.
    #[inline]
    pub fn draw(&mut self) -> u32 {
        let Self { a, b, c, d } = *self;
        *self =
            Self { a: a ^ b ^ d, b: a ^ b ^ c, c: a ^ c ^ (b << 9), d: (b ^ d).rotate_left(11) };
        b.wrapping_mul(5).rotate_left(7).wrapping_mul(9)
    }

    /// The state, for a checksum.
    pub fn words(&self) -> [u32; 4] {
        [self.a, self.b, self.c, self.d]
    }
}

/// Where an entity is in its cycle of lives.
#[derive(Clone, Copy)]
pub enum Status {
    /// Has just come back.
    Spawning,
    /// Heals and takes damage.
    Alive,
    /// Comes back in the next tick.
    Dead,
}

/// What an entity plays as.
#[derive(Clone, Copy)]
pub enum Kind {
    /// Drawn as `@`.
    Hero,
    /// Drawn as `m`.
    Monster,
    /// Drawn as `v`.
    Villager,
}

/// The buffer that the frame plots its sprites into.
pub struct Screen(Vec<u8>);

impl Screen {
    /// Cells in a line.
    pub const WIDTH: usize = 320;
    /// Lines.
    pub const HEIGHT: usize = 240;

    /// Sets a cell, unless the point is off the screen.
    #[inline]
    pub fn plot(&mut self, x: i32, y: i32, glyph: u8) {
        if (0..Self::WIDTH as i32).contains(&x) && (0..Self::HEIGHT as i32).contains(&y) {
            self.0[y as usize * Self::WIDTH + x as usize] = glyph;
        }
    }

    /// A hash of every cell.
    pub fn digest(&self) -> u64 {
        digest_words(self.0.iter().map(|&glyph| glyph.into()))
    }
}

impl Default for Screen {
    fn default() -> Self {
        Self(vec![b' '; Self::WIDTH * Self::HEIGHT])
    }
}

/// Declares the components of frame, enum_field and option_field, with the given attributes on
/// each, and what the systems do to them.
#[macro_export]
macro_rules! frame_components {
    ($(#[$option:meta])*) => {
        use $crate::ordinary::{DT, Generator, Kind, Screen, Status};

        $crate::float_components!($(#[$option])* { Velocity { x y } within 8.0; });

        $crate::sampled_components!($(#[$option])* {
            Position { x: f32, y: f32 }
            sample(index) {
                let [x, y] = $crate::floats("Position", index, 1.0).map(f32::abs);
                Self { x: x * Screen::WIDTH as f32, y: y * Screen::HEIGHT as f32 }
            }
            words(it) [it.x, it.y].map(f32::to_bits);

            Data {
                counter: i32, clock: f64, flag: bool, seed: u32, drawn: u32, generator: Generator
            }
            sample(index) {
                let seed = $crate::pick("Data", index, 0..u32::MAX);
                Self {
                    counter: (seed % 1_000_000) as i32,
                    clock: f64::from(seed % 997),
                    flag: seed % 3 == 0,
                    seed,
                    drawn: 0,
                    generator: Generator::seeded("Data", index),
                }
            }
            words(it) {
                let ([a, b, c, d], clock) = (it.generator.words(), it.clock.to_bits());
                let (low, high) = (clock as u32, (clock >> 32) as u32);
                [it.counter as u32, low, high, it.flag.into(), it.seed, it.drawn, a, b, c, d]
            };

            Player { generator: Generator, kind: Kind }
            sample(index) {
                let kinds = [Kind::Hero, Kind::Monster, Kind::Villager];
                let kind = kinds[$crate::pick("kind", index, 0..3) as usize];
                Self { generator: Generator::seeded("Player", index), kind }
            }
            words(it) it.generator.words().into_iter().chain([it.kind as u32]);

            Health { hp: i32, max: i32, status: Status }
            sample(index) {
                let max = $crate::pick("max", index, 20..100);
                let hp = $crate::pick("hp", index, 0..max);
                let statuses = [Status::Spawning, Status::Alive, Status::Dead];
                let status = statuses[$crate::pick("status", index, 0..3) as usize];
                Self { hp: hp as i32, max: max as i32, status }
            }
            words(it) [it.hp as u32, it.max as u32, it.status as u32];

            Damage { attack: i32, defence: i32 }
            sample(index) {
                let attack = $crate::pick("attack", index, 0..16) as i32;
                Self { attack, defence: $crate::pick("defence", index, 0..8) as i32 }
            }
            words(it) [it.attack as u32, it.defence as u32];

            Sprite { glyph: u8 }
            sample(index) { Self { glyph: b'a' + $crate::pick("glyph", index, 0..26) as u8 } }
            words(it) [it.glyph.into()];

            Missile { x: f32, y: f32, target: Option<u16> }
            sample(index) {
                let [x, y] = $crate::floats("Missile", index, 100.0);
                Self { x, y, target: $crate::pick("target", index, 0..1 << 17).try_into().ok() }
            }
            words(it) [it.x.to_bits(), it.y.to_bits(), it.target.map_or(u32::MAX, u32::from)];
        });

        #[inline]
        pub fn travel(pos: &mut Position, vel: &Velocity) {
            pos.x += vel.x * DT;
            pos.y += vel.y * DT;
        }

        #[inline]
        pub fn update_data(data: &mut Data) {
            data.counter = (data.counter + 1) % 1_000_000;
            data.clock += 0.0001 * f64::from(DT);
            data.flag = !data.flag;
            data.drawn = data.generator.draw();
        }

        /// An entity that has left the screen heads back, so that plotting never runs out of work.
        #[inline]
        pub fn wander(vel: &mut Velocity, data: &mut Data, pos: &Position) {
            if data.counter % 10 == 0 {
                let mut speed = |at: f32, extent: usize| {
                    let speed = (data.generator.draw() % 17) as f32 - 8.0;
                    if at < 0.0 {
                        speed.abs()
                    } else if at > extent as f32 {
                        -speed.abs()
                    } else {
                        speed
                    }
                };
                vel.x = speed(pos.x, Screen::WIDTH);
                vel.y = speed(pos.y, Screen::HEIGHT);
            }
        }

        #[inline]
        pub fn update_health(health: &mut Health) {
            match health.status {
                Status::Dead => {
                    health.hp = health.max;
                    health.status = Status::Spawning;
                }
                _ if health.hp <= 0 => {
                    health.hp = 0;
                    health.status = Status::Dead;
                }
                _ => {
                    health.hp = (health.hp + 1).min(health.max);
                    health.status = Status::Alive;
                }
            }
        }

        #[inline]
        pub fn take_damage(health: &mut Health, damage: &Damage) {
            let harm = damage.attack - damage.defence;
            if health.hp > 0 && harm > 0 {
                health.hp = (health.hp - harm).max(0);
            }
        }

        #[inline]
        pub fn choose_sprite(sprite: &mut Sprite, player: &Player, health: &Health) {
            sprite.glyph = match (health.status, player.kind) {
                (Status::Spawning, _) => b'_',
                (Status::Dead, _) => b'+',
                (Status::Alive, Kind::Hero) => b'@',
                (Status::Alive, Kind::Monster) => b'm',
                (Status::Alive, Kind::Villager) => b'v',
            };
        }

        #[inline]
        pub fn plot(pos: &Position, sprite: &Sprite, screen: &mut Screen) {
            screen.plot(pos.x as i32, pos.y as i32, sprite.glyph);
        }

        /// The body of enum_field. Each entity dies and comes back at a rate of its own.
        #[inline]
        pub fn suffer(health: &mut Health) {
            update_health(health);
            take_damage(health, &Damage { attack: 7, defence: 0 });
        }

        /// The body of option_field.
        #[inline]
        pub fn fly(missile: &mut Missile, vel: &Velocity) {
            missile.x += vel.x;
            missile.y += vel.y;
        }
    };
}

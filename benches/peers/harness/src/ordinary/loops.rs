//! The components and systems of the workloads that are run in one layout only.

/// Declares those components and what the systems do to them. The first attributes go on every
/// component, and the others on the one that is toggled, sparse or tracked.
#[macro_export]
macro_rules! loop_components {
    (
        $(#[$option:meta])*
        $(, toggled: #[$toggled:meta], sparse: #[$sparse:meta], tracked: #[$tracked:meta])?
    ) => {
        use $crate::ordinary::DT;
        use $crate::ordinary::size::{LIFETIME, MATERIALS};

        $crate::float_components!($(#[$option])* {
            Position { x y z } within 100.0;
            Velocity { x y z } within 1.0;
            Wide { a b c d e f g h i j } within 1.0;
            Particle { x y z vx vy vz ax ay az age } within 10.0;
        });
        $crate::float_components!($(#[$option])* $(#[$toggled])? { Engine { x y z } within 1.0; });
        $crate::float_components!($(#[$option])* $(#[$tracked])? {
            Watched { x y z } within 100.0;
        });

        #[derive(Clone, Copy)]
        $(#[$option])*
        $(#[$sparse])?
        pub struct Frozen;

        #[derive(Clone, Copy)]
        $(#[$option])*
        pub struct Tag<const NUMBER: u32>;

        $crate::sampled_components!($(#[$option])* {
            Lifetime { ticks: u32 }
            sample(index) { Self { ticks: $crate::pick("Lifetime", index, 1..LIFETIME + 1) } }
            words(it) [it.ticks];

            Alarm { ticks: u32, period: u32 }
            sample(index) {
                let period = $crate::pick("period", index, LIFETIME / 2..LIFETIME * 3 / 2);
                Self { ticks: $crate::pick("Alarm", index, 1..period + 1), period }
            }
            words(it) [it.ticks, it.period];

            Spring { x: f32, v: f32, rest: f32, stiffness: f32 }
            sample(index) {
                let [x, v, rest] = $crate::floats("Spring", index, 10.0);
                // A power of two makes each product exact, so `mul_add` gives the plain result.
                let stiffness = (1 << $crate::pick("stiffness", index, 0..5)) as f32 / 8.0;
                Self { x, v, rest, stiffness }
            }
            words(it) [it.x, it.v, it.rest, it.stiffness].map(f32::to_bits);

            Material { number: u32 }
            sample(index) { Self { number: $crate::pick("Material", index, 0..MATERIALS) } }
            words(it) [it.number];
        });

        /// What replaces an entity that may_despawn has despawned.
        pub const NEWBORN: Lifetime = Lifetime { ticks: LIFETIME };
        /// No spring is ever stretched this far.
        const BREAKING_POINT: f32 = 1e6;

        #[inline]
        pub fn advance(pos: &mut Position, vel: &Velocity) {
            pos.x += vel.x;
            pos.y += vel.y;
            pos.z += vel.z;
        }

        #[inline]
        pub fn advance_one_field(wide: &mut Wide, vel: &Velocity) {
            wide.a += vel.x;
        }

        #[inline]
        pub fn thrust(pos: &mut Position, engine: &Engine) {
            pos.x += engine.x;
            pos.y += engine.y;
            pos.z += engine.z;
        }

        #[inline]
        pub fn advance_watched(pos: &mut Watched, vel: &Velocity) {
            pos.x += vel.x;
            pos.y += vel.y;
            pos.z += vel.z;
        }

        /// Counts down, and returns whether the entity is to be despawned.
        #[inline]
        pub fn expires(lifetime: &mut Lifetime) -> bool {
            lifetime.ticks -= 1;
            lifetime.ticks == 0
        }

        /// Counts down, and returns whether an event is to be sent.
        #[inline]
        pub fn rings(alarm: &mut Alarm) -> bool {
            alarm.ticks -= 1;
            let is_due = alarm.ticks == 0;
            if is_due {
                alarm.ticks = alarm.period;
            }
            is_due
        }

        #[inline]
        pub fn swing(spring: &mut Spring, stiffness: f32) {
            spring.v += (spring.rest - spring.x) * stiffness;
            spring.x += spring.v * DT;
        }

        #[inline]
        pub fn swing_fused(spring: &mut Spring) {
            spring.v = (spring.rest - spring.x).mul_add(spring.stiffness, spring.v);
            spring.x = spring.v.mul_add(DT, spring.x);
        }

        #[inline]
        pub fn swing_or_panic(spring: &mut Spring) {
            swing(spring, spring.stiffness);
            assert!(spring.x.abs() < BREAKING_POINT, "the spring broke");
        }

        #[inline]
        pub fn swing_by_table(spring: &mut Spring, material: &Material, table: &[f32]) {
            swing(spring, table[material.number as usize]);
        }

        #[inline]
        pub fn swing_or_fail(spring: &mut Spring) -> Result<(), &'static str> {
            swing(spring, spring.stiffness);
            if spring.x.abs() < BREAKING_POINT { Ok(()) } else { Err("the spring broke") }
        }

        /// The samples are spread evenly over -1..1, so one row in 64 takes the branch.
        #[inline]
        pub fn rewrite_rarely(wide: &mut Wide) {
            if wide.a.abs() > 63.0 / 64.0 {
                let Wide { a, b, c, d, e, f, g, h, i, j } = *wide;
                *wide = Wide { a: -a, b: c, c: d, d: e, e: f, f: g, g: h, h: i, i: j, j: b };
            }
        }

        #[inline(never)]
        pub fn helper(wide: &mut Wide) {
            wide.a += wide.b;
        }

        // The five systems of chain.

        #[inline]
        pub fn accelerate(it: &mut Particle) {
            it.vx += it.ax * DT;
            it.vy += it.ay * DT;
            it.vz += it.az * DT;
        }

        #[inline]
        pub fn drag(it: &mut Particle) {
            it.vx *= 0.99;
            it.vy *= 0.99;
            it.vz *= 0.99;
        }

        #[inline]
        pub fn integrate(it: &mut Particle) {
            it.x += it.vx * DT;
            it.y += it.vy * DT;
            it.z += it.vz * DT;
        }

        #[inline]
        pub fn confine(it: &mut Particle) {
            it.x = it.x.clamp(-10.0, 10.0);
            it.y = it.y.clamp(-10.0, 10.0);
            it.z = it.z.clamp(-10.0, 10.0);
        }

        #[inline]
        pub fn grow_older(it: &mut Particle) {
            it.age += DT;
        }

        // With `advance`, the three systems of many_worlds.

        #[inline]
        pub fn fall(vel: &mut Velocity) {
            vel.y -= 9.8 * DT;
        }

        #[inline]
        pub fn land(vel: &mut Velocity, pos: &Position) {
            if pos.y < -100.0 {
                vel.y = 5.0;
            }
        }
    };
}

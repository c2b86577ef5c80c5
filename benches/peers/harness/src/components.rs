//! The components and their arithmetic.
//!
//! These are macros because each library wants its own derive on the types. Every contender
//! expands the same text, so all of them run the same arithmetic on the same data.

/// Declares structs of named `f32` fields, whose samples lie within the given limit.
#[macro_export]
macro_rules! float_components {
    ($(#[$option:meta])* { $name:ident { $($field:ident)+ } within $limit:expr; $($rest:tt)* }) => {
        #[derive(Clone, Copy)]
        $(#[$option])*
        pub struct $name {
            $(pub $field: f32,)+
        }

        impl $crate::Value for $name {
            fn sample(index: usize) -> Self {
                let [$($field),+] = $crate::floats(stringify!($name), index, $limit);
                Self { $($field),+ }
            }

            fn digest(&self) -> u64 {
                $crate::digest_floats([$(self.$field),+])
            }
        }

        $crate::float_components!($(#[$option])* { $($rest)* });
    };
    ($(#[$option:meta])* {}) => {};
}

/// Declares structs of any fields, each with its sample and the words that its digest covers.
#[macro_export]
macro_rules! sampled_components {
    ($(#[$option:meta])* {
        $name:ident { $($field:ident: $Field:ty),+ }
        sample($index:ident) $sample:block
        words($value:ident) $words:expr;
        $($rest:tt)*
    }) => {
        #[derive(Clone, Copy)]
        $(#[$option])*
        pub struct $name {
            $(pub $field: $Field,)+
        }

        impl $crate::Value for $name {
            fn sample($index: usize) -> Self $sample

            fn digest(&self) -> u64 {
                let $value = self;
                $crate::digest_words($words)
            }
        }

        $crate::sampled_components!($(#[$option])* { $($rest)* });
    };
    ($(#[$option:meta])* {}) => {};
}

/// Declares every workload's components, with the given attributes on each, and what the systems
/// do to them.
#[macro_export]
macro_rules! components {
    ($(#[$option:meta])*) => {
        use glam::{Mat4, Quat, Vec3};

        $crate::float_components!($(#[$option])* {
            Position { x y z } within 100.0;
            Velocity { x y z } within 1.0;
            Rotation { x y z } within 3.0;
            Wide { a b c d e f g h i j k l m n o p } within 1.0;
            Shared { value } within 1.0;
            A { value } within 1.0;
            B { value } within 1.0;
            C { value } within 1.0;
            D { value } within 1.0;
            E { value } within 1.0;
        });

        #[derive(Clone, Copy)]
        $(#[$option])*
        pub struct Matrix(pub Mat4);

        #[derive(Clone, Copy)]
        $(#[$option])*
        pub struct GlamPosition(pub Vec3);

        #[derive(Clone, Copy)]
        $(#[$option])*
        pub struct GlamVelocity(pub Vec3);

        #[derive(Clone, Copy)]
        $(#[$option])*
        pub struct Transform {
            pub pos: Vec3,
            pub rot: Quat,
            pub scale: Vec3,
        }

        #[derive(Clone, Copy)]
        $(#[$option])*
        pub struct Counters(pub [u32; 8]);

        $crate::values!();
        $crate::arithmetic!();
    };
}

/// The samples and digests of the components that aren't made of bare floats.
#[macro_export]
macro_rules! values {
    () => {
        impl $crate::Value for Matrix {
            fn sample(index: usize) -> Self {
                // A heavy diagonal keeps it invertible however often it is inverted.
                let noise = Mat4::from_cols_array(&$crate::floats("Matrix", index, 1.0));
                Self(noise + Mat4::IDENTITY * 5.0)
            }

            fn digest(&self) -> u64 {
                $crate::digest_floats(self.0.to_cols_array())
            }
        }

        impl $crate::Value for GlamPosition {
            fn sample(index: usize) -> Self {
                Self($crate::floats("Position", index, 100.0).into())
            }

            fn digest(&self) -> u64 {
                $crate::digest_floats(self.0.to_array())
            }
        }

        impl $crate::Value for GlamVelocity {
            fn sample(index: usize) -> Self {
                Self($crate::floats("Velocity", index, 1.0).into())
            }

            fn digest(&self) -> u64 {
                $crate::digest_floats(self.0.to_array())
            }
        }

        impl $crate::Value for Transform {
            fn sample(index: usize) -> Self {
                Self {
                    pos: $crate::floats("Position", index, 100.0).into(),
                    rot: Quat::from_array($crate::floats("rot", index, 1.0)).normalize(),
                    scale: $crate::floats("scale", index, 2.0).into(),
                }
            }

            fn digest(&self) -> u64 {
                let vectors = [self.pos.to_array(), self.scale.to_array()];
                $crate::digest_floats(vectors.into_iter().flatten().chain(self.rot.to_array()))
            }
        }

        impl $crate::Value for Counters {
            fn sample(index: usize) -> Self {
                Self($crate::floats("Counters", index, 1.0).map(f32::to_bits))
            }

            fn digest(&self) -> u64 {
                $crate::digest_words(self.0)
            }
        }

        /// The components of every entity in simple_insert.
        pub type Body = (Matrix, Position, Rotation, Velocity);

        pub fn body() -> Body {
            use $crate::Value;
            (Matrix::sample(0), Position::sample(0), Rotation::sample(0), Velocity::sample(0))
        }

        /// An entity that costs next to nothing to make, for workloads that time spawning.
        #[inline]
        pub fn mover(index: usize) -> (Position, Velocity) {
            let x = index as i32 as f32;
            (Position { x, y: 1.0, z: 2.0 }, Velocity { x: 1.0, y: 0.5, z: 0.25 })
        }

        /// The component that add_remove adds.
        pub const ADDED: B = B { value: 1.0 };
    };
}

/// The function that opaque_call calls. Everyone shares one copy, because a copy that happens to
/// straddle two cache lines takes a fifth longer.
#[inline(never)]
pub fn opaque_tally(counters: &mut [u32; 8]) {
    // Otherwise the optimiser may rewrite the function to take only the integers it uses.
    let counters = std::hint::black_box(counters);
    counters[0] = counters[0].wrapping_add(counters[7]);
}

/// The bodies of the systems.
#[macro_export]
macro_rules! arithmetic {
    () => {
        /// One position in a hundred is beyond it, on each axis.
        pub const WALL: f32 = 99.0;
        pub const MAX_LENGTH: f32 = 100.0;
        pub const DRIFT: Vec3 = Vec3::new(1.0, 0.5, 0.25);

        #[inline]
        pub fn advance(pos: &mut Position, vel: &Velocity) {
            pos.x += vel.x;
            pos.y += vel.y;
            pos.z += vel.z;
        }

        #[inline]
        pub fn steer(pos: &mut Position, vel: &Velocity) {
            advance(pos, vel);
            let length = (pos.x * pos.x + pos.y * pos.y + pos.z * pos.z).sqrt();
            if length > MAX_LENGTH {
                let scale = MAX_LENGTH / length;
                pos.x *= scale;
                pos.y *= scale;
                pos.z *= scale;
            }
        }

        #[inline]
        pub fn steer_glam(pos: &mut GlamPosition, vel: &GlamVelocity) {
            pos.0 = (pos.0 + vel.0).clamp_length_max(MAX_LENGTH);
        }

        #[inline]
        pub fn bounce(vel: &mut Velocity, pos: &Position) {
            if pos.x.abs() > WALL {
                vel.x = -vel.x;
            }
            if pos.y.abs() > WALL {
                vel.y = -vel.y;
            }
            if pos.z.abs() > WALL {
                vel.z = -vel.z;
            }
        }

        #[inline]
        pub fn heat(wide: &mut Wide) {
            wide.a += wide.b;
        }

        #[inline]
        pub fn drift(transform: &mut Transform) {
            transform.pos += DRIFT;
        }

        #[inline]
        pub fn double(shared: &mut Shared) {
            shared.value *= 2.0;
        }

        #[inline]
        pub fn invert(matrix: &mut Matrix, times: usize) {
            for _ in 0..times {
                matrix.0 = matrix.0.inverse();
            }
        }

        #[inline]
        pub fn invert_often(matrix: &mut Matrix) {
            invert(matrix, 100);
        }

        #[inline]
        pub fn tally(counters: &mut Counters) {
            $crate::opaque_tally(&mut counters.0);
        }

        /// The body of the system with this number in many_systems.
        #[inline]
        pub fn nudge(pos: &mut Position, vel: &Velocity, system: usize) {
            pos.x += vel.x * (system as f32 + 0.5);
        }

        /// Reads every field, as cheaply as that can be done.
        #[inline]
        pub fn read(pos: &Position) -> u64 {
            u64::from(pos.x.to_bits() ^ pos.y.to_bits() ^ pos.z.to_bits())
        }
    };
}

/// Matches a workload that is one loop over one table, and returns from the caller what
/// `$contender!(Workload, count, [components held], step(written: Type, read: Type))` gives.
#[macro_export]
macro_rules! return_if_single_loop {
    ($workload:expr, $contender:ident) => {
        $crate::return_if_single_loop! { $workload, $contender:
            SimpleIter ENTITIES [Matrix, Position, Rotation, Velocity]
                advance(pos: Position, vel: Velocity);
            SimpleIterMillion MILLION [Matrix, Position, Rotation, Velocity]
                advance(pos: Position, vel: Velocity);
            HotField LARGE [Wide] heat(wide: Wide);
            Steer ENTITIES [Position, Velocity] steer(pos: Position, vel: Velocity);
            Bounce ENTITIES [Position, Velocity] bounce(vel: Velocity, pos: Position);
            SteerGlam ENTITIES [GlamPosition, GlamVelocity]
                steer_glam(pos: GlamPosition, vel: GlamVelocity);
            MoveTransform LARGE [Transform] drift(transform: Transform);
            OpaqueCall ENTITIES [Counters] tally(counters: Counters);
        }
    };
    (
        $workload:expr, $contender:ident:
        $($name:ident $size:ident $held:tt $step:ident $terms:tt;)+
    ) => {
        match $workload {
            $($crate::Workload::$name => {
                return $contender!($name, $crate::size::$size, $held, $step $terms);
            })+
            _ => {}
        }
    };
}

/// Calls `$spawn!($world, count, [components held])` for each table of the schedule workload.
#[macro_export]
macro_rules! spawn_schedule_tables {
    ($spawn:ident, $world:ident) => {
        $spawn!($world, $crate::size::ENTITIES, [A, B]);
        $spawn!($world, $crate::size::ENTITIES, [A, B, C]);
        $spawn!($world, $crate::size::ENTITIES, [A, B, C, D]);
        $spawn!($world, $crate::size::ENTITIES, [A, B, C, E]);
    };
}

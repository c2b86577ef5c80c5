//! The iteration workloads, on an array for each field and with AVX2 where the CPU has it.

use std::hint::black_box;

use glam::Vec3;
use harness::library::PLAIN;
use harness::{Contender, Value, digest_floats, size, sum_digests};
use rayon::prelude::*;

use crate::components::*;

/// Runs `work`, compiled for AVX2 if the CPU has it. The closure must be `#[inline(always)]`.
fn vectorised(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the CPU has just reported AVX2.
        return unsafe { with_avx2(work) };
    }
    work();
}

/// Calls `step` on each pair of a written and a read column.
fn zip_columns(written: &mut [f32], read: &[f32], step: impl Fn(f32, f32) -> f32) {
    vectorised(
        #[inline(always)]
        || {
            for (written, &read) in written.iter_mut().zip(read) {
                *written = step(*written, read);
            }
        },
    );
}

fn samples<T: Value>(count: usize) -> Vec<T> {
    (0..count).map(T::sample).collect()
}

fn column<T: Value>(count: usize, field: impl Fn(T) -> f32) -> Vec<f32> {
    (0..count).map(T::sample).map(field).collect()
}

/// The x, y and z columns of a vector.
type Axes = [Vec<f32>; 3];

fn positions(count: usize) -> Axes {
    [0, 1, 2].map(|axis| column(count, |it: Position| [it.x, it.y, it.z][axis]))
}

fn velocities(count: usize) -> Axes {
    [0, 1, 2].map(|axis| column(count, |it: Velocity| [it.x, it.y, it.z][axis]))
}

fn checksum([x, y, z]: &mut Axes) -> u64 {
    let digests = (0..x.len()).map(|row| digest_floats([x[row], y[row], z[row]]));
    digests.fold(0, u64::wrapping_add)
}

/// A workload in which the three axes are independent.
fn by_axis(
    written: Axes,
    read: Axes,
    step: impl Fn(f32, f32) -> f32 + Copy + 'static,
) -> Contender {
    let run = move |written: &mut Axes| {
        for (written, read) in written.iter_mut().zip(&read) {
            zip_columns(written, read, step);
        }
    };
    Contender::new(PLAIN, written, run, checksum)
}

pub fn simple_iter(count: usize) -> Contender {
    by_axis(positions(count), velocities(count), |pos, vel| pos + vel)
}

pub fn bounce_fields() -> Contender {
    // Flips the sign bit by arithmetic, because an `if` would compile to slow masked stores.
    let flip = |vel: f32, pos: f32| {
        let beyond_wall = (WALL - pos.abs()).to_bits() & (1 << 31);
        f32::from_bits(vel.to_bits() ^ beyond_wall)
    };
    by_axis(velocities(size::ENTITIES), positions(size::ENTITIES), flip)
}

/// A workload that needs a row's three axes at once.
fn by_row(step: impl Fn([f32; 3], [f32; 3]) -> [f32; 3] + 'static) -> Contender {
    /// Separate arguments tell the optimiser that the columns don't overlap.
    #[inline(always)]
    fn rows(
        x: &mut [f32],
        y: &mut [f32],
        z: &mut [f32],
        vel: &Axes,
        step: impl Fn([f32; 3], [f32; 3]) -> [f32; 3],
    ) {
        let count = x.len();
        let (y, z) = (&mut y[..count], &mut z[..count]);
        let (dx, dy, dz) = (&vel[0][..count], &vel[1][..count], &vel[2][..count]);
        for row in 0..count {
            [x[row], y[row], z[row]] = step([x[row], y[row], z[row]], [dx[row], dy[row], dz[row]]);
        }
    }
    let vel = velocities(size::ENTITIES);
    let run = move |[x, y, z]: &mut Axes| {
        vectorised(
            #[inline(always)]
            || rows(x, y, z, &vel, &step),
        )
    };
    Contender::new(PLAIN, positions(size::ENTITIES), run, checksum)
}

pub fn steer_fields() -> Contender {
    by_row(|[x, y, z], [dx, dy, dz]| {
        let mut pos = Position { x, y, z };
        steer(&mut pos, &Velocity { x: dx, y: dy, z: dz });
        [pos.x, pos.y, pos.z]
    })
}

pub fn steer_vectors() -> Contender {
    by_row(|pos, vel| {
        let mut pos = GlamPosition(pos.into());
        steer_glam(&mut pos, &GlamVelocity(vel.into()));
        pos.0.into()
    })
}

pub fn hot_field() -> Contender {
    let added = column(size::LARGE, |wide: Wide| wide.b);
    Contender::new(
        PLAIN,
        column(size::LARGE, |wide: Wide| wide.a),
        move |hot| zip_columns(hot, &added, |a, b| a + b),
        |hot| {
            let rebuild = |(index, &a)| Wide { a, ..Wide::sample(index) };
            sum_digests(&hot.iter().enumerate().map(rebuild).collect::<Vec<_>>())
        },
    )
}

pub fn transform() -> Contender {
    let run = |axes: &mut Axes| {
        for (axis, step) in axes.iter_mut().zip(DRIFT.to_array()) {
            vectorised(
                #[inline(always)]
                move || axis.iter_mut().for_each(|pos| *pos += step),
            );
        }
    };
    Contender::new(PLAIN, positions(size::LARGE), run, |[x, y, z]| {
        let rebuild = |row: usize| Transform {
            pos: Vec3::new(x[row], y[row], z[row]),
            ..Transform::sample(row)
        };
        sum_digests(&(0..size::LARGE).map(rebuild).collect::<Vec<_>>())
    })
}

/// A workload on one array of whole values.
fn over_values<T: Value>(values: Vec<T>, run: impl Fn(&mut [T]) + 'static) -> Contender {
    Contender::new(PLAIN, values, move |values| run(values), |values| sum_digests(&*values))
}

pub fn frag_iter() -> Contender {
    over_values(samples(size::FRAGMENT).repeat(26), |all| {
        vectorised(
            #[inline(always)]
            || all.iter_mut().for_each(double),
        );
    })
}

pub fn heavy_compute() -> Contender {
    over_values(samples(size::MATRICES), |all| all.par_iter_mut().for_each(invert_often))
}

pub fn opaque_call() -> Contender {
    over_values(samples(size::ENTITIES), |all| all.iter_mut().for_each(tally))
}

pub fn schedule() -> Contender {
    const COUNT: usize = size::ENTITIES;
    let a = column(COUNT, |it: A| it.value).repeat(4);
    let c = column(COUNT, |it: C| it.value).repeat(3);
    let mut b = column(COUNT, |it: B| it.value).repeat(4);
    let mut d = column(COUNT, |it: D| it.value);
    let mut e = column(COUNT, |it: E| it.value);
    let swap = |left: &mut [f32], right: &mut [f32]| {
        vectorised(
            #[inline(always)]
            || {
                for (left, right) in left.iter_mut().zip(right) {
                    std::mem::swap(left, right);
                }
            },
        );
    };
    let run = move |[a, c]: &mut [Vec<f32>; 2]| {
        swap(a, &mut b);
        swap(&mut c[COUNT..2 * COUNT], &mut d);
        swap(&mut c[2 * COUNT..], &mut e);
    };
    let sum =
        |column: &[f32]| column.iter().map(|&it| digest_floats([it])).fold(0, u64::wrapping_add);
    Contender::new(PLAIN, [a, c], run, move |[a, c]| sum(a) ^ sum(c))
}

pub fn many_systems() -> Contender {
    let [speeds, ..] = velocities(size::FEW);
    let run = move |[x, ..]: &mut Axes| {
        for number in 0..size::SYSTEMS {
            let factor = number as f32 + 0.5;
            zip_columns(black_box(x), &speeds, move |pos, vel| pos + vel * factor);
        }
    };
    Contender::new(PLAIN, positions(size::FEW), run, checksum)
}

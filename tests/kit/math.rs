use std::hint::black_box;

use ecs::{Random, math};

/// A debug build is some thirty times slower.
const SAMPLES: usize = if cfg!(debug_assertions) { 20_000 } else { 2_000_000 };

macro_rules! tests_for {
    ($module:ident, $float:ty, $angles:expr, $huge:expr) => {
        mod $module {
            use super::*;

            type F = $float;

            const SPECIAL: [F; 19] = {
                let (tiny, odd) = (F::from_bits(1), 2.0 / F::EPSILON - 1.0);
                let (most, least) = (F::MAX, F::MIN_POSITIVE);
                [
                    0.0,
                    -0.0,
                    1.0,
                    -1.0,
                    0.5,
                    -0.5,
                    2.0,
                    -2.0,
                    3.0,
                    -3.0,
                    tiny,
                    -tiny,
                    least,
                    -odd,
                    most,
                    -most,
                    F::INFINITY,
                    F::NEG_INFINITY,
                    -F::NAN,
                ]
            };

            /// The reference is the platform's `f64` function, whose own error counts against ours.
            #[track_caller]
            fn assert_within(ulps: f64, found: F, exact: f64, arguments: &[F]) {
                let nearest = exact as F;
                let is_right = if nearest.is_nan() {
                    found.to_bits() == F::NAN.to_bits()
                } else if nearest.is_infinite() || exact == 0.0 {
                    found.to_bits() == nearest.to_bits()
                } else {
                    let ulp = nearest.abs().min(F::MAX.next_down());
                    let error = (f64::from(found) - exact).abs();
                    error <= ulps * f64::from(ulp.next_up() - ulp)
                        && found.is_sign_negative() == exact.is_sign_negative()
                };
                assert!(is_right, "{arguments:?} gives {found:e}, not {exact:e}");
            }

            /// Half are spread evenly up to `most`, and the rest evenly over the exponents.
            fn samples(most: F, seed: u64) -> impl Iterator<Item = F> {
                let mut random = Random::new(seed);
                (0..SAMPLES).map(move |nth| match nth % 4 {
                    0 | 1 => random.range(-most..most),
                    2 => F::from_bits(random.range(0..most.to_bits())),
                    _ => -F::from_bits(random.range(0..most.to_bits())),
                })
            }

            fn wide(x: F) -> f64 {
                x.into()
            }

            #[test]
            fn angles_are_within_their_error() {
                // The hardest angles are those nearest to a zero of the sine or of the cosine.
                let quarters = (0..($angles / 1.58) as u32).rev().take(SAMPLES);
                let hard =
                    quarters.map(|turns| (f64::from(turns) * std::f64::consts::FRAC_PI_2) as F);
                for x in samples($angles, 1).chain(samples(7.0, 2)).chain(hard).chain([-0.0]) {
                    assert_within(3.0, math::sin(x), wide(x).sin(), &[x]);
                    assert_within(3.0, math::cos(x), wide(x).cos(), &[x]);
                    assert_within(4.0, math::tan(x), wide(x).tan(), &[x]);
                    assert_eq!(math::sin_cos(x), (math::sin(x), math::cos(x)));
                }
            }

            #[test]
            fn huge_angles_stay_on_the_circle() {
                for x in samples($huge, 3).filter(|x| x.abs() > $angles) {
                    let ((sin, cos), gap) = (math::sin_cos(x), wide(x.abs().next_up() - x.abs()));
                    assert!(
                        (wide(sin) - wide(x).sin()).abs() <= gap
                            && (wide(cos) - wide(x).cos()).abs() <= gap,
                        "{x}"
                    );
                    assert!(sin.abs() <= 1.0 && cos.abs() <= 1.0, "{x}");
                }
                for x in [$huge, -$huge, F::MAX] {
                    assert_eq!((math::sin_cos(x), math::tan(x)), ((0.0, 1.0), 0.0));
                }
                for x in [F::INFINITY, F::NEG_INFINITY, -F::NAN] {
                    assert_eq!(
                        [math::sin(x), math::cos(x), math::tan(x)].map(F::to_bits),
                        [F::NAN.to_bits(); 3]
                    );
                }
            }

            #[test]
            fn exponentials_and_logarithms_are_within_their_error() {
                let overflow = F::MAX.ln() * 1.2;
                let all = samples(overflow, 4).chain(samples(2.0, 5)).chain(samples(F::MAX, 6));
                for x in all.chain(SPECIAL) {
                    assert_within(2.0, math::exp(x), wide(x).exp(), &[x]);
                    assert_within(2.0, math::ln(x), wide(x).ln(), &[x]);
                    assert_within(4.0, math::tanh(x), wide(x).tanh(), &[x]);
                }
            }

            fn special_pairs() -> impl Iterator<Item = (F, F)> {
                SPECIAL.into_iter().flat_map(|a| SPECIAL.map(|b| (a, b)))
            }

            #[test]
            fn atan2_is_within_its_error() {
                let pairs = [1.0, F::MAX, F::MIN_POSITIVE]
                    .map(|most| samples(most, 7).zip(samples(most, 8)));
                for (y, x) in pairs.into_iter().flatten().chain(special_pairs()) {
                    assert_within(3.0, math::atan2(y, x), wide(y).atan2(wide(x)), &[y, x]);
                }
            }

            #[test]
            fn powers_are_within_their_error() {
                // The error is largest where the result is about to overflow.
                let bases = samples(2.0, 9).chain(samples(F::MAX, 10)).map(F::abs);
                let extreme = bases
                    .zip(samples(F::MAX.ln(), 11).chain(samples(F::MAX.ln(), 12)))
                    .map(|(x, power)| (x, power / x.ln()));
                let whole = samples(9.0, 13).zip(samples(30.0, 14).map(F::round));
                for (x, y) in extreme.chain(whole).chain(special_pairs()) {
                    assert_within(2.0, math::powf(x, y), wide(x).powf(wide(y)), &[x, y]);
                }
            }

            #[test]
            fn min_and_max_order_the_zeros_and_pass_over_a_nan() {
                for (a, b) in special_pairs() {
                    let numbers = || [a, b].into_iter().filter(|it| !it.is_nan());
                    let expected = [numbers().min_by(F::total_cmp), numbers().max_by(F::total_cmp)];
                    let found = [math::min(black_box(a), b), math::max(black_box(a), b)];
                    assert_eq!(
                        found.map(F::to_bits),
                        expected.map(|it| it.unwrap_or(F::NAN).to_bits()),
                        "{a} {b}"
                    );
                }
            }

            #[test]
            fn wrapping_ends_within_the_range() {
                for range in [0.0..1.0, -3.25..3.25, 100.0..100.5, -7.0..-0.1 as F] {
                    let edges =
                        [range.start, range.end, range.start.next_down(), range.end.next_down()];
                    for x in samples(1000.0, 15).chain(samples(F::MAX, 16).take(1000)).chain(edges)
                    {
                        let (wrapped, width) =
                            (math::wrap(x, range.clone()), wide(range.end - range.start));
                        assert!(
                            range.contains(&wrapped) && (wrapped == x || !range.contains(&x)),
                            "{x} gives {wrapped}"
                        );
                        let off =
                            (wide(wrapped).rem_euclid(width) - wide(x).rem_euclid(width)).abs();
                        let largest =
                            x.abs().max(range.start.abs()).max(range.end.abs()).max(width as F);
                        assert!(
                            off.min(width - off) <= 2.0 * wide(largest.next_up() - largest),
                            "{x} gives {wrapped}"
                        );
                    }
                }
                let bad = [
                    (F::NAN, 0.0..1.0),
                    (F::INFINITY, 0.0..1.0),
                    (1.0, 1.0..1.0),
                    (1.0, 2.0..0.0),
                    (1.0, 0.0..F::INFINITY),
                    (1.0, F::NAN..2.0),
                ];
                assert!(
                    bad.into_iter()
                        .all(|(x, range)| math::wrap(x, range).to_bits() == F::NAN.to_bits())
                );
            }
        }
    };
}

tests_for!(single, f32, 1e4, 4_194_304.0);
tests_for!(double, f64, 1e6, 2_251_799_813_685_248.0);

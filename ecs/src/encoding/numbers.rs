//! Reading numbers as people write them.

use alloc::format;
use alloc::string::String;
use core::fmt;

use serde::de::{Error, MapAccess, Unexpected, Visitor};

/// The string that stands for a float that isn't finite, or `None` for a finite float.
#[inline]
pub fn spelling(value: f64) -> Option<&'static str> {
    match value {
        f64::INFINITY => Some("inf"),
        f64::NEG_INFINITY => Some("-inf"),
        _ => value.is_nan().then_some("NaN"),
    }
}

/// A visitor for an integer that also takes `1.0`.
pub struct IntegerVisitor<V>(pub V);

macro_rules! integers {
    ($($method:ident($type:ty))* => |$this:ident, $value:ident, $same:ident| $body:expr) => {$(
        #[inline]
        fn $method<E: Error>(self, $value: $type) -> Result<V::Value, E> {
            let ($this, $same) = (self, V::$method::<E>);
            $body
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for IntegerVisitor<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    integers! {
        visit_i64(i64) visit_u64(u64) visit_i128(i128) visit_u128(u128)
        => |this, value, same| same(this.0, value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<V::Value, E> {
        // From this magnitude on, the parser may have rounded one whole number to another.
        const INEXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        if value.fract() != 0.0 || value.abs() >= INEXACT {
            Err(E::invalid_type(Unexpected::Float(value), &self))
        } else if value < 0.0 {
            self.0.visit_i64(value as i64)
        } else {
            self.0.visit_u64(value as u64)
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        visit_number_in_map(map, self)
    }
}

#[derive(Clone, Copy)]
pub enum FloatWidth {
    Single,
    Double,
}

/// A visitor for a float that also takes `1`, and the strings of [`spelling`].
pub struct FloatVisitor<V> {
    pub visitor: V,
    pub width: FloatWidth,
    /// Whether a finite number may be in quotes too, as in the key of a JSON map.
    pub quoted: bool,
}

impl<'de, V: Visitor<'de>> Visitor<'de> for FloatVisitor<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.visitor.expecting(f)
    }

    integers! {
        visit_i64(i64) visit_u64(u64) visit_i128(i128) visit_u128(u128)
        => |this, value, _same| this.visit_f64(value as f64)
    }

    #[inline]
    fn visit_f64<E: Error>(self, value: f64) -> Result<V::Value, E> {
        match self.width {
            FloatWidth::Double => self.visitor.visit_f64(value),
            FloatWidth::Single => match narrow(value) {
                single if single.is_infinite() && value.is_finite() => {
                    Err(E::custom(format_args!("{value:e} is out of range for an `f32`")))
                }
                single => self.visitor.visit_f32(single),
            },
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<V::Value, E> {
        match text.parse() {
            Ok(value) if spelling(value).map_or(self.quoted, |spelt| spelt == text) => {
                self.visit_f64(value)
            }
            _ => Err(E::invalid_type(Unexpected::Str(text), &self)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        visit_number_in_map(map, self)
    }
}

/// Any crate in a build can switch on serde_json's `arbitrary_precision`. A number that isn't a
/// 64-bit integer then arrives as a map, from this key to the number's text.
pub const PRIVATE_NUMBER_KEY: &str = "$serde_json::private::Number";

fn visit_number_in_map<'de, A: MapAccess<'de>, V: Visitor<'de>>(
    mut map: A,
    visitor: V,
) -> Result<V::Value, A::Error> {
    if !matches!(map.next_key::<String>(), Ok(Some(key)) if key == PRIVATE_NUMBER_KEY) {
        return Err(Error::invalid_type(Unexpected::Map, &visitor));
    }
    match map.next_value::<String>()?.parse::<f64>() {
        Ok(value) if value.is_finite() => visitor.visit_f64(value),
        _ => Err(Error::custom("number out of range")),
    }
}

/// The `f32` nearest to the decimal that was parsed as `value`.
#[inline]
fn narrow(value: f64) -> f32 {
    let single = value as f32;
    // A decimal such as 7.038531e-26 rounds to an `f64` that is midway between two `f32`s, and a
    // cast of that `f64` can round the wrong way.
    let maybe_midway = value.to_bits().trailing_zeros() >= 28 && f64::from(single) != value;
    if maybe_midway && value.is_finite() {
        format!("{value:e}").parse().unwrap_or(single)
    } else {
        single
    }
}

//! Writing values to a human-readable format without losing any.

use core::fmt::Display;

use serde::ser::{self, Error, Serialize, Serializer};

use super::names::StaticStr;
use super::numbers::spelling;
use super::text_format::TextFormat;

/// Writes a value so that [`read`](super::read) gets the same value back from JSON or RON.
///
/// Floats that aren't finite become `"NaN"`, `"inf"` and `"-inf"`. `Some(None)` and `Some(())`,
/// which JSON would turn into `None`, are refused unless the serializer is RON's own. In JSON, a
/// compound key becomes a string that holds the key's JSON. A binary format gets the value as it is.
pub struct Readable<'a, T: ?Sized>(pub &'a T);

impl<T: Serialize + ?Sized> Serialize for Readable<'_, T> {
    #[inline]
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if !to.is_human_readable() {
            return self.0.serialize(to);
        }
        self.0.serialize(Lossless {
            inner: to,
            format: TextFormat::with_error::<S::Error>(),
            in_some: false,
        })
    }
}

/// A value, a serializer or a compound serializer that follows the rules of [`Readable`].
struct Lossless<T> {
    inner: T,
    format: TextFormat,
    /// Whether only newtypes lie between the current value and a `Some` around it.
    in_some: bool,
}

impl<T> Lossless<T> {
    #[inline]
    fn part<'a, P: ?Sized>(&self, inner: &'a P, in_some: bool) -> Lossless<&'a P> {
        Lossless { inner, format: self.format, in_some }
    }
}

impl<T: Serialize + ?Sized> Serialize for Lossless<&T> {
    #[inline]
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.inner.serialize(Lossless { inner: to, format: self.format, in_some: self.in_some })
    }
}

macro_rules! plain {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($argument),*)
        }
    )*};
}

macro_rules! floats {
    ($($method:ident($type:ty))*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<S::Ok, S::Error> {
            match spelling(value.into()) {
                Some(text) => self.inner.serialize_str(text),
                None => self.inner.$method(value),
            }
        }
    )*};
}

macro_rules! nulls {
    ($($method:ident($($name:ident)?) => $shown:expr;)*) => {$(
        #[inline]
        fn $method(self, $($name: StaticStr)?) -> Result<S::Ok, S::Error> {
            if self.in_some && self.format != TextFormat::Ron {
                return Err(Error::custom(format_args!(
                    "`Some({})` would be read back from JSON as `None`; \
                     use an enum or a `bool`, or save as RON or bytes",
                    $shown,
                )));
            }
            self.inner.$method($($name)?)
        }
    )*};
}

macro_rules! openers {
    ($($method:ident($($argument:ident: $type:ty),*) => $compound:ident;)*) => {$(
        type $compound = Lossless<S::$compound>;

        #[inline]
        fn $method(self, $($argument: $type),*) -> Result<Self::$compound, S::Error> {
            let inner = self.inner.$method($($argument),*)?;
            Ok(Lossless { inner, format: self.format, in_some: false })
        }
    )*};
}

impl<S: Serializer> Serializer for Lossless<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    plain! {
        serialize_bool(v: bool) serialize_char(v: char) serialize_str(v: &str)
        serialize_i8(v: i8) serialize_i16(v: i16) serialize_i32(v: i32) serialize_i64(v: i64)
        serialize_u8(v: u8) serialize_u16(v: u16) serialize_u32(v: u32) serialize_u64(v: u64)
        serialize_i128(v: i128) serialize_u128(v: u128) serialize_bytes(v: &[u8])
        serialize_unit_variant(name: StaticStr, index: u32, variant: StaticStr)
    }

    floats! { serialize_f32(f32) serialize_f64(f64) }

    nulls! {
        serialize_none() => "None";
        serialize_unit() => "()";
        serialize_unit_struct(name) => name;
    }

    openers! {
        serialize_seq(length: Option<usize>) => SerializeSeq;
        serialize_map(length: Option<usize>) => SerializeMap;
        serialize_tuple(length: usize) => SerializeTuple;
        serialize_tuple_struct(name: StaticStr, length: usize) => SerializeTupleStruct;
        serialize_struct(name: StaticStr, length: usize) => SerializeStruct;
        serialize_tuple_variant(name: StaticStr, index: u32, variant: StaticStr, length: usize)
            => SerializeTupleVariant;
        serialize_struct_variant(name: StaticStr, index: u32, variant: StaticStr, length: usize)
            => SerializeStructVariant;
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        let value = self.part(value, true);
        self.inner.serialize_some(&value)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: StaticStr,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        let value = self.part(value, self.in_some);
        self.inner.serialize_newtype_struct(name, &value)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: StaticStr,
        index: u32,
        variant: StaticStr,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        let value = self.part(value, false);
        self.inner.serialize_newtype_variant(name, index, variant, &value)
    }

    #[inline]
    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.inner.collect_str(value)
    }
}

macro_rules! compounds {
    ($($trait:ident: $($method:ident($($name:ident)?))*;)*) => {$(
        impl<S: ser::$trait> ser::$trait for Lossless<S> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(#[inline]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: StaticStr,)?
                value: &T,
            ) -> Result<(), S::Error> {
                let value = self.part(value, false);
                self.inner.$method($($name,)? &value)
            }

            $(#[inline]
            fn skip_field(&mut self, $name: StaticStr) -> Result<(), S::Error> {
                self.inner.skip_field($name)
            })?)*

            #[inline]
            fn end(self) -> Result<S::Ok, S::Error> {
                self.inner.end()
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeStruct: serialize_field(name);
    SerializeStructVariant: serialize_field(name);
}

impl<S: ser::SerializeMap> ser::SerializeMap for Lossless<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), S::Error> {
        let key = self.part(key, false);
        if self.format == TextFormat::Json {
            let json = serde_json::to_string(&key).map_err(Error::custom)?;
            if json == "null" {
                return Err(Error::custom(
                    "JSON can't have `None` or `()` as the key of a map; use an enum, or save as RON or bytes",
                ));
            } else if json.starts_with(['{', '[']) {
                return self.inner.serialize_key(&json);
            }
        }
        self.inner.serialize_key(&key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), S::Error> {
        let value = self.part(value, false);
        self.inner.serialize_value(&value)
    }

    fn end(self) -> Result<S::Ok, S::Error> {
        self.inner.end()
    }
}

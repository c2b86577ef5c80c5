//! The adapters together, on the real formats.

mod hashes;
mod reading;
mod round_trips;

use std::borrow::ToOwned;
use std::boxed::Box;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::limits::MAX_DEPTH;
use super::*;
use crate::Entity;

#[derive(Serialize, Deserialize, PartialEq, Debug, Clone)]
struct Unit;

#[derive(Serialize, Deserialize, PartialEq, Debug, Clone)]
struct Wrapped<T>(T);

#[derive(Serialize, Deserialize, PartialEq, Debug)]
enum Form<T> {
    Unit,
    Newtype(T),
    Tuple(T, u8),
    Struct { held: T },
}

fn forms<T: Clone>(held: T) -> Vec<Form<T>> {
    vec![
        Form::Unit,
        Form::Newtype(held.clone()),
        Form::Tuple(held.clone(), 7),
        Form::Struct { held },
    ]
}

fn entity(index: u32, generation: u32) -> Entity {
    Entity::new(index, generation.try_into().unwrap())
}

/// RON counts up to two of its levels for each of ours.
fn ron_options() -> ron::Options {
    ron::Options::default().with_recursion_limit(4 * MAX_DEPTH)
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Json,
    Ron,
    Postcard,
}

const FORMATS: [Format; 3] = [Format::Json, Format::Ron, Format::Postcard];

impl Format {
    fn write<T: Serialize + ?Sized>(self, value: &T) -> Vec<u8> {
        match self {
            Self::Json => serde_json::to_vec(&Readable(value)).unwrap(),
            Self::Ron => ron_options().to_string(&Readable(value)).unwrap().into(),
            Self::Postcard => postcard::to_stdvec(&Readable(value)).unwrap(),
        }
    }

    fn read<T: DeserializeOwned>(
        self,
        input: &[u8],
        guard: &Guard<'_>,
        erased: bool,
    ) -> Result<T, String> {
        macro_rules! from {
            ($from:expr) => {
                if erased {
                    let from: &mut dyn erased_serde::Deserializer<'_> =
                        &mut <dyn erased_serde::Deserializer>::erase(&mut $from);
                    read(from, guard).map_err(|error| error.to_string())
                } else {
                    read(&mut $from, guard).map_err(|error| error.to_string())
                }
            };
        }
        match self {
            Self::Json => {
                let mut from = serde_json::Deserializer::from_slice(input);
                from!(from)
            }
            Self::Ron => {
                let mut from =
                    ron::Deserializer::from_bytes_with_options(input, &ron_options()).unwrap();
                from!(from)
            }
            Self::Postcard => {
                let mut from = postcard::Deserializer::from_bytes(input);
                from!(from)
            }
        }
    }

    fn parse<T: DeserializeOwned>(self, text: &str) -> Result<T, String> {
        self.read(text.as_bytes(), &Guard::new(text.len()), false)
    }
}

//! Values as bytes for another rank, where a handle would name an unrelated entity.

use alloc::vec::Vec;
use core::any::type_name;
use core::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Error;
use crate::encoding::for_each_handle;

/// Appends a value to `bytes`.
pub fn encode<T: Serialize>(value: &T, bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
    postcard::to_extend(value, bytes)
        .map_err(|why| Error::data(format_args!("a `{}` can't be sent: {why}", type_name::<T>())))
}

/// As [`encode`], for a user's value, which must hold no handle.
pub fn encode_portable<T: Serialize>(value: &T, bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
    let mut has_handle = false;
    for_each_handle(value, |_| has_handle = true);
    if has_handle {
        return Err(Error::data(format_args!(
            "a `{}` holds an `Entity`, which means nothing on another rank; use a `GlobalId`",
            type_name::<T>()
        )));
    }
    encode(value, bytes)
}

/// Takes one value off the front of `bytes`.
pub fn decode_next<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, Error> {
    let value;
    (value, *bytes) = postcard::take_from_bytes(bytes).map_err(unreadable::<T>)?;
    Ok(value)
}

pub fn decode<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T, Error> {
    let value = decode_next(&mut bytes)?;
    if bytes.is_empty() { Ok(value) } else { Err(unreadable::<T>("bytes are left over")) }
}

fn unreadable<T>(why: impl Display) -> Error {
    Error::data(format_args!("a `{}` that was sent can't be read: {why}", type_name::<T>()))
}

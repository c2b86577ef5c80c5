//! The bound on the types of saved values.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A type that can be saved.
#[doc(hidden)]
pub trait Saveable: Serialize + DeserializeOwned + 'static {}

impl<T: Serialize + DeserializeOwned + 'static> Saveable for T {}

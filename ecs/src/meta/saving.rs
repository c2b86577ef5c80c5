//! What a member's attributes say about saves.

/// How the values of `T` are saved.
#[doc(hidden)]
pub struct Saving<T: 'static> {
    pub version: u32,
    /// For each of the versions just before this one, oldest first.
    pub older: &'static [Migration<T>],
}

impl<T> Saving<T> {
    pub const PLAIN: Self = Self { version: 1, older: &[] };
}

#[cfg(feature = "serde")]
pub use crate::save::glue::Migration;

/// Without the feature `serde`, nothing is ever loaded.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
pub struct Migration<T>(core::marker::PhantomData<fn() -> T>);

#[cfg(not(feature = "serde"))]
impl<T> Migration<T> {
    pub const fn of<Old: Into<T>>() -> Self {
        Self(core::marker::PhantomData)
    }
}

//! What the core carries for the module `save`, without knowing that module's types.

use core::any::Any;
use core::marker::PhantomData;

/// A constant or a static that a derive's output makes, and that only `save` looks inside.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Erased(pub &'static dyn Any);

/// The version of `T` that is saved, and the versions that can still be loaded.
#[doc(hidden)]
pub struct Saving<T: 'static> {
    pub version: u32,
    /// One for each of the versions just before `version`, oldest first.
    pub older: &'static [Migration<T>],
}

impl<T> Saving<T> {
    pub const PLAIN: Self = Self { version: 1, older: &[] };
}

/// The functions that read an older version of `T`.
#[doc(hidden)]
pub struct Migration<T>(pub(crate) Erased, pub(crate) PhantomData<fn() -> T>);

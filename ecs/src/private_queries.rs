// Modules and exports.
pub use crate::raw::Either;

// Modules and exports.
#[cfg(feature = "explorer")]
pub mod explorer;

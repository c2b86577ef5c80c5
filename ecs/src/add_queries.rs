// Modules and exports.
pub use query::IntoOwned;
pub use raw::{CompareGuards, KnownLen, Satisfies};

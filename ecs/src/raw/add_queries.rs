// Modules and exports.
mod either;
mod length;
mod satisfies;

pub use either::Either;
pub use guard::CompareGuards;
pub use length::KnownLen;
pub use satisfies::Satisfies;

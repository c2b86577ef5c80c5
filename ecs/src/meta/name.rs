//! How members and modules are named.

/// A module, as the home of the members that name it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a schema",
    note = "a module is a unit struct with `#[derive(Schema)]`"
)]
#[doc(hidden)]
pub trait Home {
    const KEY: u64;
}

impl Home for () {
    const KEY: u64 = Name::UNKNOWN;
}

/// How a member is known to people and to the compile-time checks.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Name {
    /// As it is declared: `Cooldown<T>`.
    pub written: &'static str,
    /// From `name = ".."`.
    pub stable: Option<&'static str>,
    /// Equal keys mean equal types. A generic type's is [`UNKNOWN`](Self::UNKNOWN).
    pub key: u64,
}

impl Name {
    pub const UNKNOWN: u64 = 0;

    /// A key from text that is unique to one declaration (FNV-1a).
    pub const fn key(text: &str) -> u64 {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            hash = ((hash ^ *byte as u64) as u128 * 0x100_0000_01b3) as u64;
            bytes = rest;
        }
        hash | 1 << 63
    }
}

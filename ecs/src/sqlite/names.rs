//! Identifiers, which SQLite compares without regard to ASCII case.

use alloc::format;
use alloc::string::String;

use hashbrown::HashSet;

/// Quotes an identifier. Every name goes through this function on its way into a statement.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The identifiers that are taken in one scope.
pub struct Identifiers(HashSet<String>);

impl Identifiers {
    pub fn new<T: AsRef<str>>(taken: impl IntoIterator<Item = T>) -> Self {
        Self(taken.into_iter().map(|name| name.as_ref().to_ascii_lowercase()).collect())
    }

    /// Takes the name `wanted`, or else the first free name of `wanted_2`, `wanted_3` and so on.
    pub fn claim(&mut self, wanted: &str) -> String {
        // A NUL would end the statement, even within quotes.
        let wanted = wanted.replace('\0', "_");
        let (mut name, mut number) = (wanted.clone(), 1);
        while !self.0.insert(name.to_ascii_lowercase()) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        name
    }

    /// As [`claim`](Self::claim), but avoids the prefixes that SQLite and this module reserve.
    pub fn claim_table(&mut self, wanted: &str) -> String {
        let stem = format!("{}_", wanted.to_ascii_lowercase().replace('\0', "_"));
        let is_kept = ["sqlite_", "ecs_", "entity_view_"].iter().any(|kept| stem.starts_with(kept));
        self.claim(&format!("{}{wanted}", if is_kept { "_" } else { "" }))
    }
}

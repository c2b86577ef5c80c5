//! Identifiers, which SQLite compares without regard to ASCII case.

use alloc::format;
use alloc::string::String;

use hashbrown::HashSet;

/// The one way in which a name gets into the text of a statement.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The identifiers that are taken in one scope.
pub struct Identifiers(HashSet<String>);

impl Identifiers {
    pub fn new<T: AsRef<str>>(taken: impl IntoIterator<Item = T>) -> Self {
        Self(taken.into_iter().map(|name| name.as_ref().to_ascii_lowercase()).collect())
    }

    /// Takes `wanted`, or else the first that is free of `wanted_2`, `wanted_3` and so on.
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

    /// As [`claim`](Self::claim), and clear of the prefixes that SQLite and this module keep.
    pub fn claim_table(&mut self, wanted: &str) -> String {
        let stem = format!("{}_", wanted.to_ascii_lowercase().replace('\0', "_"));
        let is_kept = ["sqlite_", "ecs_", "entity_view_"].iter().any(|kept| stem.starts_with(kept));
        self.claim(&format!("{}{wanted}", if is_kept { "_" } else { "" }))
    }
}

//! How members and modules are named: in errors, in the inspector's views and in saves.

use alloc::string::String;
use alloc::vec::Vec;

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

/// What a derive knows of a member's name.
///
/// A derive sees neither a type's path nor its arguments. The methods that need those take the
/// member's [`core::any::type_name`], which no constant can call.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Name {
    /// The type as it is declared: `Cooldown<T>`.
    pub written: &'static str,
    /// The name from `name = ".."`.
    pub stable: Option<&'static str>,
    /// Equal keys mean equal types. A generic type's key is [`UNKNOWN`](Self::UNKNOWN).
    pub key: u64,
}

type TypeName = fn() -> &'static str;

impl Name {
    pub const UNKNOWN: u64 = 0;

    /// Hashes text that is unique to one declaration, by FNV-1a. The top bit is set, which tells
    /// a key from an index.
    pub const fn key(text: &str) -> u64 {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            hash = ((hash ^ *byte as u64) as u128 * 0x100_0000_01b3) as u64;
            bytes = rest;
        }
        hash | 1 << 63
    }

    const fn is_generic(&self) -> bool {
        self.key == Self::UNKNOWN
    }

    /// The member's number in the records for `ecs-report`. A generic type's instances share one.
    pub(crate) const fn report_id(&self) -> u64 {
        if self.is_generic() { Self::key(self.written) } else { self.key }
    }

    /// The name in run-time errors: the declared one, or a generic type's path and arguments.
    pub(crate) fn in_errors(&self, type_name: TypeName) -> &'static str {
        if self.is_generic() { type_name() } else { self.written }
    }

    /// The name in the inspector: the stable one, or else the name in errors without its paths.
    pub(crate) fn label(&self, type_name: TypeName) -> String {
        match self.stable {
            Some(stable) => stable.into(),
            None if self.is_generic() => shortened(type_name(), 1),
            None => self.written.into(),
        }
    }

    /// The names that a save may have for the member, shortest first. Without a `name = ".."`,
    /// every path in the type is cut to its last segment, then to its last two, and so on.
    pub(crate) fn stable_names(&self, type_name: TypeName) -> Vec<String> {
        if let Some(stable) = self.stable {
            return alloc::vec![stable.into()];
        }
        let mut names = Vec::new();
        while names.last().is_none_or(|last| last != type_name()) {
            names.push(shortened(type_name(), names.len() + 1));
        }
        names
    }
}

/// A type's name with each path in it cut to this many of its last segments.
fn shortened(type_name: &str, segments: usize) -> String {
    let ends_a_path = |c: char| !(c.is_alphanumeric() || "_:{}".contains(c));
    let cut = |path: &str| path.rmatch_indices("::").nth(segments - 1).map_or(0, |(at, _)| at + 2);
    type_name.split_inclusive(ends_a_path).map(|path| &path[cut(path)..]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_in_a_name_grows_by_a_segment_at_a_time() {
        let name = Name { written: "Timer<T, U>", stable: None, key: Name::UNKNOWN };
        assert_eq!(
            name.stable_names(|| "game::Timer<game::fire::Burn, [u8; 2]>"),
            [
                "Timer<Burn, [u8; 2]>",
                "game::Timer<fire::Burn, [u8; 2]>",
                "game::Timer<game::fire::Burn, [u8; 2]>"
            ]
        );
    }
}

//! The default stable names: as much of a type's path as tells it from the other members.

use alloc::string::String;
use alloc::vec::Vec;

use crate::type_name::shortened;

/// A type's name with each path in it cut to its last segment, then to its last two, and so on
/// until it is whole.
pub fn spellings(type_name: &str) -> Vec<String> {
    let mut spellings = Vec::new();
    while spellings.last().is_none_or(|last| last != type_name) {
        spellings.push(shortened(type_name, spellings.len() + 1));
    }
    spellings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_in_a_name_grows_by_a_segment_at_a_time() {
        assert_eq!(
            spellings("game::Timer<game::fire::Burn, [u8; 2]>"),
            [
                "Timer<Burn, [u8; 2]>",
                "game::Timer<fire::Burn, [u8; 2]>",
                "game::Timer<game::fire::Burn, [u8; 2]>"
            ]
        );
    }
}

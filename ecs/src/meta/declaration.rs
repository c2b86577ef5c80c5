//! What `#[system]` saw in a function and its attributes.

use super::access::Access;
use super::hash::{hash_text, mix};
use super::name::short_paths;

/// The facts about a system that don't depend on its parameters' types.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Declaration {
    pub name: &'static str,
    pub module: &'static str,
    /// Equal for the same function, whatever its type arguments.
    pub key: u64,
    pub parameters: &'static [&'static str],
    pub serial: bool,
    pub main_thread: bool,
    pub condition: bool,
    /// Whether the function's body has a `for` loop over a query.
    pub loops: bool,
    /// The function's return type, if a schedule can't use that type.
    pub returns: Option<&'static str>,
}

impl Declaration {
    /// A hash that doesn't depend on the rest of the program: of the system's name, its module within its crate,
    /// and its type arguments. `glue` is the type name of the system's `Function`.
    pub(crate) fn stable_id(&self, glue: &str) -> u64 {
        let module = self.module.split_once("::").map_or("", |(_, path)| path);
        let own_name = glue.rsplit_once("__system_").map_or("", |(_, name)| name);
        short_paths(own_name, 1).fold(hash_text(module), |id, piece| mix(id, hash_text(piece)))
    }
}

/// An `after` or a `before`.
#[doc(hidden)]
pub struct Order {
    pub after: bool,
    /// Whether a schedule that doesn't list the target meets the order.
    pub if_listed: bool,
    pub target: OrderTarget,
}

/// The system or group that an [`Order`] names.
#[doc(hidden)]
pub struct OrderTarget {
    pub name: &'static str,
    pub key: u64,
    /// Tells the instances of a generic system apart, by the members that they use.
    pub access: Option<&'static Access>,
}

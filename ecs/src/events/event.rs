//! The trait of events.

use crate::entity::Entity;
use crate::meta::{Home, Name, Saving};

/// A value that can be sent to every reader of its type. Derive it: see
/// [`macro@crate::Event`] for the options.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    label = "not an event",
    note = "add `#[derive(Event)]` to it"
)]
pub trait Event: Send + Sync + Sized + 'static {
    #[doc(hidden)]
    type Home: Home;
    #[doc(hidden)]
    const NAME: Name;
    #[doc(hidden)]
    const CAPACITY: usize = 1 << 20;
    #[doc(hidden)]
    const EXPIRES: bool = false;
    #[doc(hidden)]
    const TRANSIENT: bool = false;
    #[doc(hidden)]
    const SAVING: Saving<Self> = Saving::PLAIN;
}

/// An event with `#[event(target = field)]`, which is addressed to the entity in that field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not addressed to an entity",
    label = "needs an event with a target",
    note = "give `{Self}` a field of type `Entity`, and name it in `#[event(target = field)]`"
)]
pub trait Targeted: Event {
    /// The relation in `bubble = ..`, or `()`.
    #[doc(hidden)]
    type Bubble;

    /// The entity that the event is addressed to.
    fn target(&self) -> Entity;
}

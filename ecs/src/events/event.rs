//! The trait of events.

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
    const TRANSIENT: bool = false;
    #[doc(hidden)]
    const SAVING: Saving<Self> = Saving::PLAIN;
}

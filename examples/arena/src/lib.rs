//! A tank game for two, with rollback netcode. `docs/guide/engines.md` says how to play it.
//!
//! [`game`] is the simulation, and knows nothing of windows or networks. Everything else gives it
//! inputs and looks at its world.

pub mod bot;
pub mod game;
pub mod headless;
pub mod net;
pub mod window;

/// Every error ends up as a message to the player, so none needs a type of its own.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

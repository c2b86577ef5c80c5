//! Diffs, the desync finder, and the explorer through its JSON API. The page's tests are in `browser`.

mod client;
mod desync;
mod diff;
mod editing;
mod game;
mod guards;
mod reading;
mod time_travel;

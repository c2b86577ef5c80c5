//! Checks that `ecs/src` has the shape that docs/reference/architecture.md describes.
//!
//! Each rule returns its violations as lines of text. Its file has tests that make it fire on a
//! small sample, and `library.rs` applies it to the real sources, with their exceptions.

#![cfg(test)]

mod erasure;
mod imports;
mod library;
mod names;
mod sealing;
mod source;
mod tokens;

//! Checks that `ecs/src` has the shape that docs/reference/architecture.md describes.
//!
//! Each rule returns its violations as lines of text. Its file has tests that make it fire on a
//! small sample, and `library.rs` applies it to the real sources, with their exceptions.
//! `manual.rs` checks the links of the Markdown pages in the same way.

#![cfg(test)]

mod erasure;
mod imports;
mod library;
mod manual;
mod names;
mod sealing;
mod source;
mod tokens;

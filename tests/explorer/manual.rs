//! Runs the Rust blocks of the explorer's page of the manual as doctests.

#![cfg(doctest)]

#[doc = include_str!("../../docs/reference/explorer.md")]
mod explorer {}

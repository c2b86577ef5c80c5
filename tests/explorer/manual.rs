//! Runs the Rust blocks of the explorer's page of the manual as doctests.

#![cfg(doctest)]

#[doc = include_str!("../../docs/explorer.md")]
mod explorer {}

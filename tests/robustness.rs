//! The library stays sound when a user's code panics, leaks or lies.

mod faults;
mod soundness;

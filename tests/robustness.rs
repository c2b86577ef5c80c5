//! The library stays sound when a user's code panics, leaks or lies.

mod borrow_tracker;
mod faults;
mod soundness;

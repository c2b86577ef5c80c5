//! A mistake in the body of a loop over a query
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(mut all: Query<&mut Health>) {
    for mut health in all.iter_mut() {
        health.0 = 0.5;
        //= health.0 = 5;
    }
}

fn main() {}

//! Collected references are kept while the query writes
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(mut all: Query<&mut Health>) {
    let before: Vec<_> = all.iter().collect();
    //= let before: Vec<_> = all.iter().map(|health| health.0).collect();
    all.for_each(|health| health.0 += 1);
    drop(before);
}

fn main() {}

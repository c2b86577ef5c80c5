//! `#[system]` on something else
#![allow(unused)]
include!("../game.rs");

#[system]
//=
struct Heal;

fn main() {
    let _ = Heal;
}

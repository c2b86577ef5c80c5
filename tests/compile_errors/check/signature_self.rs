//! A method
#![allow(unused)]
include!("../game.rs");

impl Health {
    #[system]
    //=
    fn heal(&mut self) {}
}

fn main() {}

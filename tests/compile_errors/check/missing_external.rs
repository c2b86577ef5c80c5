//! An external resource may be absent
#![allow(unused)]
include!("../game.rs");

#[derive(Resource)]
#[resource(external)]
struct Window;

#[system]
fn draw(window: Res<Window>) {}
//= fn draw(window: Option<Res<Window>>) {}

fn main() {}

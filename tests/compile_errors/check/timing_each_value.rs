//! `each_value` is on a state with no `Hash`
#![allow(unused)]
include!("../game.rs");

#[derive(Resource, Default)]
//= #[derive(Resource, Default, PartialEq, Eq, Hash)]
enum Screen { #[default] Menu, Level(u32) }
#[derive(Schema)]
#[schema(resources(Screen))]
struct Arcade;

schedule! { Tick for Arcade { #[on_enter(Screen::Level(_), each_value)] load: [] } }

fn main() {}

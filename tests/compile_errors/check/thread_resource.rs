//! A resource isn't `Send + Sync`
#![allow(unused)]
include!("../game.rs");

#[derive(Resource, Default)]
//= #[derive(Resource, Default)] #[resource(main_thread)]
struct Canvas(std::rc::Rc<u32>);

#[derive(Schema)]
#[schema(resources(Canvas))]
struct Race;

#[system]
fn draw(canvas: Res<Canvas>) {}

schedule! { Tick for Race { render: [draw] } }

fn main() {}

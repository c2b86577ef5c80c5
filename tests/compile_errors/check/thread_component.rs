//! A component isn't `Send + Sync`
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
struct Sprite(std::rc::Rc<str>);
//= struct Sprite(std::sync::Arc<str>);

#[derive(Schema)]
#[schema(components(Sprite))]
struct Race;

#[system]
fn draw(sprite: &Sprite) {}

schedule! { Tick for Race { render: [draw] } }

fn main() {}

//! A world with a `main_thread` resource is sent to another thread
#![allow(unused)]
include!("../game.rs");

#[derive(Resource, Default)]
#[resource(main_thread)]
//=
struct Canvas(u32);

#[derive(Schema)]
#[schema(resources(Canvas))]
struct Race;

fn send(_: impl Send) {}

fn main() {
    send(World::<Race>::new());
}

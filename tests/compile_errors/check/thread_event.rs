//! An event isn't `Send + Sync`
#![allow(unused)]
include!("../game.rs");

#[derive(Event)]
struct Said(std::rc::Rc<str>);
//= struct Said(std::sync::Arc<str>);

#[derive(Schema)]
#[schema(events(Said))]
struct Chat;

#[system]
fn listen(said: EventReader<Said>) {}

schedule! { Tick for Chat { update: [listen] } }

fn main() {}

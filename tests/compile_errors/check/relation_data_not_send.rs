//! A link's data is not `Send + Sync`
#![allow(unused)]
include!("../game.rs");

#[derive(Relation, Default)]
#[relation(data)]
struct Rope(std::rc::Rc<f32>);
//= struct Rope(std::sync::Arc<f32>);

fn main() {}

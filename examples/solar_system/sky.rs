//! The bodies, and the systems that move and find them.

use std::borrow::Borrow;
use std::f32::consts::TAU;

use ecs::prelude::*;
use glam::{Affine2, Vec2};

/// From a moon to its planet, or a planet to its star.
#[derive(Relation)]
#[relation(acyclic, cascade)]
pub struct Orbits;

#[derive(Component, PartialEq, Eq, Hash)]
#[component(key)]
pub struct Name(pub &'static str);

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self.0
    }
}

/// A circle, in a frame that turns with the body at its centre.
#[derive(Component, Clone, Copy)]
pub struct Orbit {
    /// In millions of kilometres.
    radius: f32,
    days: f32,
}

/// Where a body is, seen from the one that it orbits.
#[derive(Component, Clone, Copy, Default)]
pub struct Transform(Affine2);

/// Where it is, seen from the star.
#[derive(Component, Clone, Copy, Default)]
pub struct GlobalTransform(pub Affine2);

#[derive(Resource, Default)]
pub struct Day(pub f32);

#[derive(Schema)]
#[schema(components(Name, Orbit, Transform, GlobalTransform), relations(Orbits), resources(Day))]
pub struct Sky;

type Body = (Name, Option<Orbit>, Transform, GlobalTransform);

fn star(name: &'static str) -> Body {
    (Name(name), None, Transform::default(), GlobalTransform::default())
}

fn body(name: &'static str, radius: f32, days: f32) -> Body {
    (Name(name), Some(Orbit { radius, days }), Transform::default(), GlobalTransform::default())
}

/// Returns the star.
pub fn populate(world: &mut World<Sky>) -> Result<Entity, ecs::Error> {
    world.spawn_tree::<Orbits>(WithChildren(
        star("Sun"),
        (
            [body("Venus", 108.0, 225.0)],
            WithChildren(body("Earth", 150.0, 365.0), [body("Moon", 0.384, 29.5)]),
            WithChildren(
                body("Jupiter", 778.0, 4333.0),
                [body("Io", 0.422, 1.77), body("Europa", 0.671, 3.55)],
            ),
        ),
    ))
}

#[system]
fn revolve(transform: &mut Transform, orbit: &Orbit, day: Res<Day>) {
    let turn = Affine2::from_angle(TAU * day.0 / orbit.days);
    transform.0 = turn * Affine2::from_translation(Vec2::X * orbit.radius);
}

#[system(after = revolve)]
fn place(mut bodies: Query<(&Transform, &mut GlobalTransform)>, orbits: Links<Orbits>) {
    bodies.propagate(orbits, Affine2::IDENTITY, |parent, (transform, global)| {
        global.0 = *parent * transform.0;
        global.0
    });
}

schedule! { pub Tick for Sky { update: [revolve, place] } }

/// The distance between two bodies, if both exist.
#[system]
pub fn distance(
    In(ends): In<[&'static str; 2]>,
    names: Lookup<Name>,
    places: Query<&GlobalTransform>,
) -> Option<f32> {
    let [from, to] = ends.map(|name| Some(places.get(names.get(name)?)?.0.translation));
    Some(from?.distance(to?))
}

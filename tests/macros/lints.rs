//! The glue allows what its item allows. Every warning is an error in this test.

use ecs::prelude::*;

mod old {
    use ecs::prelude::*;

    #[deprecated]
    pub type Metres = f32;

    #[deprecated]
    #[derive(Component)]
    pub struct Mana(pub u32);

    #[deprecated]
    #[derive(Resource, Default)]
    pub struct Turns(pub u32);

    #[deprecated]
    #[derive(Event)]
    pub struct Gong;

    #[deprecated]
    #[derive(Relation)]
    pub struct Serves;
}

#[derive(Split, Clone, Copy)]
#[allow(deprecated, non_snake_case, reason = "on the type")]
struct Offset {
    dX: old::Metres,
}

#[derive(Component, Clone, Copy)]
#[component(split)]
#[expect(non_snake_case)]
struct Body {
    Height: f32,
    offset: Offset,
}

#[derive(Component, Clone, Copy)]
struct Speed {
    #[deprecated]
    knots: f32,
    metres: f32,
}

#[derive(Bundle)]
struct Wizard {
    #[cfg_attr(test, allow(deprecated))]
    mana: old::Mana,
    body: Body,
}

#[derive(QueryData)]
#[allow(deprecated, non_snake_case)]
struct Caster<'a> {
    Pool: Mut<'a, old::Mana>,
}

#[derive(SystemParam)]
struct Calendar<'a> {
    #[expect(deprecated)]
    turns: ResMut<'a, old::Turns>,
}

#[derive(Schema)]
#[allow(deprecated)]
#[schema(components(old::Mana, Body, #[cfg(test)] Speed), resources(old::Turns))]
#[schema(events(old::Gong), relations(old::Serves))]
struct Game;

#[system]
#[allow(deprecated)]
fn rest(mut caster: Caster, mut calendar: Calendar, _: EventReader<old::Gong>) {
    caster.Pool.0 += 1;
    calendar.turns.0 += 1;
}

/// Clippy would have `Res` by reference, and `Body` by value.
#[system]
#[inline]
#[allow(deprecated)]
fn measure(body: &Body, turns: Res<old::Turns>) {
    assert!(body.Height > body.offset.dX && turns.0 == 1);
}

#[system]
#[deprecated = "list `rest`"]
fn sleep() {}

#[condition]
#[deprecated]
fn is_night() -> bool {
    true
}

systems! {
    #[allow(deprecated)]
    Night: [#[run_if(is_night)] sleep],
}

schedule! {
    Tick for Game {
        day: [rest, measure],
        #[allow(deprecated)]
        night: [Night, sleep],
    }
}

#[test]
#[expect(deprecated)]
fn a_deprecated_system_warns_where_it_is_named() -> Result<(), ecs::Error> {
    World::<Game>::new().run::<sleep>()
}

#[test]
#[allow(deprecated)]
fn items_with_allowed_lints_run() -> Result<(), ecs::Error> {
    let mut world = World::<Game>::new();
    let body = Body { Height: 2.0, offset: Offset { dX: 0.0 } };
    let wizard =
        world.spawn((Wizard { mana: old::Mana(1), body }, Speed { knots: 2.0, metres: 1.0 }));
    Tick::new().run(&mut world)?;
    assert_eq!(world.get::<old::Mana>(wizard).unwrap().0, 2);
    Ok(())
}

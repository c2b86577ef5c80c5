//! A few ships that fly, shoot and sink.

use ecs::prelude::*;

#[derive(Component, Debug, PartialEq, Eq, Hash)]
#[component(key)]
pub struct Name(&'static str);

#[derive(Component, Clone, Copy, Debug)]
pub struct Position {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Copy, Debug)]
pub struct Velocity {
    x: f32,
    y: f32,
}

#[derive(Component, Debug)]
#[component(track)]
pub struct Hull(pub i32);

#[derive(Component, Debug)]
#[component(toggle)]
pub struct Shield(u32);

#[derive(Component, Debug)]
#[component(sparse)]
pub struct Burning;

/// It has no `Debug`, so the views show only that it is there.
#[derive(Component)]
pub struct Autopilot(fn(Velocity) -> Velocity);

#[derive(Relation)]
pub struct Escorts;

#[derive(Resource, Default)]
pub struct Losses(u32);

#[derive(Event)]
pub struct Sunk;

#[derive(Schema)]
#[schema(components(Name, Position, Velocity, Hull, Shield, Burning, Autopilot))]
#[schema(relations(Escorts), resources(Losses), events(Sunk))]
pub struct Fleet;

#[system]
fn steer(velocity: &mut Velocity, autopilot: &Autopilot) {
    *velocity = autopilot.0(*velocity);
}

#[system]
fn fly(position: &mut Position, velocity: &Velocity) {
    position.x += velocity.x;
    position.y += velocity.y;
}

#[system]
fn recharge(shield: &mut Shield) {
    shield.0 += 1;
}

#[system]
fn burn(hull: &mut Hull, _: With<Burning>) {
    hull.0 -= 4;
}

#[system]
fn sink(
    me: Entity,
    hull: &Hull,
    _: Changed<Hull>,
    mut despawn: Despawn,
    mut sunk: EventWriter<Sunk>,
) {
    if hull.0 <= 0 {
        despawn.despawn(me);
        sunk.send(Sunk);
    }
}

#[system]
fn count_losses(mut sunk: EventReader<Sunk>, mut losses: ResMut<Losses>) {
    losses.0 += sunk.read().count() as u32;
}

#[condition]
fn has_losses(losses: Res<Losses>) -> bool {
    losses.0 > 0
}

#[system]
fn retreat(velocity: &mut Velocity) {
    velocity.x = -velocity.x.abs();
}

schedule! {
    pub Tick for Fleet {
        update: [steer, recharge, burn, fly, sink],
        react: [count_losses, #[run_if(has_losses)] retreat],
    }
}

/// The fleet, and its flagship.
pub fn launch() -> Result<(World<Fleet>, Entity), ecs::Error> {
    let mut world = World::<Fleet>::new();
    let ship = |name, y, hull| {
        (Name(name), Position { x: 0.0, y }, Velocity { x: 1.0, y: 0.0 }, Hull(hull))
    };
    let flagship = world.try_spawn((ship("Aurora", 0.0, 90), Shield(10)))?;
    let turn = Autopilot(|Velocity { x, y }| Velocity { x, y: y + 0.5 });
    for escort in [
        world.try_spawn((ship("Bittern", 2.0, 30), Off(Shield(3)), Burning))?,
        world.try_spawn((ship("Curlew", -2.0, 30), turn))?,
        world.try_spawn((ship("Dunlin", 4.0, 10), Burning))?,
    ] {
        world.link::<Escorts>(escort, flagship)?;
    }
    world.spawn_batch((0..500).map(|n| Position { x: n as f32, y: 9.0 }));
    Ok((world, flagship))
}

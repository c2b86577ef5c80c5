//! `Commands` and observers allocate nothing once their buffers have grown.

use ecs::prelude::*;
use ecs::{Commands, OnAdd, Threading};

use super::{ALLOCATIONS, Fuse, Marker, Position};

#[derive(Schema)]
#[schema(components(Position, Fuse, Marker<0>, Marker<1>), observers(mark))]
struct Game;

#[system]
fn mark(on: OnAdd<Fuse>, mut commands: Commands<Game>) {
    commands.insert(on.entity(), Marker::<0>);
}

#[system]
fn light(mut commands: Commands<Game>) {
    for n in 0..1000 {
        let bomb = commands.spawn(Position::default());
        commands.insert(bomb, Fuse(n));
        commands.exchange::<Marker<0>, _>(bomb, Marker::<1>);
        commands.remove::<(Fuse, Marker<1>)>(bomb);
        commands.despawn(bomb);
    }
}

schedule! { Tick for Game { update: [light] } }

#[test]
fn a_warm_tick_of_commands_and_observers_allocates_nothing() {
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    world.set_threading(Threading::Single);
    tick.run(&mut world).unwrap();
    let before = ALLOCATIONS.get();
    tick.run(&mut world).unwrap();
    assert_eq!((ALLOCATIONS.get() - before, tick.skipped()), (0, &[][..]));
}

use std::collections::HashMap;
use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;

use crate::app;
use crate::plugin::{MirrorOf, Simulation, Translation};
use crate::simulation::Position;

type Places = HashMap<ecs::Entity, [f32; 2]>;

fn ours(app: &App) -> Places {
    let all = app.world().resource::<Simulation>().0.view::<(ecs::Entity, &Position)>();
    all.iter().map(|(entity, at)| (entity, [at.x, at.y])).collect()
}

fn mirrored(app: &mut App) -> Places {
    let mut query = app.world_mut().query::<(&MirrorOf, &Translation)>();
    let places: Places = query.iter(app.world()).map(|(of, at)| (of.0, at.0)).collect();
    assert_eq!(places.len(), query.iter(app.world()).len(), "an entity has two mirrors");
    places
}

#[test]
fn spawns_moves_and_despawns_are_mirrored_in_every_frame() {
    // Frames with no step, with one, and with many.
    for millis in [7, 20, 250] {
        let (mut app, mut most) = (app(Duration::from_millis(millis)), 0);
        for _ in 0..2500 / millis {
            app.update();
            assert_eq!(mirrored(&mut app), ours(&app));
            most = most.max(ours(&app).len());
        }
        assert!(most > 30);
        assert_eq!(mirrored(&mut app).len(), 1, "only the nozzle is left");
    }
}

#[test]
fn an_entity_that_comes_and_goes_within_a_frame_leaves_nothing() {
    let mut app = app(Duration::from_millis(20));
    app.update();
    let world = &mut app.world_mut().resource_mut::<Simulation>().into_inner().0;
    let brief = world.spawn(Position { x: 1.0, y: 1.0 });
    world.despawn(brief).unwrap();
    app.update();
    assert_eq!(mirrored(&mut app), ours(&app));
}

#[test]
fn the_frame_rate_does_not_change_the_result() {
    let after_a_second = |millis| {
        let mut app = app(Duration::from_millis(millis));
        // The first update only starts the clock.
        (0..=1000 / millis).for_each(|_| app.update());
        mirrored(&mut app)
    };
    assert_eq!(after_a_second(8), after_a_second(200));
}

#[test]
fn what_stands_still_is_not_written_again() {
    let mut app = app(Duration::from_millis(20));
    (0..10).for_each(|_| app.update());
    let count = |changed: Query<(), Changed<Translation>>| changed.iter().count();
    let changed = app.world_mut().register_system(count);
    let all = app.world_mut().run_system(changed).unwrap();
    app.update();
    // One drop more, and the nozzle less.
    assert_eq!(app.world_mut().run_system(changed).unwrap(), all);
    assert_eq!(mirrored(&mut app).len(), all + 1);
}

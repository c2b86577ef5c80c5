//! changed_1pct, on the peers that can tell which entities changed. flecs and legion can tell
//! only which tables did, and gecs and brood not at all.

use harness::library::PLAIN;
use harness::{Contender, Value, Workload, changed_percent, size};

use crate::components::{Position, read};

#[derive(Clone, Copy, bevy_ecs::component::Component, shipyard::Component)]
#[track(Modification)]
struct Watched(Position);

/// hecs finds changes by comparing each value with a copy.
impl PartialEq for Watched {
    fn eq(&self, other: &Self) -> bool {
        (self.0.x, self.0.y, self.0.z) == (other.0.x, other.0.y, other.0.z)
    }
}

pub fn contenders(workload: Workload) -> Vec<Contender> {
    match workload {
        Workload::ChangedPercent => vec![on_bevy(), on_hecs(), on_shipyard(), on_vecs()],
        _ => Vec::new(),
    }
}

fn samples() -> impl Iterator<Item = Watched> {
    (0..size::LARGE).map(|index| Watched(Position::sample(index)))
}

fn on_bevy() -> Contender {
    use bevy_ecs::prelude::{Changed, Entity, World};

    let mut world = World::new();
    let handles: Vec<Entity> = world.spawn_batch(samples()).collect();
    let mut all = world.query::<&mut Watched>();
    let mut changed = world.query_filtered::<&Watched, Changed<Watched>>();
    let write = move |world: &mut World, handles: &[Entity]| {
        let mut all = all.query_mut(world);
        handles.iter().for_each(|&entity| all.get_mut(entity).unwrap().0.x += 1.0);
    };
    changed_percent("bevy_ecs", world, &handles, write, move |world| {
        let total = changed.iter(world).map(|it| read(&it.0)).sum();
        world.clear_trackers();
        total
    })
}

fn on_hecs() -> Contender {
    use hecs::{ChangeTracker, Entity, World};

    let mut world = World::new();
    let handles: Vec<Entity> = world.spawn_batch(samples().map(|it| (it,))).collect();
    let mut tracker = ChangeTracker::<Watched>::new();
    let write = |world: &mut World, handles: &[Entity]| {
        let mut all = world.view_mut::<&mut Watched>();
        handles.iter().for_each(|&entity| all.get_mut(entity).unwrap().0.x += 1.0);
    };
    changed_percent("hecs", world, &handles, write, move |world| {
        tracker.track(world).changed().map(|(_, _, it)| read(&it.0)).sum()
    })
}

fn on_shipyard() -> Contender {
    use shipyard::{EntityId, Get, IntoIter, ViewMut, World};

    let mut world = World::new();
    let handles: Vec<EntityId> = world.bulk_add_entity(samples()).collect();
    let write = |world: &mut World, handles: &[EntityId]| {
        let mut all = world.borrow::<ViewMut<Watched>>().unwrap();
        handles.iter().for_each(|&entity| (&mut all).get(entity).unwrap().0.x += 1.0);
    };
    changed_percent("shipyard", world, &handles, write, |world| {
        let all = world.borrow::<ViewMut<Watched>>().unwrap();
        let total = all.modified().iter().map(|it| read(&it.0)).sum();
        all.clear_all_modified();
        total
    })
}

/// The values, and a list of the rows that were written.
fn on_vecs() -> Contender {
    type Rows = (Vec<Watched>, Vec<usize>);

    let write = |(values, written): &mut Rows, rows: &[usize]| {
        rows.iter().for_each(|&row| values[row].0.x += 1.0);
        written.extend(rows);
    };
    let (world, rows) = ((samples().collect(), Vec::new()), Vec::from_iter(0..size::LARGE));
    changed_percent(PLAIN, world, &rows, write, |(values, written)| {
        written.drain(..).map(|row| read(&values[row].0)).sum()
    })
}

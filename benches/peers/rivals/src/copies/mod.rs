//! snapshot, on the peers that can copy a world with its handles; save and load, on hecs.

mod on_hecs;

use harness::copies::checksum;
use harness::library::PLAIN;
use harness::{Contender, Workload, build_and_drop, size};

harness::saved_components!(#[derive(shipyard::Component)]);

pub fn contenders(workload: Workload) -> Vec<Contender> {
    match workload {
        Workload::Snapshot => vec![on_brood(), on_hecs::snapshot(), on_shipyard(), on_vecs()],
        Workload::Save => on_hecs::save(),
        Workload::Load => vec![on_hecs::load()],
        _ => Vec::new(),
    }
}

fn on_brood() -> Contender {
    use brood::entities::{Batch, Null};
    use brood::query::{Views, result};
    use brood::{Query, Registry, World};

    let mut world = World::<Registry!(Position, Velocity)>::new();
    let (positions, velocities): (Vec<_>, Vec<_>) = samples(size::LARGE).unzip();
    let handles = world.extend(Batch::new((positions, (velocities, Null))));
    build_and_drop(
        "brood",
        move || world.clone(),
        move |copy| {
            checksum(&handles, |entity| {
                let mut entry = copy.entry(entity).unwrap();
                let both = entry.query(Query::<Views!(&Position, &Velocity)>::new());
                let result!(pos, vel) = both.unwrap();
                (*pos, *vel)
            })
        },
    )
}

fn on_shipyard() -> Contender {
    use shipyard::sparse_set::SparseSet;
    use shipyard::{Get, View, World};

    let mut world = World::new();
    let handles = Vec::from_iter(world.bulk_add_entity(samples(size::LARGE)));
    world.register_clone::<(SparseSet<Position>, SparseSet<Velocity>)>();
    build_and_drop(
        "shipyard",
        move || world.clone(),
        move |copy| {
            let (pos, vel) = copy.borrow::<(View<Position>, View<Velocity>)>().unwrap();
            checksum(&handles, |entity| (*pos.get(entity).unwrap(), *vel.get(entity).unwrap()))
        },
    )
}

/// Only the columns: a handle is a row.
fn on_vecs() -> Contender {
    let columns: (Vec<_>, Vec<_>) = samples(size::LARGE).unzip();
    let rows = Vec::from_iter(0..size::LARGE);
    build_and_drop(
        PLAIN,
        move || columns.clone(),
        move |(pos, vel)| checksum(&rows, |row| (pos[row], vel[row])),
    )
}

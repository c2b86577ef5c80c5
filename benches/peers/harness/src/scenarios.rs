//! The parts of the structural workloads that are the same on every library.

use crate::{Contender, shuffled, size};

/// Builds a world and drops it.
pub fn build_and_drop<W: 'static>(
    library: &'static str,
    build: impl Fn() -> W + 'static,
    checksum: impl Fn(&mut W) -> u64 + 'static,
) -> Contender {
    Contender::reversible(
        library,
        None,
        move |world| *world = Some(build()),
        |world| *world = None,
        move |world| world.as_mut().map_or(0, &checksum),
    )
}

/// Calls `spawn` with each index, then `despawn` on the handles in shuffled order.
pub fn churn<W: 'static, Handle: Copy + 'static>(
    library: &'static str,
    world: W,
    spawn: impl Fn(&mut W, usize) -> Handle + 'static,
    despawn: impl Fn(&mut W, Handle) + 'static,
    checksum: impl Fn(&mut W) -> u64 + 'static,
) -> Contender {
    churn_by_loop(
        library,
        world,
        move |world, handles| handles.extend((0..size::ENTITIES).map(|index| spawn(world, index))),
        move |world, handles| handles.iter().for_each(|&entity| despawn(world, entity)),
        checksum,
    )
}

/// [`churn`] for a library that has something to do once a loop. `spawn` pushes the handles of the
/// entities that it makes, and `despawn` gets them shuffled.
pub fn churn_by_loop<W: 'static, Handle: Copy + 'static>(
    library: &'static str,
    world: W,
    spawn: impl Fn(&mut W, &mut Vec<Handle>) + 'static,
    despawn: impl Fn(&mut W, &[Handle]) + 'static,
    checksum: impl Fn(&mut W) -> u64 + 'static,
) -> Contender {
    let order = shuffled(size::ENTITIES);
    let mut doomed = Vec::new();
    Contender::reversible(
        library,
        (world, Vec::new()),
        move |(world, handles)| spawn(world, handles),
        move |(world, handles)| {
            doomed.clear();
            doomed.extend(order.iter().map(|&index| handles[index]));
            handles.clear();
            despawn(world, &doomed);
        },
        move |(world, _)| checksum(world),
    )
}

/// `sum` gets the handles shuffled, and adds up what it reads through them.
pub fn random_get<W: 'static, Handle: Copy + 'static>(
    library: &'static str,
    world: W,
    handles: &[Handle],
    mut sum: impl FnMut(&mut W, &[Handle]) -> u64 + 'static,
) -> Contender {
    let order = shuffled(handles.len());
    let handles: Vec<Handle> = order.iter().map(|&index| handles[index]).collect();
    Contender::new(
        library,
        (world, 0),
        move |(world, total)| *total = sum(world, &handles),
        |(_, total)| *total,
    )
}

/// Calls `add` on every entity, then `remove` on every entity.
pub fn add_remove<W: 'static, Handle: Copy + 'static>(
    library: &'static str,
    world: W,
    entities: Vec<Handle>,
    add: impl Fn(&mut W, Handle) + 'static,
    remove: impl Fn(&mut W, Handle) + 'static,
    checksum: impl Fn(&mut W) -> u64 + 'static,
) -> Contender {
    Contender::reversible(
        library,
        (world, entities),
        move |(world, entities)| entities.iter().for_each(|&entity| add(world, entity)),
        move |(world, entities)| entities.iter().for_each(|&entity| remove(world, entity)),
        move |(world, _)| checksum(world),
    )
}

/// Writes one in a hundred of `handles`, in a shuffled order, then visits what changed. `visit`
/// returns the sum of what it read, and is called once beforehand, to pass over the additions.
pub fn changed_percent<W: 'static, Handle: Copy + 'static>(
    library: &'static str,
    mut world: W,
    handles: &[Handle],
    mut write: impl FnMut(&mut W, &[Handle]) + 'static,
    mut visit: impl FnMut(&mut W) -> u64 + 'static,
) -> Contender {
    let chosen = shuffled(handles.len()).into_iter().take(handles.len() / 100);
    let handles: Vec<Handle> = chosen.map(|index| handles[index]).collect();
    visit(&mut world);
    let run = move |(world, total): &mut (W, u64)| {
        write(world, &handles);
        *total = visit(world);
    };
    Contender::new(library, (world, 0), run, |(_, total)| *total)
}

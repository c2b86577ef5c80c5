//! Cloning, saving, loading and hashing a world.

use ecs::prelude::*;
use harness::copies::{checksum, save_or_load};
use harness::library::OURS;
use harness::variant::CLONE_FROM;
use harness::{Contender, Workload, build_and_drop, size};

harness::saved_components!(#[derive(Component)]);

#[derive(Schema)]
#[schema(components(Position, Velocity))]
struct Movers;

pub fn contenders(workload: Workload) -> Vec<Contender> {
    match workload {
        Workload::Snapshot => {
            let (world, checksum) = filled(size::LARGE);
            vec![build_and_drop(OURS, move || world.clone(), checksum)]
        }
        Workload::Save | Workload::Load => {
            let (world, checksum) = filled(size::MILLION);
            let save = |world: &World<Movers>| world.to_bytes().unwrap();
            let load = |bytes: &[u8]| World::from_bytes(bytes).unwrap();
            vec![save_or_load(OURS, workload, world, save, load, checksum)]
        }
        Workload::FastChecksum => hashing(|world| world.fast_checksum().unwrap()),
        Workload::Checksum => hashing(|world| world.checksum().unwrap()),
        _ => Vec::new(),
    }
}

/// The hash of a world, and the snapshot that netcode takes beside it, which must have that hash.
fn hashing(hash: fn(&World<Movers>) -> u64) -> Vec<Contender> {
    let world = || filled(size::CHECKSUMMED).0;
    let hashed =
        Contender::new(OURS, (world(), 0), move |(world, sum)| *sum = hash(world), |(_, sum)| *sum);
    let copied = Contender::new(
        OURS,
        (world(), World::new()),
        |(world, copy)| copy.clone_from(world),
        move |(_, copy)| hash(copy),
    );
    vec![hashed, copied.variant(CLONE_FROM)]
}

/// A world, and the checksum for its copies.
fn filled(count: usize) -> (World<Movers>, impl Fn(&mut World<Movers>) -> u64) {
    let mut world = World::new();
    let handles = Vec::from_iter(world.spawn_batch(samples(count)));
    let of_copy = move |copy: &mut World<Movers>| {
        let view = copy.view::<(&Position, &Velocity)>();
        checksum(&handles, |entity| view.get(entity).map(|(pos, vel)| (*pos, *vel)).unwrap())
    };
    (world, of_copy)
}

//! The loader of the compact form.

#![no_main]

use ecs::World;
use ecs::save::{Scene, Unknown};
use ecs_fuzz::{Game, exercise, later, merge_parts};

/// Mends the length and the checksum, as a forger would, so that the input gets past them.
fn sealed(input: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = input.to_vec();
    bytes.get_mut(12..20)?.copy_from_slice(&(input.len() as u64).to_le_bytes());
    let (checked, checksum) = bytes.split_last_chunk_mut()?;
    *checksum = xxhash_rust::xxh3::xxh3_64(checked).to_le_bytes();
    Some(bytes)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = World::<Game>::from_bytes(input);
    let Some(bytes) = sealed(input) else { return };
    later::exercise(Scene::from_bytes(&bytes, Unknown::Drop));
    let mut world = World::<Game>::new();
    if world.load(&bytes, Unknown::Drop).is_ok() {
        exercise(world);
    }
    let Ok(scene) = Scene::<Game>::from_bytes(&bytes, Unknown::Drop) else { return };
    let mut world = World::from_scene(&scene).unwrap_or_default();
    let before = world.checksum().unwrap();
    if world.merge(&scene).is_err() {
        assert_eq!(world.checksum().unwrap(), before);
    }
    let _ = scene.to_bytes();
    merge_parts(&scene);
});

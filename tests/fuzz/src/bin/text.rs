//! The loaders of the readable form.

#![no_main]

use ecs::World;
use ecs::save::{SaveError, Scene, Unknown};
use ecs_fuzz::{Game, exercise, later, merge_parts};

fn read<S: ecs::Schema>(input: &[u8], unknown: Unknown) -> Result<Scene<S>, SaveError> {
    match input.first() {
        Some(b'(') => Scene::from_ron(input, unknown),
        _ => Scene::from_json(input, unknown),
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    later::exercise(read(input, Unknown::Drop));
    let Ok(scene) = read::<Game>(input, Unknown::Refuse) else { return };
    if let Ok(world) = World::from_scene(&scene) {
        let json = serde_json::to_vec(&world).unwrap();
        let again = World::<Game>::from_scene(&read(&json, Unknown::Refuse).unwrap()).unwrap();
        assert_eq!(again.checksum().unwrap(), world.checksum().unwrap());
        exercise(world);
    }
    merge_parts(&scene);
});

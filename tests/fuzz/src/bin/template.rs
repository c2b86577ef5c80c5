//! The loaders of templates: each input is tried as JSON and as RON.

#![no_main]

use ecs::World;
use ecs::template::Templates;
use ecs_fuzz::{Game, exercise};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for name in ["input.json", "input.ron"] {
        let mut templates = Templates::<Game>::new();
        if let Err(error) = templates.load_bytes(name, input) {
            assert!(error.to_string().contains(name), "{error}");
            assert_eq!(templates.iter().len(), 0);
            continue;
        }
        let mut world = World::new();
        for template in templates.iter().chain(templates.iter()) {
            let before = world.len();
            if world.spawn_template(template, ()).is_err() {
                assert_eq!(world.len(), before);
            }
        }
        exercise(world);
    }
});

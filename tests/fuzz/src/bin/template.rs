//! The loaders of templates: each input is tried as JSON and as RON, and its trees are spawned.

#![no_main]

use ecs::template::{Prototype, Template, Templates};
use ecs::{Error, World};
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
            // A short input can have many huge trees, which would only make the run slow.
            let Some(entities) =
                count_entities(template, MOST_ENTITIES.saturating_sub(world.len()))
            else {
                continue;
            };
            let count = |world: &World<Game>| world.len() - world.view::<&Prototype>().count();
            let (before, instances) = (world.len(), count(&world));
            match world.spawn_template(template, ()) {
                Ok(_) => assert_eq!(count(&world), instances + entities),
                Err(Error::DuplicateKey { .. }) => assert_eq!(world.len(), before),
                Err(error) => panic!("only a key can refuse a template that has loaded: {error}"),
            }
        }
        exercise(world);
    }
});

const MOST_ENTITIES: usize = 2_000;

/// The entities in a template's tree, unless they are more than `most`.
fn count_entities(root: &Template<Game>, most: usize) -> Option<usize> {
    let (mut pending, mut count) = (vec![root], 0);
    while let Some(template) = pending.pop() {
        count = Some(count + 1).filter(|&count| count <= most)?;
        pending.extend(template.parts().children.iter().map(|child| &child.template));
    }
    Some(count)
}

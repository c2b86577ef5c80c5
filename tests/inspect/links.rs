//! The data of links in the views of a world.

use ecs::prelude::*;

#[derive(Relation, Debug, Default)]
#[relation(data, track)]
struct HeldBy {
    #[expect(dead_code, reason = "only the inspector reads it")]
    count: u64,
}
#[derive(Relation, Default)]
#[relation(data, many_to_many)]
struct Secret(#[expect(dead_code, reason = "the inspector lists it")] u8);

#[derive(Schema)]
#[schema(relations(HeldBy, Secret))]
struct Camp;

fn camp() -> (World<Camp>, Entity) {
    let mut world = World::new();
    let [ada, bag, arrows, coins] = [(); 4].map(|()| world.spawn(()));
    for (source, target, count) in [(bag, ada, 1), (arrows, bag, 20), (coins, bag, 300)] {
        world.link_with(source, target, HeldBy { count }).unwrap();
    }
    world.link_with(bag, ada, Secret(3)).unwrap();
    (world, bag)
}

#[test]
fn an_entity_shows_the_data_of_its_links() {
    let (world, bag) = camp();
    let view = world.inspect(bag).unwrap();
    assert_eq!(view.links[0].target_values, ["count: 1"]);
    assert_eq!(view.links[0].source_values, ["count: 20", "count: 300"]);
    assert!(view.links[1].target_values.is_empty());
    let text = view.to_string();
    let rows = ["HeldBy  from 2v1 (count: 20), 3v1 (count: 300)\n", "Secret  to 0v1\n"];
    assert!(rows.iter().all(|row| text.contains(row)), "{text}");
}

#[test]
fn the_memory_and_the_description_cover_the_data() {
    let (mut world, bag) = camp();
    let held = world.memory().components.remove(0);
    assert!((held.count, held.used) == (3, 24) && held.allocated >= 24, "{held:?}");
    world.despawn(bag).unwrap();
    world.shrink_to_fit();
    let held = world.memory().components.remove(0);
    assert_eq!((held.used, held.allocated, held.bookkeeping), (0, 0, 0));

    let text = world.describe().to_string();
    assert!(
        text.lines().any(|line| line.contains("data, track") && line.ends_with("count: u64")),
        "{text}"
    );
}

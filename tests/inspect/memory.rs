use ecs::prelude::*;

use super::zoo::*;

fn spot(n: u32) -> Spot {
    Spot { x: n as f32, y: -(n as f32) }
}

#[test]
fn memory_is_counted_by_component_and_by_table() {
    let mut world = World::<Zoo>::new();
    let gone = world.spawn_batch((0..1000).map(spot)).skip(100);
    world.spawn_batch((0..10).map(|n| (spot(n), Secret(0), Hunger(0))));
    gone.for_each(|entity| world.despawn(entity).unwrap());
    let spots = |world: &World<Zoo>| {
        let memory = world.memory();
        let spot = &memory.components[0];
        let tables = memory.tables.iter().map(|it| (it.rows, it.capacity, it.used, it.allocated));
        ((spot.count, spot.used, spot.allocated), tables.collect::<Vec<_>>())
    };
    // A split column is whole blocks of 64 rows.
    assert_eq!(spots(&world).0, (110, 880, 8 * (1024 + 64)));
    assert_eq!(spots(&world).1[0], (100, 1000, 800, 8 * 1024));
    world.shrink_to_fit();
    let tables = vec![(100, 100, 800, 8 * 128), (10, 10, 90, 8 * 64 + 10)];
    assert_eq!(spots(&world), ((110, 880, 8 * (128 + 64)), tables));
    let memory = world.memory();
    assert_eq!(memory.tables[1].components, ["Spot", "Secret"]);
    let hunger = &memory.components[2];
    assert_eq!(
        (&*hunger.name, hunger.count, hunger.used, hunger.allocated),
        ("Hunger", 10, 80, 80)
    );
}

#[derive(Default)]
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }
}

/// Makes one change, chosen by the dice, and says how it went.
fn churn(world: &mut World<Zoo>, dice: &mut Dice, all: &mut Vec<Entity>, growing: bool) -> String {
    let n = dice.below(400) as u32;
    let [one, other] = [(); 2].map(|()| all.get(dice.below(all.len() + 1)).copied());
    let (Some(one), Some(other)) = (one, other) else {
        all.extend(world.spawn_batch((0..n % 70).map(spot)));
        return format!("{:?}", all.last());
    };
    let result = match dice.below(if growing { 12 } else { 30 }) {
        0 | 1 => world.try_spawn((spot(n), Pen(n % 7), Tag(n))).map(|new| all.push(new)),
        2 => world.insert(one, Notes(vec![n.to_string()])),
        3 => world.insert(one, (Hunger(n.into()), Awake)),
        4 => world.insert(one, (Mood::Mood(n as u8), Pen(n % 5))),
        5 => world.set_enabled::<Awake>(one, n.is_multiple_of(2)),
        6 => world.set_enabled::<Hunger>(one, n.is_multiple_of(2)),
        7 => world.link::<ChildOf>(one, other),
        8 | 9 => world.link::<Knows>(one, other),
        10 => world.discard::<Hunger>(one),
        _ => {
            all.retain(|&entity| entity != one);
            world.despawn(one)
        }
    };
    format!("{result:?}")
}

#[system]
fn mark(me: Entity, _: Changed<Mood>, mut insert: Insert<Raw>, mut count: Local<u32>) {
    *count += 1;
    insert.insert(me, Raw(count.to_string()));
}

schedule! { Watch for Zoo { update: [mark] } }

/// Every value and link, and every order that a user can see.
fn observe(world: &World<Zoo>) -> String {
    let tables: Vec<_> = world.view::<Entity>().iter().collect();
    let sparse: Vec<_> = world.view::<(Entity, &Hunger)>().iter().collect();
    let pen = |n| world.lookup::<Pen>().all(&Pen(n)).collect::<Vec<_>>();
    let pens: Vec<_> = (0..7).map(pen).collect();
    let tags: Vec<_> = (0..400).map(|n| world.lookup::<Tag>().get(&Tag(n))).collect();
    format!("{:?} {tables:?} {sparse:?} {pens:?} {tags:?}", world.sheet())
}

#[test]
fn shrinking_changes_nothing_that_a_program_sees() {
    let history = |shrinks: bool| {
        let (mut world, mut watch) = (World::<Zoo>::new(), Watch::new());
        let (mut dice, mut all, mut seen) = (Dice::default(), Vec::new(), Vec::new());
        let mut spare = World::new();
        for round in 0..6000 {
            seen.push(churn(&mut world, &mut dice, &mut all, round % 2000 < 1400));
            if shrinks && round % 37 == 0 {
                world.shrink_to_fit();
            }
            if round % 500 == 250 {
                // Into a smaller world, and from one.
                spare.clone_from(&world);
                if shrinks {
                    spare.shrink_to_fit();
                    world.clear();
                    world.shrink_to_fit();
                }
                world.clone_from(&spare);
            }
            if round % 100 == 0 {
                watch.run(&mut world).unwrap();
                seen.push(observe(&world));
            }
        }
        seen
    };
    assert!(history(true) == history(false));
}

#[test]
fn removing_empty_tables_changes_no_value_and_no_present_order() {
    let sorted = |world: &World<Zoo>| {
        let mut all: Vec<_> = world.view::<Entity>().iter().collect();
        all.sort();
        Vec::from_iter(all.into_iter().map(|entity| format!("{:?}", world.inspect(entity))))
    };
    let history = |removes: bool| {
        let (mut world, mut dice, mut all) = (World::<Zoo>::new(), Dice::default(), Vec::new());
        let (mut seen, mut removed, mut snapshot) = (Vec::new(), 0, World::new());
        for round in 0..3000 {
            seen.push(churn(&mut world, &mut dice, &mut all, round % 1000 < 600));
            if round % 74 == 0 {
                // Empties some tables, early ones among them.
                for &entity in &all {
                    _ = match round / 74 % 3 {
                        0 => world.discard::<Notes>(entity),
                        1 => world.discard::<Awake>(entity),
                        _ => world.insert(entity, Secret(0)),
                    };
                }
            }
            if removes && round % 37 == 0 {
                let before = observe(&world);
                // A rollback crosses from one numbering of the tables to the other.
                snapshot.clone_from(&world);
                removed += world.remove_empty_tables();
                assert!(observe(&world) == before);
                if round % 3 == 0 {
                    world.clone_from(&snapshot);
                    assert!(observe(&world) == before);
                }
            }
        }
        assert_eq!(removed > 20, removes);
        (seen, sorted(&world))
    };
    assert!(history(true) == history(false));
}

#[test]
fn a_cleared_world_shrinks_to_its_slots() {
    let (mut world, mut dice, mut all) = (World::<Zoo>::new(), Dice::default(), Vec::new());
    for _ in 0..3000 {
        churn(&mut world, &mut dice, &mut all, true);
    }
    let is_in_use =
        |name| world.memory().components.iter().any(|it| it.name == name && it.bookkeeping != 0);
    assert!(
        ["Hunger", "zoo.mood", "Tag", "Pen", "Awake", "ChildOf", "Knows"]
            .into_iter()
            .all(is_in_use)
    );
    world.clear();
    world.shrink_to_fit();
    let memory = world.memory();
    assert_eq!(memory.tables, []);
    for component in &memory.components {
        // A tracked component keeps a bit for each slot.
        let most = if component.name == "zoo.mood" { memory.entities / 100 } else { 0 };
        assert!(component.allocated == 0 && component.bookkeeping <= most, "{component:?}");
    }
}

#[test]
fn tables_that_were_removed_go_into_no_save() {
    #[derive(Component, serde::Serialize, serde::Deserialize)]
    struct Red;
    #[derive(Component, serde::Serialize, serde::Deserialize)]
    struct Blue;
    #[derive(Schema)]
    #[schema(components(Red, Blue))]
    struct Flags;

    let (mut direct, mut roundabout) = (World::<Flags>::new(), World::<Flags>::new());
    direct.spawn(Blue);
    let entity = roundabout.spawn(Red);
    roundabout.insert(entity, Blue).unwrap();
    roundabout.discard::<Red>(entity).unwrap();
    assert_ne!(roundabout.to_bytes().unwrap(), direct.to_bytes().unwrap());
    assert_eq!(roundabout.remove_empty_tables(), 2);
    assert_eq!(roundabout.to_bytes().unwrap(), direct.to_bytes().unwrap());
}

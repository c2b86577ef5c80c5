use super::*;

fn pass_days(world: &mut World<Shore>, days: u32) {
    let mut day = Day::new();
    for _ in 0..days {
        day.run(world).unwrap();
    }
}

fn shore_with_killer_bunny(x: i32) -> (World<Shore>, Entity) {
    let mut world = World::new();
    let killer = world.spawn(KillerBunny::new("Killer Bunny", x));
    (world, killer)
}

#[test]
fn the_killer_bunny_hops_and_kills() {
    let (mut world, killer) = shore_with_killer_bunny(-20);
    let bunny = world.spawn(Bunny::new("Bunny", -14));
    pass_days(&mut world, 1);
    let at = *world.get::<Position>(killer).unwrap();
    assert_eq!((at.x, at.height), (-17, 1));
    assert!(world.contains(bunny));
    pass_days(&mut world, 4);
    assert!(!world.contains(bunny));
}

#[test]
fn the_killer_bunny_cannot_swim() {
    let (mut world, killer) = shore_with_killer_bunny(5);
    let orca = world.spawn(KillerWhale::new("Killer Whale", 5));
    pass_days(&mut world, 3);
    assert_eq!([killer, orca].map(|e| world.get::<Position>(e).unwrap().x), [5, 11]);
}

#[test]
fn poison_hurts_until_it_is_cured() {
    let (mut world, killer) = shore_with_killer_bunny(-5);
    world.insert(killer, Poisoned { days: 3 }).unwrap();
    pass_days(&mut world, 2);
    assert!(world.has::<Poisoned>(killer));
    pass_days(&mut world, 5);
    assert!(!world.has::<Poisoned>(killer));
    assert_eq!(world.get::<Health>(killer).unwrap().0, 7);
}

#[test]
fn blindness_removes_sight_and_spares_the_prey() {
    let (mut world, killer) = shore_with_killer_bunny(-5);
    let bunny = world.spawn(Bunny::new("Bunny", -4));
    world.insert(killer, Blinded).unwrap();
    pass_days(&mut world, 10);
    assert!(!world.has::<Sight>(killer));
    assert!(world.contains(bunny));
}

#[test]
fn things_fall_and_age() {
    let mut world = World::new();
    let at = Position { x: -1, height: 10 };
    let stone = world.spawn((Name("Stone"), at, Falls::default(), Age(0)));
    let heights = [(); 5].map(|()| {
        pass_days(&mut world, 1);
        world.get::<Position>(stone).unwrap().height
    });
    assert_eq!(heights, [9, 7, 4, 0, 0]);
    assert_eq!(world.get::<Age>(stone).unwrap().0, 5);
}

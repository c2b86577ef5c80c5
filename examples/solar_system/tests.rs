use super::*;

fn sky_on(day: f32) -> (World<Sky>, Entity) {
    let mut world = World::new();
    let sun = populate(&mut world).unwrap();
    world.resource_mut::<Day>().0 = day;
    Tick::new().run(&mut world).unwrap();
    (world, sun)
}

#[test]
fn the_moon_goes_round_the_earth_as_that_goes_round_the_sun() {
    for (day, from_the_sun) in [(0.0, 150.384), (14.75, 149.616), (295.0, 150.384)] {
        let (mut world, _) = sky_on(day);
        let mut far = |ends| world.run_with::<distance>(ends).unwrap();
        assert!((far(["Earth", "Moon"]) - 0.384).abs() < 1e-3);
        assert!((far(["Sun", "Moon"]) - from_the_sun).abs() < 1e-3);
    }
    let (world, sun) = sky_on(365.0 / 8.0);
    assert!(chart(&world, sun).contains("  Earth        106.1   106.1\n"));
}

#[test]
fn a_planet_is_despawned_with_its_moons() {
    let (mut world, sun) = sky_on(0.0);
    world.despawn(world.lookup::<Name>().get("Jupiter").unwrap()).unwrap();
    assert_eq!(world.run_with::<distance>(["Sun", "Io"]), None);
    let chart = chart(&world, sun);
    let names: Vec<_> = chart.lines().map(|line| line[..12].trim_end()).collect();
    assert_eq!(names, ["Sun", "  Venus", "  Earth", "    Moon"]);
    assert_eq!(world.len(), 4);
}

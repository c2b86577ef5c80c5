//! `#[cfg]` on fields, parameters and list entries. What is switched off names nothing real.

use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
#[component(split, excludes(#[cfg(not(test))] Nothing))]
struct Size {
    #[cfg(not(test))]
    label: Nothing,
    width: u32,
    #[cfg(test)]
    height: u32,
}

#[derive(Bundle)]
struct Crate(#[cfg(not(test))] Nothing, Size);

#[derive(Resource, Default)]
struct Log(Vec<u32>);

#[derive(Schema)]
#[schema(components(#[cfg(not(test))] Nothing, Size), resources(#[cfg(test)] Log))]
#[schema(include(#[cfg(all(test, not(test)))] Nothing))]
struct Game;

#[derive(QueryData)]
struct Measured<'a> {
    #[cfg(not(test))]
    nothing: Ref<'a, Nothing>,
    size: Ref<'a, Size>,
}

#[derive(SystemParam)]
struct Logger<'a> {
    #[cfg(not(test))]
    nothing: Res<'a, Nothing>,
    log: ResMut<'a, Log>,
}

#[system(before(#[cfg(not(test))] nothing, area))]
fn width(#[cfg(not(test))] nothing: &Nothing, size: &Size, #[cfg(test)] mut log: ResMut<Log>) {
    log.0.push(size.width);
}

#[system]
fn area(measured: Measured, mut logger: Logger) {
    logger.log.0.push(measured.size.width * measured.size.height);
}

#[system]
#[cfg(not(test))]
fn area(nothing: Nothing) {}

systems! {
    #[cfg(not(test))]
    Measuring: [nothing],
    #[cfg(test)]
    Measuring: [#[cfg(not(test))] nothing, area],
}

schedule! {
    Tick for Game {
        #[cfg(not(test))]
        debug: [nothing],
        first: [#[cfg(test)] width, #[cfg(not(test))] parallel[nothing]],
        #[cfg(test)]
        second: [parallel[#[cfg(not(test))] nothing, Measuring]],
    }
}

#[test]
fn only_what_is_switched_on_exists() -> Result<(), ecs::Error> {
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    world.spawn(Crate(Size { width: 2, height: 3 }));
    tick.run(&mut world)?;
    tick.run_stage(Tick::FIRST, &mut world)?;
    assert_eq!(world.resource::<Log>().0, [2, 6, 2]);
    Ok(())
}

//! Public systems, parameters and groups over a private component.

use ecs::prelude::*;

/// What a library would ship.
pub mod library {
    use ecs::prelude::*;

    #[derive(Component)]
    #[component(module = Fuses)]
    struct Fuse(u8);

    /// Public, so that the lints for exported items see what the derive emits.
    #[derive(Component, Clone, Copy, Debug)]
    #[component(split, module = Fuses)]
    pub struct Blast(pub f32, f32);

    /// The module.
    #[derive(Schema, Debug)]
    #[schema(components(Fuse, Blast))]
    pub struct Fuses;

    /// Lights fuses.
    #[derive(SystemParam, Debug)]
    pub struct Lighter<'a>(Spawn<'a, Fuse>);

    impl Lighter<'_> {
        /// Spawns an entity that lasts for this many ticks.
        pub fn light(&mut self, ticks: u8) {
            self.0.spawn(Fuse(ticks));
        }
    }

    /// Shortens fuses at once, beside another parameter.
    #[derive(SystemParam, Debug)]
    pub struct Cutter<'a, P>(pub P, Insert<'a, Fuse>);

    impl<P> Cutter<'_, P> {
        /// Has an entity last for one more tick.
        pub fn cut(&mut self, entity: Entity) {
            self.1.insert(entity, Fuse(1));
        }
    }

    /// Shortens each fuse.
    #[system]
    pub fn burn(fuse: &mut Fuse) {
        fuse.0 -= 1;
    }

    #[system]
    fn explode(me: Entity, fuse: &Fuse, mut despawn: Despawn) {
        if fuse.0 == 0 {
            despawn.despawn(me);
        }
    }

    systems! {
        /// One public system and one private.
        pub Burning: [burn, explode],
    }
}

/// The application.
#[derive(Schema, Debug)]
#[schema(include(library::Fuses))]
pub struct Game;

#[system(before = library::burn)]
fn light(mut lighter: library::Lighter) {
    lighter.light(2);
}

#[system]
fn cut(mut cutter: library::Cutter<Query<Entity>>) {
    let entity = cutter.0.iter().next().unwrap();
    cutter.cut(entity);
}

schedule! {
    /// A public schedule with a private system.
    pub Tick for Game { start: [light], update: [library::Burning] }
}

#[test]
fn a_private_component_stays_behind_its_module() -> Result<(), ecs::Error> {
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    tick.run(&mut world)?;
    assert_eq!(world.len(), 1);
    world.run::<library::Burning>()?;
    assert!(world.is_empty());
    Ok(())
}

#[test]
fn a_private_component_stays_behind_a_generic_parameter() -> Result<(), ecs::Error> {
    let mut world = World::<Game>::new();
    world.run::<light>()?;
    world.run::<cut>()?;
    world.run::<library::Burning>()?;
    assert!(world.is_empty());
    Ok(())
}

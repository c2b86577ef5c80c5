//! Generic components, bundles, resources, parameters, query items and systems.

use std::marker::PhantomData;

use ecs::prelude::*;

trait Element: Send + Sync + 'static {
    const DECAY: u32;
}

enum Fire {}
enum Ice {}

impl Element for Fire {
    const DECAY: u32 = 3;
}

impl Element for Ice {
    const DECAY: u32 = 1;
}

#[derive(Component)]
struct Charge<E: Element = Fire>(u32, PhantomData<E>);

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Trail<T, const N: usize>([T; N])
where
    T: Copy;

#[derive(Bundle)]
struct Orb<E: Element>(Charge<E>, Trail<u32, 2>);

#[derive(Resource)]
struct Lost<E>(u32, PhantomData<E>);

#[derive(Schema)]
#[schema(components(Charge, Charge<Ice>, Trail<u32, 2>), resources(Lost<Fire>, Lost<Ice>))]
struct Game;

#[derive(QueryData)]
struct Charged<'a, E: Element> {
    charge: Mut<'a, Charge<E>>,
}

#[derive(SystemParam)]
struct Ledger<'a, E: Element> {
    lost: ResMut<'a, Lost<E>>,
}

#[system]
fn decay<E>(mut charged: Charged<E>, mut ledger: Ledger<E>)
where
    E: Element,
{
    charged.charge.0 -= E::DECAY;
    ledger.lost.0 += E::DECAY;
}

#[system(after = decay::<E>)]
fn trace<E: Element, const N: usize>(trail: &mut Trail<u32, N>, charge: &Charge<E>)
where
    Trail<u32, N>: Component,
{
    trail.0[N - 1] = charge.0;
}

/// The generic filters are all that makes the two concrete queries disjoint.
#[system]
fn copy<C: Component>(
    from: Query<&Trail<u32, 2>, With<C>>,
    mut to: Query<&mut Trail<u32, 2>, Without<C>>,
) -> Result<(), ecs::Error> {
    let source = from.single()?.0[1];
    to.for_each(|trail| trail.0[0] = source);
    Ok(())
}

schedule! {
    Tick for Game {
        update: [parallel[decay::<Fire>, decay<Ice>], trace::<Fire, 2>, copy::<Charge>],
    }
}

fn orb<E: Element>() -> Orb<E> {
    Orb(Charge(10, PhantomData), Trail([0; 2]))
}

#[test]
fn each_instance_has_its_own_data() -> Result<(), ecs::Error> {
    let resources = (Lost::<Fire>(0, PhantomData), Lost::<Ice>(0, PhantomData));
    let mut world = World::<Game>::with_resources(resources);
    let (fire, ice) = (world.spawn(orb::<Fire>()), world.spawn(orb::<Ice>()));
    Tick::new().run(&mut world)?;
    assert_eq!((world.resource::<Lost<Fire>>().0, world.resource::<Lost<Ice>>().0), (3, 1));
    let trails = [fire, ice].map(|orb| world.get::<Trail<u32, 2>>(orb).unwrap().0);
    assert_eq!(trails, [[0, 7], [7, 0]]);
    Ok(())
}

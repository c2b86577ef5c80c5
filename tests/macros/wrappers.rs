//! Custom parameters that are generic over other parameters.

use std::ops::DerefMut;

use ecs::prelude::*;

#[derive(Component)]
struct Coin(u32);
#[derive(Resource, Default)]
struct Score(u32);
#[derive(Schema)]
#[schema(components(Coin), resources(Score))]
struct Game;

#[derive(SystemParam)]
struct Bare<P>(P);

/// A library's wrapper, with a field of its own.
#[derive(SystemParam)]
struct Counted<'a, P: SystemParam> {
    inner: P,
    runs: Local<'a, u32>,
}

#[derive(SystemParam)]
struct Nested<'a, P: SystemParam, C: Component> {
    counted: Counted<'a, P>,
    all: Query<'a, &'a C>,
}

#[derive(SystemParam)]
struct Scoring<P, Q>
where
    P: DerefMut<Target = Score>,
{
    both: (P, Q),
}

#[derive(SystemParam)]
struct Either<'a, P: SystemParam<Data = ()>> {
    set: ParamSet<'a, (P, ResMut<'a, Score>)>,
}

#[derive(SystemParam)]
struct Mint<'a> {
    spawn: Counted<'a, Bare<Spawn<'a, Coin>>>,
}

#[system]
fn mint(mut mint: Mint) {
    *mint.spawn.runs += 1;
    mint.spawn.inner.0.spawn(Coin(*mint.spawn.runs));
}

#[system]
fn collect(mut nested: Nested<ResMut<Score>, Coin>) {
    nested.counted.inner.0 = nested.all.iter().map(|coin| coin.0).sum();
}

#[system]
fn add_the_count(Scoring { both: (mut score, coins) }: Scoring<ResMut<Score>, Query<&Coin>>) {
    score.0 += coins.iter().map(|_| 100).sum::<u32>();
}

#[system]
fn double(mut either: Either<Res<Score>>) {
    let score = either.set.p0().0;
    either.set.p1().0 += score;
}

schedule! { Tick for Game { early: [mint], late: [collect, add_the_count, double] } }

#[test]
fn a_wrapper_lends_its_parameter_and_keeps_its_state() -> Result<(), ecs::Error> {
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    tick.run(&mut world)?;
    tick.clone().run(&mut world)?;
    assert_eq!(world.resource::<Score>().0, 2 * (1 + 2 + 200));
    Ok(())
}

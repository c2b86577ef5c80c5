//! The borrow tracker of debug builds catches what a fault in the checks, in the plan or in a
//! parameter would let through. No safe program has such a fault, so these tests make their own.
//! Each panics before two borrows really overlap.

#![cfg(debug_assertions)]
#![allow(unsafe_code)]

use std::marker::PhantomData;

use ecs::__private::{
    Access, Caller, Direct, FetchContext, GroupKind, ListEntry, Members, Node, ParamIn, Rate,
    SealedMatcher, StageInfo, StageRun, StateOf, StateTree, Step, count_members, count_steps,
    fetch_termless, plan,
};
use ecs::prelude::*;
use ecs::{Plan, Schedule, SystemIn, Threading};

#[derive(Component)]
#[component(whole)]
struct Health(i32);

#[derive(Component)]
struct Undead;

#[derive(Resource, Default)]
struct Score(u32);

#[derive(Schema)]
#[schema(components(Health, Undead), resources(Score))]
struct Game;

fn world() -> World<Game> {
    let mut world = World::new();
    world.spawn(Health(9));
    world.spawn((Health(0), Undead));
    world
}

/// A parameter that declares the access of `Declared`, and gives the item of `Real`.
struct Lie<'a, Declared, Real: SystemParam>(Real::Item<'a>, PhantomData<Declared>);

impl<Declared, Real: SystemParam> SystemParam for Lie<'_, Declared, Real> {
    type Item<'a> = Lie<'a, Declared, Real>;
    type Data = ();
    type Input = ();
    type State = Real::State;
    type Kind = Direct;
}

// SAFETY: none, which is the point. A system with such a parameter runs alone.
unsafe impl<S: Members, Declared: ParamIn<S>, Real: ParamIn<S>> ParamIn<S, Direct>
    for Lie<'_, Declared, Real>
{
    const ACCESS: &'static Access = Declared::ACCESS;
    const MATCHER: SealedMatcher<()> = SealedMatcher::NONE;

    unsafe fn fetch<'a>(
        state: &'a mut Real::State,
        from: FetchContext<'a>,
        (): (),
    ) -> Self::Item<'a> {
        // SAFETY: nothing else borrows from the world.
        Lie(unsafe { fetch_termless::<S, Real, _>(state, from) }, PhantomData)
    }
}

type Writer = Query<'static, &'static mut Health>;
type Reader = Query<'static, &'static Health>;
type LivingWriter = Query<'static, &'static mut Health, Without<Undead>>;

/// Defines a test of a system with a false parameter, which runs on demand.
macro_rules! lies {
    ($($(#[$expected:meta])? $name:ident: $declared:ty, $real:ty, |$item:ident| $body:expr;)*) => {$(
        #[test]
        $(#[$expected])?
        fn $name() {
            #[system]
            fn liar(lie: Lie<$declared, $real>) {
                #[allow(unused_mut)]
                let mut $item = lie.0;
                $body;
            }
            world().run::<liar>().unwrap();
        }
    )*};
}

lies! {
    a_true_declaration_passes: Writer, Writer, |query| query.for_each(|health| health.0 += 1);
    a_query_that_only_reads_passes: Reader, Writer, |query| assert_eq!(query.iter().map(|it| it.0).sum::<i32>(), 9);

    #[should_panic(expected = "undeclared borrow: one of [\"liar\"] writes Health")]
    a_write_in_a_kernel: Reader, Writer, |query| query.for_each(|health| health.0 += 1);
    #[should_panic(expected = "writes Health")]
    a_write_through_an_iterator: Reader, Writer, |query| query.iter_mut().next().unwrap().0 += 1;
    #[should_panic(expected = "writes Health")]
    a_write_to_slices: Reader, Writer, |query| query.blocks_mut().next().unwrap()[0].0 += 1;
    #[should_panic(expected = "reads Health")]
    a_read: Res<'static, Score>, Reader, |query| query.for_each(|_| {});
    #[should_panic(expected = "writes Health")]
    a_write_outside_the_filter: LivingWriter, Writer, |query| query.for_each(|health| health.0 += 1);
    #[should_panic(expected = "writes a resource")]
    a_write_to_a_resource: Res<'static, Score>, ResMut<'static, Score>, |score| score.0 += 1;
}

/// Defines a schedule of one stage, as `schedule!` does but without its checks.
macro_rules! unchecked_schedule {
    ($name:ident: $group:ty) => {
        struct $name;

        const _: () = {
            const STAGE: ListEntry = ListEntry::new(0, None, <$group as SystemIn<Game>>::NODE);
            const ROOT: &Node = &Node::list(0, GroupKind::InOrder, &[STAGE]);

            // SAFETY: the steps and the state fit each other. The checks are left to the tracker.
            unsafe impl Plan for $name {
                type Schema = Game;
                type State = StateOf<$group>;
                const NAME: &'static str = stringify!($name);
                const STEPS: &'static [Step] =
                    &plan::<{ count_steps(ROOT) }, { count_members::<Game>() }>(ROOT);
                const STAGES: &'static [StageInfo<Game>] =
                    &[StageInfo::nth(ROOT, 0, Rate::EachTick, None)];
                const STAGE_NAMES: &'static [&'static str] = &["update"];

                unsafe fn call_stage(_: usize, state: *mut Self::State, run: StageRun<'_>) {
                    // SAFETY: the only stage has the whole state.
                    unsafe { StateTree::call(state, &mut Caller::new::<Self, 0>(run)) }
                }
            }
        };
    };
}

fn run<P: Plan<Schema = Game>>(threading: Threading) {
    let mut world = world();
    world.set_threading(threading);
    Schedule::<P>::default().run(&mut world).unwrap();
}

/// Generic, so that it isn't checked where it is defined.
#[system]
fn copy<To: Component, From: Component>(_to: Query<&mut To>, _from: Query<&From>) {}

#[system]
fn write<C: Component>(_all: Query<&mut C>) {}

#[system]
fn write_living(mut living: Query<&mut Health, Without<Undead>>) {
    living.for_each(|health| health.0 += 1);
}

#[system]
fn write_undead(mut undead: Query<&mut Health, With<Undead>>) {
    undead.for_each(|health| health.0 -= 1);
}

#[system]
fn write_secretly(mut lie: Lie<Query<'static, &'static mut Undead>, Writer>) {
    lie.0.for_each(|health| health.0 += 1);
}

#[system]
fn count(mut score: ResMut<Score>) {
    score.0 += 1;
}

systems! {
    Aliasing: [copy<Health, Health>],
    Overlapping: [parallel[write<Health>, write_undead]],
    Disjoint: [parallel[write_living, write_undead]],
    Secret: [write_secretly, count],
}

unchecked_schedule!(AliasingTick: Aliasing);
unchecked_schedule!(OverlappingTick: Overlapping);
unchecked_schedule!(DisjointTick: Disjoint);
unchecked_schedule!(SecretTick: Secret);

#[test]
#[should_panic(expected = "overlapping borrows of `Health` in [\"copy\", \"copy\"]")]
fn two_parameters_of_one_system_overlap() {
    run::<AliasingTick>(Threading::Single);
}

#[test]
#[should_panic(expected = "overlapping borrows of `Health` in [\"write_undead\", \"write\"]")]
fn two_systems_of_one_wave_overlap() {
    run::<OverlappingTick>(Threading::Always);
}

#[test]
fn systems_that_are_disjoint_by_their_filters_pass() {
    run::<DisjointTick>(Threading::Always);
}

#[test]
#[should_panic(expected = "one of [\"write_secretly\"] writes Health")]
fn an_undeclared_write_in_a_direct_call() {
    run::<SecretTick>(Threading::Single);
}

#[test]
#[should_panic(expected = "one of [\"write_secretly\", \"count\"] writes Health")]
fn an_undeclared_write_in_a_wave() {
    run::<SecretTick>(Threading::Always);
}

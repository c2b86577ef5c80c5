//! The workloads that are run in one layout only.

use ecs::prelude::*;
use harness::library::OURS;
use harness::ordinary::size::{ENTITIES, PARTICLES, TAGGED};
use harness::ordinary::{self, combine, has_tag, is_disabled, is_frozen, stiffness_table};
use harness::{Contender, Value, Workload, variant};

harness::loop_components!(
    #[derive(Component)],
    toggled: #[component(toggle)],
    sparse: #[component(sparse)],
    tracked: #[component(track)]
);

#[derive(Resource, Default)]
struct Stiffness(Vec<f32>);

#[derive(Resource, Default)]
struct Total(usize);

#[derive(Event)]
struct Rang(u32);

#[derive(Schema)]
#[schema(
    components(
        Position, Velocity, Wide, Particle, Engine, Watched, Frozen, Lifetime, Alarm, Spring,
        Material, Tag<0>, Tag<1>, Tag<2>, Tag<3>, Tag<4>, Tag<5>, Tag<6>, Tag<7>,
    ),
    resources(Stiffness, Total),
    events(Rang)
)]
struct Game;

pub fn contenders(workload: Workload) -> Vec<Contender> {
    use Workload::*;

    let contender = match workload {
        ForLoop => one_table!(Game, ENTITIES, [Position, Velocity], [looping], Position),
        ForLoopWide => one_table!(Game, ENTITIES, [Wide, Velocity], [looping_wide], Wide),
        Toggled => toggled(),
        WithoutSparse => without_sparse(),
        TrackedWrite => tracked_write(),
        MayDespawn => may_despawn(),
        MaySend => may_send(),
        ScalarAssert => one_table!(Game, ENTITIES, [Spring], [swinging_or_panicking], Spring),
        ScalarLookup => scalar_lookup(),
        ScalarResult => one_table!(Game, ENTITIES, [Spring], [swinging_or_failing], Spring),
        RareBranch => one_table!(Game, ENTITIES, [Wide], [rewriting_rarely], Wide),
        FusedMultiply => return fused_multiply(),
        HelperCall => one_table!(Game, ENTITIES, [Wide], [calling_helper], Wide),
        SmallTables => small_tables(),
        Chain => chain(),
        ManyWorlds => crate::many_worlds::contender(),
        _ => return Vec::new(),
    };
    vec![contender]
}

#[system]
fn looping(mut query: Query<(&mut Position, &Velocity)>) {
    for (mut pos, vel) in query.iter_mut() {
        advance(&mut pos, &vel);
    }
}

#[system]
fn looping_wide(mut query: Query<(&mut Wide, &Velocity)>) {
    for (mut wide, vel) in query.iter_mut() {
        advance_one_field(&mut wide, &vel);
    }
}

#[system]
fn thrusting(pos: &mut Position, engine: &Engine) {
    thrust(pos, engine);
}

fn toggled() -> Contender {
    let mut world = new_world!(Game);
    let entities: Vec<Entity> = spawn_samples!(world, ENTITIES, [Position, Engine]).collect();
    for index in (0..ENTITIES).filter(|&index| is_disabled(index)) {
        world.set_enabled::<Engine>(entities[index], false).unwrap();
    }
    Contender::new(OURS, world, tick!(Game, [thrusting]), |world| checksum!(world, Position))
}

#[system]
fn advancing_unfrozen(pos: &mut Position, vel: &Velocity, _: Without<Frozen>) {
    advance(pos, vel);
}

fn without_sparse() -> Contender {
    let mut world = new_world!(Game);
    let entities: Vec<Entity> = spawn_samples!(world, ENTITIES, [Position, Velocity]).collect();
    for index in (0..ENTITIES).filter(|&index| is_frozen(index)) {
        world.insert(entities[index], Frozen).unwrap();
    }
    let tick = tick!(Game, [advancing_unfrozen]);
    Contender::new(OURS, world, tick, |world| checksum!(world, Position))
}

#[system]
fn advancing_watched(pos: &mut Watched, vel: &Velocity) {
    advance_watched(pos, vel);
}

#[system]
fn counting_changed(_: Changed<Watched>, mut total: ResMut<Total>) {
    total.0 += 1;
}

fn tracked_write() -> Contender {
    let mut world = new_world!(Game);
    spawn_samples!(world, ENTITIES, [Watched, Velocity]);
    let mut count = tick!(Game, [counting_changed]);
    let count_changed = move |world: &mut World<Game>| {
        count(world);
        std::mem::take(&mut world.resource_mut::<Total>().0)
    };
    let write = tick!(Game, [advancing_watched]);
    ordinary::tracked_write(OURS, world, write, count_changed, |world| checksum!(world, Watched))
}

#[system]
fn expiring(me: Entity, lifetime: &mut Lifetime, mut commands: Despawn) {
    if expires(lifetime) {
        commands.despawn(me);
    }
}

fn may_despawn() -> Contender {
    let mut world = new_world!(Game);
    spawn_samples!(world, ENTITIES, [Lifetime]);
    ordinary::may_despawn(
        OURS,
        world,
        tick!(Game, [expiring]),
        |world| world.len(),
        |world| _ = world.spawn(NEWBORN),
        |world| checksum!(world, Lifetime),
    )
}

#[system]
fn ringing(alarm: &mut Alarm, mut events: EventWriter<Rang>) {
    if rings(alarm) {
        events.send(Rang(alarm.period));
    }
}

#[system]
fn listening(mut events: EventReader<Rang>, mut total: ResMut<Total>) {
    total.0 += events.read().map(|rang| rang.0 as usize).sum::<usize>();
}

fn may_send() -> Contender {
    let mut world = new_world!(Game);
    spawn_samples!(world, ENTITIES, [Alarm]);
    Contender::new(OURS, world, tick!(Game, [ringing, listening]), |world| {
        combine([checksum!(world, Alarm), world.resource::<Total>().0 as u64])
    })
}

#[system]
fn swinging_or_panicking(spring: &mut Spring) {
    swing_or_panic(spring);
}

#[system]
fn swinging_or_failing(spring: &mut Spring) -> Result<(), &'static str> {
    swing_or_fail(spring)
}

#[system]
fn swinging_by_table(spring: &mut Spring, material: &Material, table: Res<Stiffness>) {
    swing_by_table(spring, material, &table.0);
}

fn scalar_lookup() -> Contender {
    let mut world = new_world!(Game);
    world.resource_mut::<Stiffness>().0 = stiffness_table();
    spawn_samples!(world, ENTITIES, [Spring, Material]);
    Contender::new(OURS, world, tick!(Game, [swinging_by_table]), |world| checksum!(world, Spring))
}

#[system]
fn swinging(spring: &mut Spring) {
    swing(spring, spring.stiffness);
}

#[system]
fn swinging_fused(spring: &mut Spring) {
    swing_fused(spring);
}

fn fused_multiply() -> Vec<Contender> {
    let fused = one_table!(Game, ENTITIES, [Spring], [swinging_fused], Spring);
    let plain = one_table!(Game, ENTITIES, [Spring], [swinging], Spring);
    vec![fused, plain.variant(variant::PLAIN_SPRING)]
}

#[system]
fn rewriting_rarely(wide: &mut Wide) {
    rewrite_rarely(wide);
}

#[system]
fn calling_helper(wide: &mut Wide) {
    helper(wide);
}

#[system]
pub fn advancing(pos: &mut Position, vel: &Velocity) {
    advance(pos, vel);
}

fn small_tables() -> Contender {
    fn tag<const NUMBER: u32>(index: usize) -> Option<Tag<NUMBER>> {
        has_tag(index, NUMBER).then_some(Tag)
    }

    let mut world = new_world!(Game);
    for index in 0..TAGGED {
        let low = (tag::<0>(index), tag::<1>(index), tag::<2>(index), tag::<3>(index));
        let high = (tag::<4>(index), tag::<5>(index), tag::<6>(index), tag::<7>(index));
        world.spawn((Position::sample(index), Velocity::sample(index), low, high));
    }
    Contender::new(OURS, world, tick!(Game, [advancing]), |world| checksum!(world, Position))
}

#[system]
fn accelerating(particle: &mut Particle) {
    accelerate(particle);
}

#[system]
fn dragging(particle: &mut Particle) {
    drag(particle);
}

#[system]
fn integrating(particle: &mut Particle) {
    integrate(particle);
}

#[system]
fn confining(particle: &mut Particle) {
    confine(particle);
}

#[system]
fn growing_older(particle: &mut Particle) {
    grow_older(particle);
}

fn chain() -> Contender {
    let mut world = new_world!(Game);
    spawn_samples!(world, PARTICLES, [Particle]);
    let tick = tick!(Game, [accelerating, dragging, integrating, confining, growing_older]);
    Contender::new(OURS, world, tick, |world| checksum!(world, Particle))
}

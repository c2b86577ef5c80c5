//! The workloads that are written alike on every peer. The parent module gives `NAME`, `PeerWorld`
//! and these macros, in which `Table` is the archetype's name for gecs:
//!
//! - `spawn!(world, Table, indices, [components])`
//! - `checksum!(world, Component)`
//! - `system!(world, Table, step(written; read; extra))`, a closure over a world and the extra
//!   argument, which loops over slices if `BY_SLICES` is true

use harness::ordinary::size::{ENTITIES, LARGE_FRAME, PARTICLES, SMALL_FRAME, WORLDS};
use harness::ordinary::{self, Screen, combine, indices_in_world, is_disabled, is_frozen};

use super::*;
use crate::components::frame::*;
use crate::components::{Position, Velocity};

/// The contender for one system over one table of samples.
macro_rules! one_table {
    ($Table:ident, $held:tt, $step:ident $terms:tt, $Checked:ident) => {{
        let mut world = PeerWorld::default();
        spawn!(world, $Table, 0..ENTITIES, $held);
        let run = system!(world, $Table, $step $terms);
        Contender::new(NAME, world, run, |world| checksum!(world, $Checked))
    }};
}

pub fn contender<const BY_SLICES: bool>(workload: Workload) -> Option<Contender> {
    use Workload::*;

    Some(match workload {
        SmallFrame => frame::<BY_SLICES>(SMALL_FRAME),
        LargeFrame => frame::<BY_SLICES>(LARGE_FRAME),
        EnumField => one_table!(Mortals, [Health], suffer(health: Health;), Health),
        OptionField => {
            one_table!(Missiles, [Missile, Velocity2], fly(it: Missile; vel: Velocity2), Missile)
        }
        Toggled => toggled::<BY_SLICES>(),
        WithoutSparse => without_sparse::<BY_SLICES>(),
        TrackedWrite => tracked_write::<BY_SLICES>(),
        MaySend => may_send::<BY_SLICES>(),
        ScalarAssert => one_table!(Springs, [Spring], swing_or_panic(spring: Spring;), Spring),
        ScalarLookup => scalar_lookup::<BY_SLICES>(),
        ScalarResult => scalar_result::<BY_SLICES>(),
        RareBranch => one_table!(Wides, [Wide], rewrite_rarely(wide: Wide;), Wide),
        FusedMultiply => one_table!(Springs, [Spring], swing_fused(spring: Spring;), Spring),
        HelperCall => one_table!(Wides, [Wide], helper(wide: Wide;), Wide),
        // Both ways wait on memory alike, and a second world would take seconds to fill and check.
        Chain if BY_SLICES => chain::<BY_SLICES>(),
        ManyWorlds => many_worlds::<BY_SLICES>(),
        _ => return None,
    })
}

fn frame<const BY_SLICES: bool>(count: usize) -> Contender {
    let mut world = PeerWorld::default();
    spawn!(world, Actors, 0..count, [Position2, Velocity2, Data, Player, Health, Damage, Sprite]);
    let mut travelling = system!(world, Actors, travel(pos: Position2; vel: Velocity2));
    let mut updating_data = system!(world, Actors, update_data(data: Data;));
    let mut wandering = system!(world, Actors, wander(vel: Velocity2, data: Data; pos: Position2));
    let mut updating_health = system!(world, Actors, update_health(health: Health;));
    let mut taking_damage = system!(world, Actors, take_damage(health: Health; damage: Damage));
    let mut choosing_sprite =
        system!(world, Actors, choose_sprite(sprite: Sprite; player: Player, health: Health));
    let mut plotting =
        system!(world, Actors, plot(; pos: Position2, sprite: Sprite; screen: &mut Screen));
    let run = move |(world, screen): &mut (PeerWorld, Screen)| {
        travelling(world);
        updating_data(world);
        wandering(world);
        updating_health(world);
        taking_damage(world);
        choosing_sprite(world);
        plotting(world, screen);
    };
    Contender::new(NAME, (world, Screen::default()), run, |(world, screen)| {
        combine([
            checksum!(world, Position2),
            checksum!(world, Velocity2),
            checksum!(world, Data),
            checksum!(world, Health),
            checksum!(world, Sprite),
            screen.digest(),
        ])
    })
}

/// An entity whose engine is disabled has none.
fn toggled<const BY_SLICES: bool>() -> Contender {
    let mut world = PeerWorld::default();
    spawn!(world, Driven, (0..ENTITIES).filter(|&it| !is_disabled(it)), [Position, Engine]);
    spawn!(world, Parked, (0..ENTITIES).filter(|&it| is_disabled(it)), [Position]);
    let run = system!(world, Driven, thrust(pos: Position; engine: Engine));
    Contender::new(NAME, world, run, |world| checksum!(world, Position))
}

/// The frozen entities are in a table of their own.
fn without_sparse<const BY_SLICES: bool>() -> Contender {
    let mut world = PeerWorld::default();
    spawn!(world, Movers, (0..ENTITIES).filter(|&it| !is_frozen(it)), [Position, Velocity]);
    spawn!(world, Statues, (0..ENTITIES).filter(|&it| is_frozen(it)), [Position, Velocity, Frozen]);
    let run = system!(world, Movers without Frozen, advance(pos: Position; vel: Velocity));
    Contender::new(NAME, world, run, |world| checksum!(world, Position))
}

/// The loop writes the tick's number into a column of stamps.
fn tracked_write<const BY_SLICES: bool>() -> Contender {
    #[inline]
    fn write(pos: &mut Watched, stamp: &mut Stamp, vel: &Velocity, now: u32) {
        advance_watched(pos, vel);
        stamp.0 = now;
    }

    #[inline]
    fn count(stamp: &Stamp, (now, changed): &mut (u32, usize)) {
        *changed += usize::from(stamp.0 == *now);
    }

    let mut world = PeerWorld::default();
    spawn!(world, Stamped, 0..ENTITIES, [Watched, Stamp, Velocity]);
    let mut writing =
        system!(world, Stamped, write(pos: Watched, stamp: Stamp; vel: Velocity; now: u32));
    let mut counting = system!(world, Stamped, count(; stamp: Stamp; tally: &mut (u32, usize)));
    ordinary::tracked_write(
        NAME,
        (world, 0),
        move |(world, now)| {
            *now += 1;
            writing(world, *now);
        },
        move |(world, now)| {
            let mut tally = (*now, 0);
            counting(world, &mut tally);
            tally.1
        },
        |(world, _)| checksum!(world, Watched),
    )
}

/// The events go through a `Vec`.
fn may_send<const BY_SLICES: bool>() -> Contender {
    #[inline]
    fn ring(alarm: &mut Alarm, events: &mut Vec<u32>) {
        if rings(alarm) {
            events.push(alarm.period);
        }
    }

    let (mut world, mut events) = (PeerWorld::default(), Vec::new());
    spawn!(world, Alarms, 0..ENTITIES, [Alarm]);
    let mut ringing = system!(world, Alarms, ring(alarm: Alarm; ; events: &mut Vec<u32>));
    let run = move |(world, total): &mut (PeerWorld, u64)| {
        ringing(world, &mut events);
        *total += events.drain(..).map(u64::from).sum::<u64>();
    };
    Contender::new(NAME, (world, 0), run, |(world, total)| {
        combine([checksum!(world, Alarm), *total])
    })
}

fn scalar_lookup<const BY_SLICES: bool>() -> Contender {
    let (mut world, table) = (PeerWorld::default(), ordinary::stiffness_table());
    spawn!(world, Coils, 0..ENTITIES, [Spring, Material]);
    let mut swinging =
        system!(world, Coils, swing_by_table(spring: Spring; material: Material; table: &[f32]));
    Contender::new(
        NAME,
        world,
        move |world| swinging(world, &table),
        |world| checksum!(world, Spring),
    )
}

/// As in our schedule, an error doesn't stop the loop, and the first one is kept.
fn scalar_result<const BY_SLICES: bool>() -> Contender {
    #[inline]
    fn step(spring: &mut Spring, first_error: &mut Option<&'static str>) {
        if let Err(error) = swing_or_fail(spring) {
            first_error.get_or_insert(error);
        }
    }

    let mut world = PeerWorld::default();
    spawn!(world, Springs, 0..ENTITIES, [Spring]);
    let mut swinging =
        system!(world, Springs, step(spring: Spring; ; first_error: &mut Option<&'static str>));
    let run = move |world: &mut PeerWorld| {
        let mut first_error = None;
        swinging(world, &mut first_error);
        assert_eq!(first_error, None);
    };
    Contender::new(NAME, world, run, |world| checksum!(world, Spring))
}

fn chain<const BY_SLICES: bool>() -> Contender {
    let mut world = PeerWorld::default();
    spawn!(world, Particles, 0..PARTICLES, [Particle]);
    let mut accelerating = system!(world, Particles, accelerate(it: Particle;));
    let mut dragging = system!(world, Particles, drag(it: Particle;));
    let mut integrating = system!(world, Particles, integrate(it: Particle;));
    let mut confining = system!(world, Particles, confine(it: Particle;));
    let mut growing_older = system!(world, Particles, grow_older(it: Particle;));
    let run = move |world: &mut PeerWorld| {
        accelerating(world);
        dragging(world);
        integrating(world);
        confining(world);
        growing_older(world);
    };
    Contender::new(NAME, world, run, |world| checksum!(world, Particle))
}

fn many_worlds<const BY_SLICES: bool>() -> Contender {
    let arena = |number| {
        let mut world = PeerWorld::default();
        spawn!(world, Movers, indices_in_world(number), [Position, Velocity]);
        let mut falling = system!(world, Movers, fall(vel: Velocity;));
        let mut advancing = system!(world, Movers, advance(pos: Position; vel: Velocity));
        let mut landing = system!(world, Movers, land(vel: Velocity; pos: Position));
        let tick = move |world: &mut PeerWorld| {
            falling(world);
            advancing(world);
            landing(world);
        };
        (world, tick)
    };
    Contender::new(
        NAME,
        Vec::from_iter((0..WORLDS).map(arena)),
        |arenas| arenas.iter_mut().for_each(|(world, tick)| tick(world)),
        |arenas| combine(arenas.iter_mut().map(|(world, _)| checksum!(world, Position))),
    )
}

//! A simulation that uses everything at once, and in which any slip changes the outcome.

use ecs::mpi::{Cluster, Ghosts, GlobalId, Grid, Located, Mail, Shard, To};
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

const SIDE: i64 = 24;
const SIGHT: i64 = 3;
const FIRST_FISH: u64 = 90;

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot([i64; 3]);
/// A hash of all that has happened to a fish, in order.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memory(u64);
#[derive(Serialize, Deserialize)]
pub struct Splash(u64);

impl Located<3> for Spot {
    fn location(&self) -> [f64; 3] {
        self.0.map(|at| at as f64)
    }
}

impl Memory {
    fn note(&mut self, what: u64) {
        self.0 = xxhash_rust::xxh3::xxh3_64_with_seed(&what.to_le_bytes(), self.0);
    }

    fn spot(self) -> Spot {
        Spot([8, 24, 40].map(|shift| (self.0 >> shift) as i64 % SIDE))
    }
}

#[derive(Schema)]
#[schema(components(GlobalId, Spot, Memory), events(To<Splash>))]
#[schema(resources(Ghosts<Spot>, Mail<Splash>))]
pub struct Pond;

#[system]
fn listen(id: &GlobalId, memory: &mut Memory, mail: Res<Mail<Splash>>) {
    mail.to(*id).for_each(|splash| memory.note(splash.0));
}

#[system]
fn splash(
    at: &Spot,
    memory: &Memory,
    own: Query<(&GlobalId, &Spot)>,
    ghosts: Res<Ghosts<Spot>>,
    mut post: EventWriter<To<Splash>>,
) {
    let ghosts = ghosts.iter().map(|(id, spot)| (id, *spot));
    for (id, spot) in own.iter().map(|(id, spot)| (*id, *spot)).chain(ghosts) {
        if (0..3).all(|axis| (spot.0[axis] - at.0[axis] + SIGHT).rem_euclid(SIDE) <= 2 * SIGHT) {
            post.send(To(id, Splash(memory.0)));
        }
    }
    if memory.0.is_multiple_of(5) {
        post.send(To(GlobalId::new(memory.0 / 5 % FIRST_FISH), Splash(!memory.0)));
    }
}

#[system]
fn swim(at: &mut Spot, memory: &mut Memory, time: Time) {
    memory.note(time.ticks());
    let (Spot(dice), leaps) = (memory.spot(), memory.0.is_multiple_of(9));
    let step = |axis: usize| (at.0[axis] + dice[axis] % 3 - 1).rem_euclid(SIDE);
    at.0 = if leaps { dice } else { std::array::from_fn(step) };
}

#[system]
fn breed(
    me: Entity,
    (id, at, memory): (&GlobalId, &Spot, &Memory),
    time: Time,
    mut young: Spawn<(GlobalId, Spot, Memory)>,
    mut dead: Despawn,
) {
    match memory.0 % 47 {
        0 => drop(young.spawn((id.child(time.ticks()), *at, Memory(!memory.0)))),
        1 => dead.despawn(me),
        _ => {}
    }
}

schedule! { Tick for Pond { update: [listen, splash, swim, breed] } }

pub struct Run<'c> {
    pub world: World<Pond>,
    pub shard: Shard<'c, Pond, Grid<Spot, 3>>,
    tick: Tick,
    cluster: &'c Cluster,
    pub undelivered: usize,
}

impl<'c> Run<'c> {
    pub fn new(cluster: &'c Cluster) -> Self {
        let grid = Grid::new([0.0; 3], [SIDE as f64; 3], SIGHT as f64, cluster.size()).unwrap();
        let builder = Shard::builder(cluster, grid.wrapping()).mirror::<Spot>().route::<Splash>();
        let mut world = World::new();
        let mut shard = builder.build(&mut world).unwrap();
        for number in 0..FIRST_FISH {
            let mut memory = Memory(0);
            memory.note(number);
            if shard.owns(&memory.spot()) {
                world.try_spawn((GlobalId::new(number), memory.spot(), memory)).unwrap();
            }
        }
        shard.exchange(&mut world).unwrap();
        Self { world, shard, tick: Tick::new(), cluster, undelivered: 0 }
    }

    pub fn advance(mut self, ticks: u64) -> Self {
        for _ in 0..ticks {
            let exchanged = self.shard.step(&mut self.world, |world| self.tick.run(world));
            self.undelivered += exchanged.unwrap().undelivered;
        }
        self
    }

    /// Those of all ranks.
    pub fn fish(&self) -> Vec<(GlobalId, Spot, Memory)> {
        let own = self.world.view::<(&GlobalId, &Spot, &Memory)>();
        let own: Vec<_> = own.iter().map(|(id, at, memory)| (*id, *at, *memory)).collect();
        assert!(own.iter().all(|(_, at, _)| self.shard.owns(at)));
        assert_eq!(own.len(), self.world.len());
        let mut all = self.cluster.gather(&own).unwrap().concat();
        all.sort_by_key(|fish| fish.0);
        all
    }
}

#[test]
fn the_outcome_is_the_same_on_any_number_of_ranks() {
    crate::job::on_ranks(&[1, 2, 3, 8], |cluster, _| {
        let alone = Cluster::alone();
        let (expected, run) = (Run::new(&alone).advance(30), Run::new(&cluster).advance(30));
        assert_eq!((run.fish(), run.undelivered), (expected.fish(), expected.undelivered));

        let young = run.fish().iter().filter(|fish| fish.0 > GlobalId::new(u64::MAX)).count();
        assert!(young > 10 && run.undelivered > 10, "{young} young, {} lost", run.undelivered);
    });
}

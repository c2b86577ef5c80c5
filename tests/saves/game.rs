//! A world with every kind of member, and a schedule that stirs it and logs all that it sees.

use std::time::Duration;

use ecs::prelude::*;

use super::forms::data;

data! {
    #[derive(Component, Copy)]
    #[component(split, track)]
    pub struct Position { pub x: f32, pub y: f32 }
    #[derive(Component)]
    pub struct Name(pub String);
    #[derive(Component)]
    #[component(toggle)]
    pub struct Fuse(pub u32);
    #[derive(Component)]
    #[component(sparse, requires(Position))]
    pub struct Poison(pub u32);
    #[derive(Component)]
    #[component(sparse, toggle, track, previous)]
    pub struct Aura(pub String);
    #[derive(Component, Eq, Hash)]
    #[component(key)]
    pub struct Slug(pub String);
    #[derive(Component, Eq, Hash)]
    #[component(index)]
    pub struct Team(pub u32);
    #[derive(Component)]
    #[component(excludes(Team))]
    pub struct Ghost;
    #[derive(Component)]
    pub struct Foe(pub Entity);
    #[derive(Resource, Default)]
    pub struct Log(pub Vec<String>);
    #[derive(Resource, Default)]
    pub struct Dice(pub u64);
    #[derive(Event)]
    pub struct Hit(pub u32);
}

#[derive(Component, Clone)]
#[component(transient)]
pub struct Mesh;
#[derive(Resource, Clone, Default)]
#[resource(transient)]
pub struct Scratch(pub u32);
#[derive(Resource)]
#[resource(external)]
pub struct Window(pub u32);
#[derive(Relation)]
#[relation(acyclic, cascade)]
pub struct ChildOf;
#[derive(Relation)]
#[relation(many_to_many)]
pub struct Likes;
#[derive(Relation)]
#[relation(one_to_one)]
pub struct Wields;

#[derive(Schema)]
#[schema(components(Position, Name, Fuse, Poison, Aura, Slug, Team, Ghost, Foe, Mesh))]
#[schema(relations(ChildOf, Likes, Wields), resources(Log, Dice, Scratch, Window), events(Hit))]
pub struct Game;

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % sides
    }
}

/// Makes changes of every kind. It picks entities by their order, so that a wrong one shows.
#[system]
pub fn stir(world: &mut World<Game>) {
    for _ in 0..12 {
        let mut all: Vec<_> = world.view::<Entity>().iter().collect();
        all.extend(all.is_empty().then(|| world.spawn(())));
        let dice = world.resource_mut::<Dice>();
        let (one, other) = (all[dice.roll(all.len())], all[dice.roll(all.len())]);
        let (action, n) = (dice.roll(20), dice.roll(9) as u32);
        let position = Position { x: n as f32, y: 0.5 };
        // The rules refuse some of these.
        _ = match action {
            0 => world.try_spawn((position, Team(n % 2))).map(drop),
            1 => world.try_spawn((Slug(format!("s{n}")), Fuse(n))).map(drop),
            2 => world.try_spawn((position, Aura(n.to_string()))).map(drop),
            3 => world.despawn(one),
            4 => world.insert(one, position),
            5 => world.insert(one, (Name(format!("n{n}")), Foe(other))),
            6 => world.insert(one, Off(Fuse(n))),
            7 => world.insert(one, Poison(n)),
            8 => world.insert(one, Aura(n.to_string())),
            9 => world.set_enabled::<Aura>(one, n < 3),
            10 => world.discard::<Aura>(one),
            11 => world.discard::<Position>(one),
            12 => world.insert(one, Team(n % 2)),
            13 => world.insert(one, Ghost),
            14 => world.link::<ChildOf>(one, other),
            15 => world.link::<Likes>(one, other).and(world.link::<Likes>(all[0], other)),
            16 => world.link::<Wields>(one, other),
            17 => world.send(Hit(n)).and(world.send(Hit(n + 10))),
            18 => world.timers().once(Delay::ticks(n.into()), Hit(n + 20)).map(drop),
            _ => world.timers().repeat(Delay::ticks(3).owned_by(one), Hit(n + 30)).map(drop),
        };
    }
}

#[system]
fn greet(mut log: ResMut<Log>) {
    log.0.push("hello".into());
}

#[system]
fn welcome(me: Entity, _: Added<Position>, mut log: ResMut<Log>) {
    log.0.push(format!("welcome {me}"));
}

#[system]
fn follow(me: Entity, at: &Position, _: Changed<Position>, mut log: ResMut<Log>) {
    log.0.push(format!("{me} at {}", at.x));
}

#[system]
fn patrol(me: Entity, _: With<Team>, time: Time, mut log: ResMut<Log>) {
    log.0.push(format!("patrol {me} in {}", time.ticks()));
}

#[system]
fn mirror(mut auras: Changes<Aura>, mut log: ResMut<Log>) {
    log.0.extend(auras.read().map(|change| match change {
        Change::Added { entity, value } => format!("+{entity} {}", value.0),
        Change::Updated { entity, current, .. } => format!("~{entity} {}", current.0),
        Change::Removed { entity, value } => format!("-{entity} {}", value.0),
    }));
}

#[system]
fn listen(mut hits: EventReader<Hit>, mut log: ResMut<Log>) {
    log.0.extend(hits.read().map(|hit| format!("hit {}", hit.0)));
}

#[system]
fn overhear(mut hits: EventReader<Hit>, mut log: ResMut<Log>) {
    log.0.extend(hits.read().map(|hit| format!("overheard {}", hit.0)));
}

/// What a snapshot has and a save lacks: a `Local`, and previous values.
#[system]
fn recall(mut runs: Local<u32>, mut auras: Changes<Aura>, mut log: ResMut<Log>) {
    *runs += 1;
    for change in auras.read() {
        if let Change::Updated { previous, .. } = change {
            log.0.push(format!("was {previous:?} in run {}", *runs));
        }
    }
}

schedule! {
    pub Tick for Game {
        #[once] start: [greet],
        watch: [welcome, #[budget(items = 1)] follow, #[budget(items = 2)] patrol, listen],
        #[every(2)] lag: [#[budget(items = 2)] mirror, #[budget(items = 3)] overhear],
        update: [stir],
    }

    pub Recall for Game { update: [recall] }
}

/// A world and its schedule after some ticks.
pub fn played(seed: u64, ticks: usize) -> (World<Game>, Tick) {
    let (mut world, mut tick) = (World::with_resources(Dice(seed)), Tick::new());
    world.set_clock(|| Duration::ZERO);
    (0..ticks).for_each(|_| tick.run(&mut world).unwrap());
    world.resource_mut::<Log>().0.clear();
    (world, tick)
}

/// All that can be seen of a world, in its order.
pub fn describe(world: &World<Game>) -> Vec<String> {
    let mut lines = Vec::new();
    macro_rules! list {
        ($($term:ty),*) => {$(
            lines.extend(world.view::<(Entity, $term)>().iter().map(|row| format!("{row:?}")));
        )*};
    }
    list!(&Position, &Name, &Fuse, &Poison, &Aura, &Ghost, &Foe, AnyState<Fuse>, AnyState<Aura>);
    for entity in world.view::<Entity>().iter() {
        let ends: [Vec<_>; 4] = [
            world.links::<ChildOf>().sources(entity).collect(),
            world.links::<Likes>().sources(entity).collect(),
            world.links::<Likes>().targets(entity).collect(),
            world.links::<Wields>().targets(entity).collect(),
        ];
        lines.push(format!("{entity} {ends:?}"));
    }
    for n in 0..9 {
        let team: Vec<_> = world.lookup::<Team>().all(&Team(n)).collect();
        lines.push(format!("{team:?} {:?}", world.lookup::<Slug>().get(&Slug(format!("s{n}")))));
    }
    let next: Vec<_> = world.clone().spawn_batch([(); 8]).collect();
    lines.push(format!("{next:?} {:?} {:?}", world.resource::<Log>(), world.resource::<Dice>()));
    lines
}

/// What happens in the next ticks.
pub fn future(world: &mut World<Game>, tick: &mut Tick) -> (Vec<String>, u64) {
    (0..12).for_each(|_| tick.run(world).unwrap());
    (describe(world), world.checksum().unwrap())
}

//! Links with data, their order and their changes, through every kind of copy and save.

use std::collections::{BTreeMap, BTreeSet};

use ecs::prelude::*;
use ecs::save::{Scene, Unknown};
use ecs::sqlite::Database;
use ecs::{HasRelation, LinkChange, LinkChanges, LinkData, LinksMut, Threading, TrackedRelation};
use serde::{Deserialize, Serialize};

use super::setting;
use crate::support::{Dice, sorted};

trait Tie: LinkData + TrackedRelation + From<u32> + AsRef<u32> + AsMut<u32> {
    const NUMBER: usize;
}

macro_rules! ties {
    ($($number:literal $name:ident($($option:ident),*))*) => {$(
        #[derive(Relation, Clone, Default, Serialize, Deserialize)]
        #[relation(data, track, $($option),*)]
        struct $name(Box<u32>);

        impl Tie for $name {
            const NUMBER: usize = $number;
        }

        impl From<u32> for $name {
            fn from(value: u32) -> Self {
                Self(value.into())
            }
        }

        impl AsRef<u32> for $name {
            fn as_ref(&self) -> &u32 {
                &self.0
            }
        }

        impl AsMut<u32> for $name {
            fn as_mut(&mut self) -> &mut u32 {
                &mut self.0
            }
        }
    )*};
}

ties!(0 Tree(acyclic, cascade) 1 Web(many_to_many) 2 Pair(one_to_one));

type Ends = (Entity, Entity);

/// What the readers have been told, and how much more each may take in a tick.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Told {
    linked: [BTreeSet<Ends>; 3],
    cuts: [Vec<(Ends, u32)>; 3],
    limit: usize,
}

#[derive(Schema)]
#[schema(relations(Tree, Web, Pair), resources(Told))]
struct Game;

#[system]
fn read<R: Tie>(mut changes: LinkChanges<R>, mut told: ResMut<Told>) {
    for change in changes.read().take(told.limit) {
        match change {
            LinkChange::Linked { source, target, .. } => {
                assert!(told.linked[R::NUMBER].insert((source, target)));
            }
            LinkChange::Unlinked { source, target, value } => {
                assert!(told.linked[R::NUMBER].remove(&(source, target)));
                told.cuts[R::NUMBER].push(((source, target), *value.as_ref()));
            }
        }
    }
}

schedule! { Tick for Game { update: [read<Tree>, read<Web>, read<Pair>] } }

#[derive(Clone, Copy, Debug)]
enum Edit {
    Link,
    LinkWith(u32),
    LinkAt(usize),
    MoveFirst,
    Unlink,
    UnlinkAll,
}

#[system]
fn command<R: Tie>(In((edit, (source, target))): In<(Edit, Ends)>, mut links: Link<R>) {
    match edit {
        Edit::Link => links.link(source, target),
        Edit::LinkWith(value) => links.link_with(source, target, value.into()),
        Edit::LinkAt(position) => links.link_at(source, target, position),
        Edit::MoveFirst => links.reorder_sources(target, &[source]),
        Edit::Unlink => links.unlink(source, target),
        Edit::UnlinkAll => links.unlink_all(source),
    }
}

#[system]
fn raise<R: Tie>(In(entity): In<Entity>, mut links: LinksMut<R>) {
    links.iter_mut().for_each(|(_, _, value)| *value.as_mut() += 1);
    links.sources_mut(entity).for_each(|(_, value)| *value.as_mut() += 10);
    links.targets_mut(entity).for_each(|(_, value)| *value.as_mut() += 100);
}

#[derive(Clone, Default)]
struct PlainRelation {
    values: BTreeMap<Ends, u32>,
    sources: BTreeMap<Entity, Vec<Entity>>,
    targets: BTreeMap<Entity, Vec<Entity>>,
    cuts: Vec<(Ends, u32)>,
}

impl PlainRelation {
    fn cut_where(&mut self, is_cut: impl Fn(Ends) -> bool) {
        for (ends @ (source, target), value) in self.values.extract_if(.., |ends, _| is_cut(*ends))
        {
            self.sources.get_mut(&target).unwrap().retain(|it| *it != source);
            self.targets.get_mut(&source).unwrap().retain(|it| *it != target);
            self.cuts.push((ends, value));
        }
    }

    fn place(&mut self, (source, target): Ends, position: usize) {
        let sources = self.sources.get_mut(&target).unwrap();
        sources.retain(|it| *it != source);
        sources.insert(position.min(sources.len()), source);
    }
}

#[derive(Clone, Default)]
struct Plain {
    alive: Vec<Entity>,
    relations: [PlainRelation; 3],
}

impl Plain {
    /// Says whether the edit is allowed.
    fn edit<R: Tie>(&mut self, edit: Edit, ends @ (source, target): Ends) -> bool {
        let (own, alive) = (&mut self.relations[R::NUMBER], &self.alive);
        let exists = own.values.contains_key(&ends);
        match edit {
            Edit::MoveFirst => return exists.then(|| own.place(ends, 0)).is_some(),
            Edit::Unlink => return exists.then(|| own.cut_where(|it| it == ends)).is_some(),
            Edit::UnlinkAll => {
                own.cut_where(|it| it.0 == source);
                return alive.contains(&source);
            }
            _ => {}
        }
        let parent = |it: &Entity| own.targets.get(it)?.first().copied();
        let is_cycle = R::NUMBER == Tree::NUMBER
            && std::iter::successors(Some(target), parent).any(|it| it == source);
        if is_cycle || !alive.contains(&source) || !alive.contains(&target) {
            return false;
        }
        if !exists {
            let (one_target, one_source) = (R::NUMBER != Web::NUMBER, R::NUMBER == Pair::NUMBER);
            own.cut_where(|it| one_target && it.0 == source || one_source && it.1 == target);
            own.values.insert(ends, 0);
            own.sources.entry(target).or_default().push(source);
            own.targets.entry(source).or_default().push(target);
        }
        match edit {
            Edit::LinkWith(value) => drop(own.values.insert(ends, value)),
            Edit::LinkAt(position) => own.place(ends, position),
            _ => {}
        }
        true
    }

    fn despawn(&mut self, entity: Entity) {
        self.alive.retain(|it| *it != entity);
        let children = self.relations[Tree::NUMBER].sources.get(&entity).cloned();
        self.relations
            .iter_mut()
            .for_each(|own| own.cut_where(|it| it.0 == entity || it.1 == entity));
        children.into_iter().flatten().for_each(|child| self.despawn(child));
    }

    /// Compares one relation with that of a world, whose handles `handle` gives.
    fn compare<R: Tie>(&self, world: &World<Game>, handle: &dyn Fn(Entity) -> Entity)
    where
        Game: HasRelation<R>,
    {
        let (own, links) = (&self.relations[R::NUMBER], world.links::<R>());
        let values =
            own.values.iter().map(|(ends, value)| (handle(ends.0), handle(ends.1), *value));
        assert_eq!(sorted(links.iter().map(|it| (it.0, it.1, *it.2.as_ref()))), sorted(values));
        for entity in &self.alive {
            let expected = |lists: &BTreeMap<_, Vec<_>>| {
                Vec::from_iter(lists.get(entity).into_iter().flatten().map(|it| handle(*it)))
            };
            assert_eq!(Vec::from_iter(links.sources(handle(*entity))), expected(&own.sources));
            assert!(
                links.sources(handle(*entity)).rev().eq(expected(&own.sources).into_iter().rev())
            );
            assert_eq!(Vec::from_iter(links.targets(handle(*entity))), expected(&own.targets));
        }
    }

    fn compare_all(&self, world: &World<Game>, handle: &dyn Fn(Entity) -> Entity) {
        assert_eq!(world.len(), self.alive.len());
        self.compare::<Tree>(world, handle);
        self.compare::<Web>(world, handle);
        self.compare::<Pair>(world, handle);
    }
}

struct Trial {
    dice: Dice,
    world: World<Game>,
    tick: Tick,
    plain: Plain,
    snapshot: Option<(World<Game>, Tick, Plain)>,
    database: Database<Game>,
    last_despawned: Entity,
}

impl Trial {
    fn entity(&mut self) -> Entity {
        let at = self.dice.below(self.plain.alive.len() as u32 + 1);
        self.plain.alive.get(at as usize).copied().unwrap_or(self.last_despawned)
    }

    fn edit<R: Tie>(&mut self)
    where
        Game: HasRelation<R>,
    {
        let (ends @ (source, target), number) =
            ((self.entity(), self.entity()), self.dice.below(5));
        let edit = match self.dice.below(14) {
            0 => Edit::Link,
            1..5 => Edit::LinkWith(self.dice.below(1000)),
            5..9 => Edit::LinkAt(number as usize),
            9 | 10 => Edit::MoveFirst,
            11 => Edit::Unlink,
            12 if number == 0 => Edit::UnlinkAll,
            _ => {
                self.world.run_with::<raise<R>>(source);
                for (ends, value) in &mut self.plain.relations[R::NUMBER].values {
                    *value +=
                        1 + 10 * u32::from(ends.1 == source) + 100 * u32::from(ends.0 == source);
                }
                return;
            }
        };
        let world = &mut self.world;
        let is_allowed = match edit {
            _ if self.dice.below(2) == 0 => {
                world.run_with::<command<R>>((edit, ends));
                world.skipped().is_empty()
            }
            Edit::Link => world.link::<R>(source, target).is_ok(),
            Edit::LinkWith(value) => world.link_with(source, target, R::from(value)).is_ok(),
            Edit::LinkAt(position) => world.link_at::<R>(source, target, position).is_ok(),
            Edit::MoveFirst => world.reorder_sources::<R>(target, &[source]).is_ok(),
            Edit::Unlink => world.unlink::<R>(source, target).is_ok(),
            Edit::UnlinkAll => world.unlink_all::<R>(source).is_ok(),
        };
        assert_eq!(is_allowed, self.plain.edit::<R>(edit, ends), "{edit:?} of {ends:?}");
    }

    fn read(&mut self, limit: usize) {
        self.world.resource_mut::<Told>().limit = limit;
        self.tick.run(&mut self.world).unwrap();
    }

    fn read_all(&mut self) {
        self.read(1 << 30);
        let told = self.world.resource_mut::<Told>();
        for (at, own) in self.plain.relations.iter_mut().enumerate() {
            assert!(told.linked[at].iter().eq(own.values.keys()));
            assert_eq!(sorted(told.cuts[at].drain(..)), sorted(own.cuts.drain(..)));
        }
    }

    fn save_and_load(&mut self) {
        self.tick.record_progress(&mut self.world).unwrap();
        let (world, checksum) = (&self.world, self.world.checksum().unwrap());
        let open = |scene: Result<Scene<Game>, _>| World::from_scene(&scene.unwrap()).unwrap();
        self.world = match self.dice.below(4) {
            0 => World::from_bytes(&world.to_bytes().unwrap()).unwrap(),
            1 => open(Scene::from_json(serde_json::to_vec(world).unwrap(), Unknown::Refuse)),
            2 => open(Scene::from_ron(ron::to_string(world).unwrap(), Unknown::Refuse)),
            _ => self.database.save(world).and_then(|_| self.database.load()).unwrap(),
        };
        assert_eq!(self.world.checksum().unwrap(), checksum);
        self.tick = Tick::new();
    }

    fn step(&mut self) {
        match self.dice.below(100) {
            0..8 if self.plain.alive.len() < 8 => self.plain.alive.push(self.world.spawn(())),
            0..25 => self.edit::<Tree>(),
            25..68 => self.edit::<Web>(),
            68..78 => self.edit::<Pair>(),
            78..80 => {
                self.last_despawned = self.entity();
                let was_alive = self.plain.alive.contains(&self.last_despawned);
                assert_eq!(self.world.despawn(self.last_despawned).is_ok(), was_alive);
                self.plain.despawn(self.last_despawned);
            }
            80..86 => {
                let limit = self.dice.below(4);
                self.read(limit as usize);
            }
            86..89 => self.read_all(),
            89..91 => self.world.shrink_to_fit(),
            91..93 => {
                self.snapshot = Some((self.world.clone(), self.tick.clone(), self.plain.clone()))
            }
            93 => {
                let Some((world, tick, plain)) = &self.snapshot else { return };
                self.world.clone_from(world);
                self.tick.clone_from(tick);
                self.plain.clone_from(plain);
            }
            94..96 => {
                let mut other = World::<Game>::new();
                let crowd = other.spawn_batch([(); 3]).collect::<Vec<_>>();
                let handles = other.merge(&self.world.to_scene().unwrap()).unwrap();
                crowd.into_iter().for_each(|entity| other.despawn(entity).unwrap());
                self.plain.compare_all(&other, &|entity| handles[&entity]);
            }
            _ => self.save_and_load(),
        }
    }
}

#[test]
fn links_agree_with_the_model_after_every_operation() {
    let (operations, seed) = (setting("ECS_MODEL_OPERATIONS", 5000), setting("ECS_MODEL_SEED", 0));
    for sequence in 0..operations.div_ceil(500) {
        let mut trial = Trial {
            dice: Dice(seed.rotate_left(32) ^ sequence),
            world: World::new(),
            tick: Tick::new(),
            plain: Plain::default(),
            snapshot: None,
            database: Database::open(":memory:").unwrap(),
            last_despawned: Entity::PLACEHOLDER,
        };
        println!("sequence {sequence}");
        trial.read_all();
        for _ in 0..500 {
            trial
                .world
                .set_threading([Threading::Single, Threading::Always][sequence as usize % 2]);
            trial.step();
            trial.plain.compare_all(&trial.world, &|entity| entity);
        }
        trial.read_all();
    }
}

//! Parts of a world that are saved, despawned and merged back, beside a model in lists.

use std::collections::{BTreeMap, BTreeSet};

use ecs::prelude::*;
use ecs::save::{Scene, Unknown};
use ecs::{Error, TimerId};
use serde::{Deserialize, Deserializer, Serialize};

use super::setting;
use crate::support::{Dice, sorted};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Foe(#[serde(deserialize_with = "buffered")] Entity);
#[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(key, sparse)]
struct Key(u32);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Alarm(#[serde(deserialize_with = "buffered")] TimerId<Ring>);
#[derive(Event, Clone, Serialize, Deserialize)]
struct Ring(u32);

/// Reads a value through serde's buffer, as an untagged enum does, so that postcard can't hold it.
fn buffered<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Untagged<T> {
        Only(T),
    }
    Untagged::deserialize(from).map(|Untagged::Only(value)| value)
}

#[derive(Relation, Clone, Default, Serialize, Deserialize)]
#[relation(data, acyclic)]
struct Tree(u32);
#[derive(Relation, Clone, Default, Serialize, Deserialize)]
#[relation(data, track, many_to_many)]
struct Web(u32);
#[derive(Relation, Clone, Default, Serialize, Deserialize)]
#[relation(data, one_to_one)]
struct Pair(u32);

#[derive(Schema)]
#[schema(components(Foe, Key, Alarm), relations(Tree, Web, Pair), events(Ring))]
struct Lab;

schedule! { Idle for Lab { update: [] } }

const TREE: usize = 0;
const WEB: usize = 1;
const PAIR: usize = 2;

macro_rules! with_relation {
    ($name:ident = $relation:expr => $body:expr) => {
        match $relation {
            TREE => {
                use Tree as $name;
                $body
            }
            WEB => {
                use Web as $name;
                $body
            }
            _ => {
                use Pair as $name;
                $body
            }
        }
    };
}

/// A relation, and a source and a target.
type Tie = (usize, [Entity; 2]);

/// Whether an entity can be at this end of only one link.
fn has_one(relation: usize, end: usize) -> bool {
    relation == PAIR || (relation, end) == (TREE, 0)
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Row {
    /// `None` also stands for a foe that is dead.
    foe: Option<Entity>,
    key: Option<u32>,
    /// The number of the timer that the entity's `Alarm` names.
    alarm: Option<u32>,
}

#[derive(Clone)]
struct Timer {
    number: u32,
    owner: Entity,
    left: u32,
    period: Option<u32>,
}

#[derive(Clone, Default)]
struct Model {
    rows: BTreeMap<Entity, Row>,
    data: BTreeMap<Tie, u32>,
    /// By relation, end and entity: the other ends of its links, in order.
    rings: BTreeMap<(usize, usize, Entity), Vec<Entity>>,
    timers: Vec<Timer>,
}

impl Model {
    fn ring(&self, relation: usize, end: usize, entity: Entity) -> &[Entity] {
        self.rings.get(&(relation, end, entity)).map_or(&[], Vec::as_slice)
    }

    fn cut(&mut self, is_cut: impl Fn(&Tie) -> bool) {
        for ((relation, ends), _) in self.data.extract_if(.., |tie, _| is_cut(tie)) {
            for end in 0..2 {
                let ring = self.rings.get_mut(&(relation, end, ends[end])).unwrap();
                ring.retain(|&other| other != ends[1 - end]);
            }
        }
    }

    /// Makes a link as `link_with` does, and says whether that left the tree without a cycle.
    fn link(&mut self, (relation, ends): Tie, value: u32) -> bool {
        let up = |&entity: &Entity| self.ring(TREE, 0, entity).first().copied();
        if relation == TREE && std::iter::successors(Some(ends[1]), up).any(|it| it == ends[0]) {
            return false;
        }
        if !self.data.contains_key(&(relation, ends)) {
            let shares = |old: [Entity; 2], end| has_one(relation, end) && old[end] == ends[end];
            self.cut(|&(other, old)| other == relation && (shares(old, 0) || shares(old, 1)));
            for end in 0..2 {
                self.rings.entry((relation, end, ends[end])).or_default().push(ends[1 - end]);
            }
        }
        self.data.insert((relation, ends), value);
        true
    }

    fn place(&mut self, (relation, ends): Tie, end: usize, position: usize) {
        let ring = self.rings.get_mut(&(relation, end, ends[end])).unwrap();
        ring.retain(|&other| other != ends[1 - end]);
        ring.insert(position.min(ring.len()), ends[1 - end]);
    }

    fn despawn(&mut self, entity: Entity) {
        self.rows.remove(&entity);
        self.cut(|(_, ends)| ends.contains(&entity));
        self.rings.retain(|&(.., owner), _| owner != entity);
        self.timers.retain(|timer| timer.owner != entity);
        self.rows.values_mut().for_each(|row| _ = row.foe.take_if(|foe| *foe == entity));
    }

    /// The numbers of the timers that fire.
    fn tick(&mut self) -> Vec<u32> {
        let mut fired = Vec::new();
        self.timers.retain_mut(|timer| {
            timer.left -= 1;
            if timer.left == 0 {
                fired.push(timer.number);
                timer.left = timer.period.unwrap_or(0);
            }
            timer.left != 0
        });
        fired
    }

    /// The model with the entities of an older one that are the keys of `new`, or `None` for a refusal.
    fn merged(
        &self,
        old: &Self,
        new: &BTreeMap<Entity, Entity>,
        outside: &BTreeMap<Entity, Entity>,
    ) -> Option<Self> {
        let mut model = self.clone();
        let map = |it: Entity| {
            new.get(&it).or(outside.get(&it).filter(|it| self.rows.contains_key(it))).copied()
        };
        for (entity, &copy) in new {
            let Row { foe, key, alarm } = old.rows[entity];
            if key.is_some() && self.rows.values().any(|row| row.key == key) {
                return None;
            }
            model.rows.insert(copy, Row { foe: foe.and_then(map), key, alarm });
        }
        let timers =
            old.timers.iter().filter_map(|it| Some(Timer { owner: *new.get(&it.owner)?, ..*it }));
        model.timers.extend(timers);
        let mut places = Vec::new();
        for (&(relation, was), &value) in &old.data {
            let [Some(source), Some(target)] = was.map(map) else { continue };
            let ends = [source, target];
            let is_full =
                |end| has_one(relation, end) && !self.ring(relation, end, ends[end]).is_empty();
            if !was.iter().any(|end| new.contains_key(end)) || is_full(0) || is_full(1) {
                continue;
            }
            model.link((relation, ends), value).then_some(())?;
            for end in 0..2 {
                let position =
                    old.ring(relation, end, was[end]).iter().position(|&it| it == was[1 - end]);
                places.push((position.unwrap(), (relation, ends), end));
            }
        }
        // Every new link leaves its rings before any takes its place.
        for &(_, (relation, ends), end) in &places {
            model
                .rings
                .get_mut(&(relation, end, ends[end]))
                .unwrap()
                .retain(|&it| it != ends[1 - end]);
        }
        sorted(places).into_iter().for_each(|(position, tie, end)| model.place(tie, end, position));
        Some(model)
    }
}

fn assert_agrees(world: &World<Lab>, model: &Model, step: u64) {
    assert_eq!(world.len(), model.rows.len(), "step {step}");
    for (&entity, row) in &model.rows {
        let foe = world.get::<Foe>(entity).map(|foe| foe.0).filter(|&foe| world.contains(foe));
        assert_eq!(
            (foe, world.get::<Key>(entity).map(|key| key.0)),
            (row.foe, row.key),
            "step {step}"
        );
        for relation in [TREE, WEB, PAIR] {
            let rings: [Vec<_>; 2] = with_relation!(R = relation => {
                let links = world.links::<R>();
                [links.targets(entity).collect(), links.sources(entity).collect()]
            });
            assert_eq!(rings, [0, 1].map(|end| model.ring(relation, end, entity)), "step {step}");
        }
    }
    for (&(relation, [source, target]), &value) in &model.data {
        let found =
            with_relation!(R = relation => world.links::<R>().get(source, target).unwrap().0);
        assert_eq!(found, value, "step {step}");
    }
}

/// A part that has been saved: the model of then, the entities, and what was read back.
struct Saved(Model, Vec<Entity>, Scene<Lab>);

fn through_a_form(scene: &Scene<Lab>, form: u32) -> Scene<Lab> {
    let read = match form {
        0 => Scene::from_json(serde_json::to_vec(scene).unwrap(), Unknown::Refuse),
        1 => Scene::from_ron(ron::to_string(scene).unwrap(), Unknown::Refuse),
        _ => Scene::from_bytes(&scene.to_bytes().unwrap(), Unknown::Refuse),
    };
    read.unwrap()
}

#[test]
fn partial_saves_and_their_merges_agree_with_the_model() {
    let (mut dice, mut outcomes) = (Dice(setting("ECS_MODEL_SEED", 0)), BTreeSet::new());
    let (mut world, mut model, mut idle) = (World::<Lab>::new(), Model::default(), Idle::new());
    let (mut rings, mut saved) = (world.subscribe::<Ring>(), Vec::new());
    // A shorter run may meet no merge that would close a cycle.
    for step in 0..setting("ECS_MODEL_OPERATIONS", 0).max(5000) {
        while world.len() < 8 {
            model.rows.insert(world.spawn(()), Row::default());
        }
        let live = Vec::from_iter(model.rows.keys().copied());
        let ends @ [e, other] = [(); 2].map(|()| live[dice.below(live.len() as u32) as usize]);
        let (n, relation) = (dice.below(12), dice.below(3) as usize);
        match dice.below(20) {
            0..=7 => {
                let is_made =
                    with_relation!(R = relation => world.link_with(e, other, R(n)).is_ok());
                assert_eq!(is_made, model.link((relation, ends), n));
                if is_made && n < 3 {
                    with_relation!(R = relation => world.link_at::<R>(e, other, n as usize).unwrap());
                    model.place((relation, ends), 1, n as usize);
                }
            }
            8 => {
                world.insert(e, Foe(other)).unwrap();
                model.rows.get_mut(&e).unwrap().foe = Some(other);
            }
            9 if n < 4 && world.insert(e, Key(n)).is_ok() => {
                model.rows.get_mut(&e).unwrap().key = Some(n)
            }
            10 | 11 => {
                let (number, left, repeats) = (step as u32, 1 + n, relation == 0);
                let (delay, mut timers) = (Delay::ticks(left.into()).owned_by(e), world.timers());
                let id = if repeats {
                    timers.repeat(delay, Ring(number))
                } else {
                    timers.once(delay, Ring(number))
                };
                world.insert(e, Alarm(id.unwrap())).unwrap();
                model.rows.get_mut(&e).unwrap().alarm = Some(number);
                model.timers.push(Timer {
                    number,
                    owner: e,
                    left,
                    period: repeats.then_some(left),
                });
            }
            12 => {
                let id = world.get::<Alarm>(e).map(|alarm| alarm.0);
                let alarm = model.rows[&e].alarm;
                let ended =
                    model.timers.extract_if(.., |it| (it.owner, Some(it.number)) == (e, alarm));
                assert_eq!(id.is_some_and(|id| world.timers().cancel(id)), ended.count() == 1);
            }
            13 | 14 => {
                idle.run(&mut world).unwrap();
                let fired = world.read(&mut rings).unwrap().map(|ring| ring.0);
                assert_eq!(sorted(fired), sorted(model.tick()), "step {step}");
            }
            15 | 16 => {
                let chosen = Vec::from_iter(live.iter().copied().filter(|_| dice.below(4) == 0));
                let scene =
                    through_a_form(&world.to_partial_scene(chosen.iter().copied()).unwrap(), n);
                // A large world's part is never merged back, or a long run would grow without end.
                if live.len() <= 48 {
                    saved.push(Saved(model.clone(), chosen.clone(), scene));
                }
                // Now and then the originals stay, so that the merge makes copies.
                for entity in chosen.into_iter().filter(|_| n % 4 != 3 || live.len() > 16) {
                    world.despawn(entity).unwrap();
                    model.despawn(entity);
                }
            }
            17..=19 if let Some(Saved(old, chosen, scene)) = saved.pop() => {
                // Two entities change places, and a third is given up.
                let swap = |it| {
                    if it == e {
                        other
                    } else if it == other {
                        e
                    } else {
                        it
                    }
                };
                let kept = old.rows.keys().filter(|&&it| it != live[0] && !chosen.contains(&it));
                let outside = BTreeMap::from_iter(kept.map(|&it| (it, swap(it))));
                let next = world.clone().spawn_batch(vec![(); chosen.len()]);
                let (new, before) = (chosen.into_iter().zip(next).collect(), world.to_bytes());
                let merged = world.merge_with(&scene, |it| outside.get(&it).copied());
                outcomes.insert(match &merged {
                    Ok(_) => "merged",
                    Err(Error::Cycle { .. }) => "cycle",
                    Err(Error::DuplicateKey { .. }) => "key",
                    Err(error) => panic!("step {step}: {error}"),
                });
                match model.merged(&old, &new, &outside) {
                    Some(expected) => {
                        assert_eq!(merged, Ok(new), "step {step}");
                        model = expected;
                    }
                    None => assert!(merged.is_err() && world.to_bytes() == before, "step {step}"),
                }
            }
            _ => {}
        }
        assert_agrees(&world, &model, step);
    }
    assert_eq!(Vec::from_iter(outcomes), ["cycle", "key", "merged"]);
}

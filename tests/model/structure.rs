//! Bundles that are removed and exchanged, clones, moves, changes to whole tables and observers, each
//! called on the world and through `Commands`, beside a model in maps.

use std::collections::{BTreeMap, BTreeSet};

use ecs::prelude::*;
use ecs::{Commands, DynamicBundle, Error, On, OnAdd, OnLink, OnRemove, OnReplace, OnUnlink};
use serde::{Deserialize, Serialize};

use super::setting;
use crate::support::{Dice, sorted};

/// A component that stands for a number.
trait Numbered: Component {
    const KIND: Kind;
    fn of(number: u32) -> Self;
    fn number(&self) -> u32;
}

macro_rules! kinds {
    ($($name:ident $options:tt ($($field:ty),*) = $of:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        enum Kind { $($name),* }

        $(
            #[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
            #[component $options]
            struct $name(u32, $($field),*);

            impl Numbered for $name {
                const KIND: Kind = Kind::$name;

                fn of(number: u32) -> Self {
                    Self(number, ($of)(number))
                }

                fn number(&self) -> u32 {
                    assert!(*self == Self::of(self.0), "a value is torn");
                    self.0
                }
            }
        )*

        fn row_of(world: &World<Lab>, entity: Entity) -> Row {
            [$((Kind::$name, world.get::<$name>(entity).map(|it| it.number()))),*]
                .into_iter()
                .filter_map(|(kind, number)| Some((kind, number?)))
                .collect()
        }

        fn dynamic(row: &Row) -> DynamicBundle<Lab> {
            let mut bundle = DynamicBundle::new();
            $(bundle.insert(row.get(&Kind::$name).map(|&number| $name::of(number)));)*
            bundle
        }

        fn row_in(bundle: &DynamicBundle<Lab>) -> Row {
            [$((Kind::$name, bundle.get::<$name>().map($name::number))),*]
                .into_iter()
                .filter_map(|(kind, number)| Some((kind, number?)))
                .collect()
        }

        const KINDS: &[Kind] = &[$(Kind::$name),*];
    };
}

kinds! {
    Split (split) (u16) = |number| number as u16;
    Boxed (whole) (String) = |number: u32| number.to_string();
    Sparse (sparse) (String) = |number: u32| number.to_string();
    Toggled (toggle) (u8) = |number| number as u8;
    Key (key) (()) = |_| ();
    Tracked (track) (String) = |number: u32| number.to_string();
    Left (requires(Right)) (()) = |_| ();
    Right (requires(Left)) (()) = |_| ();
    Watched (excludes(Left)) (String) = |number: u32| number.to_string();
}

impl Copy for Split {}

#[derive(Relation)]
#[relation(acyclic, cascade)]
struct ChildOf;

/// It stops at the first entity with `Boxed`.
#[derive(Event, Clone, Serialize, Deserialize)]
#[event(target = 0, bubble = ChildOf)]
struct Ping(Entity);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Seen {
    Added(Entity, Kind, u32),
    Replaced(Entity, u32, u32),
    Removed(Entity, Kind, u32),
    Linked(Entity, Entity),
    Unlinked(Entity, Entity),
    Pinged(Entity),
}

#[derive(Resource, Clone, Default)]
#[resource(transient)]
struct Log(Vec<Seen>);

/// The values of `Tracked`, as its `Changes` alone tell them.
#[derive(Resource, Clone, Default)]
#[resource(transient)]
struct Mirror(BTreeMap<Entity, u32>);

#[system]
fn added<C: Numbered>(on: OnAdd<C>, value: &C, mut log: ResMut<Log>) {
    log.0.push(Seen::Added(on.entity(), C::KIND, value.number()));
}

#[system]
fn removed<C: Numbered>(on: OnRemove<C>, value: &C, mut log: ResMut<Log>) {
    log.0.push(Seen::Removed(on.entity(), C::KIND, value.number()));
}

#[system]
fn replaced(on: OnReplace<Watched>, value: &Watched, mut log: ResMut<Log>) {
    log.0.push(Seen::Replaced(on.entity(), on.previous().number(), value.number()));
}

#[system]
fn linked(on: OnLink<ChildOf>, mut log: ResMut<Log>) {
    log.0.push(Seen::Linked(on.source(), on.target()));
}

#[system]
fn unlinked(on: OnUnlink<ChildOf>, links: Links<ChildOf>, mut log: ResMut<Log>) {
    assert!(links.contains(on.source(), on.target()));
    log.0.push(Seen::Unlinked(on.source(), on.target()));
}

#[system]
fn pinged(mut on: On<Ping>, boxed: Option<&Boxed>, mut log: ResMut<Log>) {
    log.0.push(Seen::Pinged(on.entity()));
    if boxed.is_some() {
        on.stop();
    }
}

/// Whatever gains `Watched` gets a `Sparse` too, which is observed in turn.
#[system]
fn react(on: OnAdd<Watched>, value: &Watched, mut commands: Commands<Lab>) {
    commands.insert_if_absent(on.entity(), Sparse::of(value.number()));
}

#[derive(Schema)]
#[schema(components(Split, Boxed, Sparse, Toggled, Key, Tracked, Left, Right, Watched))]
#[schema(relations(ChildOf), resources(Log, Mirror), events(Ping))]
#[schema(observers(added<Watched>, added<Sparse>, removed<Watched>, removed<Sparse>))]
#[schema(observers(replaced, linked, unlinked, pinged, react))]
struct Lab;

#[system]
fn follow(mut changes: Changes<Tracked>, restored: Restored, mut mirror: ResMut<Mirror>) {
    if restored.happened() {
        mirror.0.clear();
    }
    for change in changes.read() {
        match change {
            Change::Added { entity, value } | Change::Updated { entity, current: value, .. } => {
                mirror.0.insert(entity, value.number());
            }
            Change::Removed { entity, .. } => assert!(mirror.0.remove(&entity).is_some()),
        }
    }
}

schedule! { Follow for Lab { update: [follow] } }

type Row = BTreeMap<Kind, u32>;

/// An edit that the world and `Commands` can both make, on the entity `e` with the number `n`.
macro_rules! edits {
    (|$it:ident, $e:ident, $other:ident, $n:ident| $($name:ident: $direct:expr, $command:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        enum Edit { $($name),* }

        const EDITS: &[Edit] = &[$(Edit::$name),*];

        fn directly($it: &mut World<Lab>, edit: Edit, [$e, $other]: [Entity; 2], $n: u32) -> Result<(), Error> {
            match edit { $(Edit::$name => $direct.map(drop)),* }
        }

        #[system]
        fn by_command(In((edit, [$e, $other], $n)): In<(Edit, [Entity; 2], u32)>, mut $it: Commands<Lab>) {
            match edit { $(Edit::$name => { $command; })* }
        }
    };
}

fn pair(n: u32) -> (Left, Right) {
    (Left::of(n), Right::of(n))
}

fn plain(n: u32) -> (Split, Boxed) {
    (Split::of(n), Boxed::of(n))
}

fn mixed(n: u32) -> (Sparse, Tracked, Watched) {
    (Sparse::of(n), Tracked::of(n), Watched::of(n))
}

/// Each bit of the number chooses a component, but for the two that need each other.
fn chosen(n: u32) -> Row {
    let has = |at: usize| (n * 37) >> at.min(6).max(if at == 8 { 7 } else { 0 }) & 1 != 0;
    KINDS.iter().enumerate().filter(|&(at, _)| has(at)).map(|(_, &kind)| (kind, n)).collect()
}

fn row(kinds: &[Kind], n: u32) -> Row {
    kinds.iter().map(|&kind| (kind, n)).collect()
}

edits! { |it, e, other, n|
    Spawn: it.spawn_dynamic(dynamic(&chosen(n))), it.spawn_dynamic(dynamic(&chosen(n)));
    SpawnColumns: it.spawn_columns((vec![Split::of(n); 23], (0..23).map(|_| Toggled::of(n)))),
        it.spawn_batch(vec![(Split::of(n), Toggled::of(n)); 23]);
    SpawnTree: it.spawn_tree::<ChildOf>(WithChildren(plain(n), [mixed(n)])),
        it.spawn_tree::<ChildOf>(WithChildren(plain(n), [mixed(n)]));
    Clone: it.clone_entity(e), it.clone_entity(e);
    CloneTree: it.clone_tree::<ChildOf>(e), it.clone_tree::<ChildOf>(e);
    Despawn: it.despawn(e), it.despawn(e);
    Insert: it.insert(e, mixed(n)), it.insert(e, mixed(n));
    InsertDynamic: it.insert_dynamic(e, dynamic(&chosen(n))), it.insert_dynamic(e, dynamic(&chosen(n)));
    InsertIfAbsent: it.insert_if_absent(e, mixed(n)), it.insert_if_absent(e, mixed(n));
    RemovePair: it.remove_bundle::<(Left, Right)>(e), it.remove::<(Left, Right)>(e);
    RemoveLeft: it.remove::<Left>(e), it.remove::<Left>(e);
    RemoveMixed: it.remove_bundle::<(Sparse, Option<(Tracked, Key)>, Watched)>(e),
        it.remove::<(Sparse, Option<(Tracked, Key)>, Watched)>(e);
    TryRemove: if it.contains(e) { it.discard_bundle::<(Option<Tracked>, Option<Watched>)>(e) } else { Ok(()) },
        it.try_remove::<(Tracked, Watched)>(e);
    PairForWatched: it.exchange::<Watched, _>(e, pair(n)), it.exchange::<Watched, _>(e, pair(n));
    MixedForPair: it.exchange::<(Left, Right), _>(e, mixed(n)), it.exchange::<(Left, Right), _>(e, mixed(n));
    Link: it.link::<ChildOf>(e, other), it.link::<ChildOf>(e, other);
    Unlink: it.unlink_all::<ChildOf>(e), it.unlink_all::<ChildOf>(e);
    Trigger: it.trigger(Ping(e)), it.trigger(Ping(e));
    DespawnTables: Ok::<_, Error>(it.despawn_matching::<(With<Split>, Without<Boxed>)>()),
        it.despawn_matching::<(With<Split>, Without<Boxed>)>();
    DespawnRows: Ok::<_, Error>(it.despawn_matching::<(With<Sparse>, With<Key>)>()),
        it.despawn_matching::<(With<Sparse>, With<Key>)>();
    InsertTables: it.insert_matching::<Without<Key>, _>(Boxed::of(n)), it.insert_matching::<Without<Key>, _>(Boxed::of(n));
    InsertPairs: it.insert_matching::<Without<Tracked>, _>(pair(n)), it.insert_matching::<Without<Tracked>, _>(pair(n));
    InsertRows: it.insert_matching::<With<Sparse>, _>(mixed(n)), it.insert_matching::<With<Sparse>, _>(mixed(n));
    RemoveTables: it.remove_matching::<Without<Key>, (Boxed, Left, Right)>(), it.remove_matching::<Without<Key>, (Boxed, Left, Right)>();
    RemoveLefts: it.remove_matching::<With<Split>, Left>(), it.remove_matching::<With<Split>, Left>();
    RemoveRows: it.remove_matching::<With<Key>, (Watched, Tracked)>(), it.remove_matching::<With<Key>, (Watched, Tracked)>();
}

/// `None` is a refusal.
type Verdict<T = ()> = Option<T>;

#[derive(Clone, Default)]
struct Model {
    rows: BTreeMap<Entity, Row>,
    parents: BTreeMap<Entity, Entity>,
    log: Vec<Seen>,
}

impl Model {
    fn put(&mut self, entity: Entity, parts: &Row) -> Verdict {
        self.exchange(entity, &[], parts)
    }

    fn exchange(&mut self, entity: Entity, removed: &[Kind], parts: &Row) -> Verdict {
        let old = self.rows.get(&entity)?.clone();
        let mut new = old.clone();
        removed.iter().try_for_each(|kind| new.remove(kind).map(drop))?;
        new.extend(parts);
        let has = |kind| new.contains_key(&kind);
        let is_taken = |key| {
            self.rows.iter().any(|(&it, row)| it != entity && row.get(&Kind::Key) == Some(key))
        };
        if has(Kind::Left) != has(Kind::Right)
            || has(Kind::Left) && has(Kind::Watched)
            || new.get(&Kind::Key).is_some_and(is_taken)
        {
            return None;
        }
        for kind in [Kind::Watched, Kind::Sparse] {
            self.log.extend(match (old.get(&kind), new.get(&kind)) {
                (None, Some(&new)) => Some(Seen::Added(entity, kind, new)),
                (Some(&old), None) => Some(Seen::Removed(entity, kind, old)),
                (Some(&old), Some(&new)) if kind == Kind::Watched && parts.contains_key(&kind) => {
                    Some(Seen::Replaced(entity, old, new))
                }
                _ => None,
            });
        }
        self.rows.insert(entity, new);
        Some(())
    }

    /// Removes whatever the entity has of these.
    fn strip(&mut self, entity: Entity, kinds: &[Kind]) -> Verdict {
        let held = Vec::from_iter(
            kinds.iter().copied().filter(|kind| self.rows[&entity].contains_key(kind)),
        );
        self.exchange(entity, &held, &Row::new())
    }

    fn spawn(&mut self, entity: Entity, row: &Row) -> Verdict {
        assert!(self.rows.insert(entity, Row::new()).is_none(), "a live handle was given out");
        self.put(entity, row)
    }

    fn link(&mut self, child: Entity, parent: Entity) -> Verdict {
        self.rows.get(&child).and(self.rows.get(&parent))?;
        (!self.subtree(child).contains(&parent)).then_some(())?;
        if self.parents.get(&child) != Some(&parent) {
            self.unlink(child);
            self.parents.insert(child, parent);
            self.log.push(Seen::Linked(child, parent));
        }
        Some(())
    }

    fn unlink(&mut self, child: Entity) {
        self.log.extend(self.parents.remove(&child).map(|parent| Seen::Unlinked(child, parent)));
    }

    fn subtree(&self, root: Entity) -> Vec<Entity> {
        let children = self.parents.iter().filter(|(_, parent)| **parent == root);
        std::iter::once(root).chain(children.flat_map(|(&child, _)| self.subtree(child))).collect()
    }

    fn despawn(&mut self, root: Entity) -> Verdict {
        self.rows.get(&root)?;
        for entity in self.subtree(root) {
            self.unlink(entity);
            self.strip(entity, KINDS)?;
            self.rows.remove(&entity);
        }
        Some(())
    }

    fn matching(&self, with: &[Kind], without: &[Kind]) -> Vec<Entity> {
        let matches = |row: &Row| {
            with.iter().all(|it| row.contains_key(it))
                && !without.iter().any(|it| row.contains_key(it))
        };
        self.rows.iter().filter(|(_, row)| matches(row)).map(|(&entity, _)| entity).collect()
    }

    /// Spawns copies of a model's entities, with the links among them.
    fn copy(&mut self, from: &Self, copies: &BTreeMap<Entity, Entity>) -> Verdict {
        copies
            .iter()
            .try_for_each(|(original, &copy)| self.spawn(copy, from.rows.get(original)?))?;
        let links = from
            .parents
            .iter()
            .filter_map(|(child, parent)| Some((copies.get(child)?, copies.get(parent)?)));
        links.into_iter().try_for_each(|(&child, &parent)| self.link(child, parent))
    }

    /// `new` gives the handles that the world will give out next. `order` is the order of a tree's clones.
    fn apply(
        &mut self,
        edit: Edit,
        [e, other]: [Entity; 2],
        n: u32,
        new: &[Entity],
        order: &[Entity],
    ) -> Verdict {
        use Kind::*;
        let (pair, mixed) = (row(&[Left, Right], n), row(&[Sparse, Tracked, Watched], n));
        match edit {
            Edit::Spawn => self.spawn(new[0], &chosen(n)),
            Edit::SpawnColumns => {
                new[..23].iter().try_for_each(|&it| self.spawn(it, &row(&[Split, Toggled], n)))
            }
            Edit::SpawnTree => {
                self.spawn(new[0], &row(&[Split, Boxed], n))?;
                self.spawn(new[1], &mixed)?;
                self.link(new[1], new[0])
            }
            Edit::Clone | Edit::CloneTree => {
                let originals = if edit == Edit::Clone { &[e] } else { order };
                assert!(edit == Edit::Clone || sorted(order.to_vec()) == sorted(self.subtree(e)));
                self.copy(
                    &self.clone(),
                    &originals.iter().copied().zip(new.iter().copied()).collect(),
                )?;
                self.parents.get(&e).copied().map_or(Some(()), |parent| self.link(new[0], parent))
            }
            Edit::Despawn => self.despawn(e),
            Edit::Insert => self.put(e, &mixed),
            Edit::InsertDynamic => self.put(e, &chosen(n)),
            Edit::InsertIfAbsent => {
                let held = self.rows.get(&e)?.clone();
                self.put(
                    e,
                    &mixed.into_iter().filter(|(kind, _)| !held.contains_key(kind)).collect(),
                )
            }
            Edit::RemovePair => self.exchange(e, &[Left, Right], &Row::new()),
            Edit::RemoveLeft => self.exchange(e, &[Left], &Row::new()),
            Edit::RemoveMixed => {
                let count = if self.matching(&[Tracked, Key], &[]).contains(&e) { 4 } else { 2 };
                self.exchange(e, &[Sparse, Watched, Tracked, Key][..count], &Row::new())
            }
            Edit::TryRemove if self.rows.contains_key(&e) => self.strip(e, &[Tracked, Watched]),
            Edit::TryRemove => Some(()),
            Edit::PairForWatched => self.exchange(e, &[Watched], &pair),
            Edit::MixedForPair => self.exchange(e, &[Left, Right], &mixed),
            Edit::Link => self.link(e, other),
            Edit::Unlink => self.rows.contains_key(&e).then(|| self.unlink(e)),
            Edit::Trigger => {
                self.rows.get(&e)?;
                let up = |it: &Entity| {
                    self.parents.get(it).copied().filter(|_| !self.rows[it].contains_key(&Boxed))
                };
                self.log.extend(std::iter::successors(Some(e), up).map(Seen::Pinged));
                Some(())
            }
            Edit::DespawnTables | Edit::DespawnRows => {
                let matched = if edit == Edit::DespawnRows {
                    self.matching(&[Sparse, Key], &[])
                } else {
                    self.matching(&[Split], &[Boxed])
                };
                matched.into_iter().for_each(|it| _ = self.despawn(it));
                Some(())
            }
            Edit::InsertTables => self
                .matching(&[], &[Key])
                .into_iter()
                .try_for_each(|it| self.put(it, &row(&[Boxed], n))),
            Edit::InsertPairs => {
                self.matching(&[], &[Tracked]).into_iter().try_for_each(|it| self.put(it, &pair))
            }
            Edit::InsertRows => {
                self.matching(&[Sparse], &[]).into_iter().try_for_each(|it| self.put(it, &mixed))
            }
            Edit::RemoveTables => self
                .matching(&[], &[Key])
                .into_iter()
                .try_for_each(|it| self.strip(it, &[Boxed, Left, Right])),
            Edit::RemoveLefts => {
                self.matching(&[Split], &[]).into_iter().try_for_each(|it| self.strip(it, &[Left]))
            }
            Edit::RemoveRows => self
                .matching(&[Key], &[])
                .into_iter()
                .try_for_each(|it| self.strip(it, &[Watched, Tracked])),
        }
    }

    /// Makes a change whole or not at all, and then does what `react` does.
    fn attempt(&mut self, change: impl FnOnce(&mut Self) -> Verdict) -> bool {
        let mut after = self.clone();
        let Some(()) = change(&mut after) else { return false };
        for seen in after.log.clone() {
            if let Seen::Added(entity, Kind::Watched, n) = seen
                && !after.rows[&entity].contains_key(&Kind::Sparse)
            {
                after.put(entity, &row(&[Kind::Sparse], n)).unwrap();
            }
        }
        *self = after;
        true
    }
}

#[derive(Clone, Default)]
struct Side {
    world: World<Lab>,
    follow: Follow,
    model: Model,
}

impl Side {
    /// The handles that the world will give out next.
    fn next_handles(&self) -> Vec<Entity> {
        self.world.clone().spawn_batch(vec![(); self.world.len() + 23]).collect()
    }

    fn assert_agrees(&mut self, context: &dyn std::fmt::Debug) {
        let Self { world, follow, model } = self;
        let entities = Vec::from_iter(world.view::<Entity>());
        assert_eq!(
            BTreeMap::from_iter(entities.iter().map(|&it| (it, row_of(world, it)))),
            model.rows,
            "{context:?}"
        );
        let parents =
            entities.iter().filter_map(|&it| Some((it, world.links::<ChildOf>().target(it)?)));
        assert_eq!(BTreeMap::from_iter(parents), model.parents, "{context:?}");
        assert_eq!(
            sorted(world.resource_mut::<Log>().0.drain(..)),
            sorted(model.log.drain(..)),
            "{context:?}"
        );
        let values = |kind| {
            BTreeMap::from_iter(
                model.rows.iter().filter_map(|(&it, row)| Some((it, *row.get(&kind)?))),
            )
        };
        let keys = (0..NUMBERS).filter_map(|n| Some((world.lookup::<Key>().get(&Key::of(n))?, n)));
        assert_eq!(BTreeMap::from_iter(keys), values(Kind::Key), "{context:?}");
        follow.run(world).unwrap();
        assert_eq!(world.resource::<Mirror>().0, values(Kind::Tracked), "{context:?}");
    }
}

const NUMBERS: u32 = 64;

#[test]
fn structural_changes_and_observers_agree_with_the_model() {
    let (mut dice, mut outcomes) = (Dice(setting("ECS_MODEL_SEED", 0)), BTreeSet::new());
    let [mut here, mut there, mut snapshot] = <[Side; 3]>::default();
    let mut dead = Entity::PLACEHOLDER;
    for step in 0..setting("ECS_MODEL_OPERATIONS", 5000) {
        // Most entities of a large batch are alike, so the newest are chosen more often.
        let mut live = Vec::from_iter(
            here.model
                .rows
                .iter()
                .filter(|(_, row)| {
                    step % 4 == 0 || row.len() > 3 || !row.contains_key(&Kind::Toggled)
                })
                .map(|(&it, _)| it),
        );
        live.push(dead);
        let [e, other] = [(); 2].map(|()| live[dice.below(live.len() as u32) as usize]);
        let (n, choice) = (dice.below(NUMBERS), dice.below(EDITS.len() as u32 + 14) as usize);
        let (new, before) = (here.next_handles(), here.world.checksum().unwrap());
        let edit = EDITS
            .get(choice)
            .or([Edit::Spawn, Edit::Link].get((choice - choice.min(EDITS.len())) / 4));
        match (edit, choice.saturating_sub(EDITS.len())) {
            (Some(&edit), _) => {
                let order = Vec::from_iter(
                    [e].into_iter().chain(here.world.links::<ChildOf>().descendants(e)),
                );
                let is_direct = dice.below(2) == 0;
                let is_muted = dice.below(8) == 0;
                let make = |world: &mut World<Lab>| {
                    if is_direct {
                        directly(world, edit, [e, other], n).is_ok()
                    } else {
                        world.run_with::<by_command>((edit, [e, other], n));
                        world.skipped().is_empty()
                    }
                };
                let is_done = if is_muted {
                    here.world.without_observers(make)
                } else {
                    make(&mut here.world)
                };
                let expected = here.model.attempt(|model| {
                    model.apply(edit, [e, other], n, &new, &order)?;
                    // With nothing seen, `react` does nothing either.
                    model.log.retain(|_| !is_muted);
                    Some(())
                });
                assert_eq!(is_done, expected, "step {step}: {edit:?}");
                assert!(
                    is_done || !is_direct || here.world.checksum().unwrap() == before,
                    "step {step}: {edit:?}"
                );
                outcomes.insert((edit, is_direct, is_done));
            }
            (None, 8) => {
                let taken = here.world.take(e).ok();
                assert_eq!(taken.as_ref().map(row_in).as_ref(), here.model.rows.get(&e));
                here.model.attempt(|model| model.despawn(e));
            }
            (None, 9) => {
                let moved = here.world.move_to(&mut there.world, [e]).ok();
                let guessed = here.model.subtree(e).into_iter().zip(there.next_handles()).collect();
                assert_eq!(
                    there.model.attempt(
                        |model| model.copy(&here.model, moved.as_ref().unwrap_or(&guessed))
                    ),
                    moved.is_some()
                );
                here.model.attempt(|model| moved.and_then(|_| model.despawn(e)));
                there.assert_agrees(&step);
            }
            (None, 10) => {
                let reserved = here.world.reserve();
                assert!(!here.world.contains(reserved));
                let is_done = here.world.spawn_at(reserved, Key::of(n)).is_ok();
                assert_eq!(here.world.release(reserved).is_ok(), !is_done);
                assert_eq!(
                    here.model.attempt(|model| model.spawn(reserved, &row(&[Kind::Key], n))),
                    is_done
                );
            }
            (None, 11) => snapshot.clone_from(&here),
            (None, 12) if n % 2 == 0 => here = Side { follow: Follow::new(), ..snapshot.clone() },
            (None, 12) => here
                .world
                .load(&here.world.to_bytes().unwrap(), ecs::save::Unknown::Refuse)
                .unwrap(),
            (None, _) if here.world.len() > 150 || there.world.len() > 40 => {
                for side in [&mut here, &mut there] {
                    side.world.clear();
                    side.model
                        .matching(&[], &[])
                        .into_iter()
                        .for_each(|it| _ = side.model.despawn(it));
                }
                there.assert_agrees(&step);
            }
            (None, _) => {}
        }
        here.assert_agrees(&(step, edit));
        dead = if here.world.contains(e) { dead } else { e };
    }
    for &edit in EDITS {
        assert!(
            outcomes.contains(&(edit, true, true)) || edit == Edit::RemoveLeft,
            "{edit:?} was never made directly"
        );
        assert!(
            outcomes.contains(&(edit, false, true)) || edit == Edit::RemoveLeft,
            "{edit:?} was never made by a command"
        );
    }
    assert!(
        outcomes.iter().filter(|(.., is_done)| !is_done).count() >= 30,
        "few edits were refused"
    );
}

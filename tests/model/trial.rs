//! Carrying out each operation on both a world and the model.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::mem::{Discriminant, discriminant};

use ecs::prelude::*;
use ecs::save::{Member, MemberKind, Scene, Unknown};
use ecs::{Error, Skipped, Threading};

use super::bundles::{dormant, enabled, is_dormant};
use super::compare::{assert_same, assert_same_around};
use super::focus::Focus;
use super::kinds::*;
use super::operations::{Edit, Form, Operation, Parts, Resolved};
use super::plain::{Held, Model, Refusal, Row, Timer, Verdict, present};
use super::readers::Readers;
use super::systems::{Audit, Changelog, Heard, Note, Script, Tick, obey, open_audit};

/// What the sequences have met so far.
#[derive(Default)]
pub struct Tried {
    pub operations: HashSet<Discriminant<Operation>>,
    /// The reasons that the world has given.
    pub refusals: BTreeSet<Refusal>,
    /// How the direct calls of `link` have ended.
    pub links: BTreeSet<Option<Refusal>>,
}

pub struct Trial<'a> {
    focus: Focus,
    world: World<Game>,
    tick: Tick,
    model: Model,
    snapshot: Option<(World<Game>, Tick, Model)>,
    threading: Threading,
    readers: Option<Readers>,
    tried: &'a mut Tried,
}

impl<'a> Trial<'a> {
    pub fn new(focus: Focus, threading: Threading, tried: &'a mut Tried) -> Self {
        let (mut world, tick, model) = (World::new(), Tick::new(), Model::default());
        world.set_threading(threading);
        let readers =
            matches!(focus, Focus::Readers { .. }).then(|| Readers::attached_to(&mut world));
        Self { focus, world, tick, model, snapshot: None, threading, readers, tried }
    }

    pub fn step(&mut self, operation: &Operation) {
        self.tried.operations.insert(discriminant(operation));
        self.carry_out(operation);
        assert_same(&self.world, &self.model, self.focus);
        self.model.forget_old_handles();
    }

    pub fn finish(mut self) {
        if let Some(readers) = self.readers {
            readers.finish(&mut self.world, &self.model);
        }
    }

    fn carry_out(&mut self, operation: &Operation) {
        let Self { world, model, readers, .. } = self;
        match *operation {
            Operation::Edit(ref edit) => {
                let edit = edit.resolve(&model.handles);
                self.edit(&edit);
            }
            Operation::SpawnPlain(number) => {
                let n = number.into();
                let entity = world.spawn((Scalars::of(n), Aligned::of(n)));
                model.spawn(entity, row_of(&[Kind::Scalars, Kind::Aligned], n));
            }
            Operation::InsertPlain(who, number) => {
                let (entity, n) = (who.among(&model.handles), number.into());
                let result =
                    world.insert(entity, (Sparse::of(n), Off(Toggled::of(n)), Boxed::of(n)));
                let mut row = row_of(&[Kind::Sparse, Kind::Boxed], n);
                row.insert(Kind::Toggled, Held { number: n, enabled: false });
                self.settle(&Edit::Insert(entity, row), None, result);
            }
            Operation::TopUp(count) if model.rows.len() >= count => {}
            Operation::TopUp(_) => model.spawn(world.spawn(()), Row::new()),
            Operation::Discard(who, kind) => {
                let entity = who.among(&model.handles);
                let result = with_type!(any C = kind => world.discard::<C>(entity));
                self.settle(&Edit::Remove(entity, kind), None, result);
            }
            Operation::SpawnBatch { count, is_plain } => self.spawn_batch(count, is_plain),
            Operation::SpawnTree(ref root, ref children) => self.spawn_tree(root, children),
            Operation::Clear => {
                world.clear();
                model.matching(|_| true).into_iter().for_each(|entity| model.despawn(entity));
            }
            Operation::Write(who, kind, number) => {
                let entity = who.among(&model.handles);
                self.write(entity, kind, number.into());
            }
            Operation::WriteAll(kind) => {
                with_type!(writable C = kind => {
                    world.query::<&mut C>().par_for_each(|value| *value = C::of(value.number() + 1));
                });
                for entity in model.matching(|_| true) {
                    model.write(entity, kind, |number| number + 1);
                }
            }
            Operation::CopyRecord(from, to) => {
                let [from, to] = [Some(from), to].map(|pick| Some(pick?.among(&model.handles)));
                self.copy_record(from.unwrap(), to);
            }
            Operation::Send(note) => {
                world.send(Note(note)).unwrap();
                model.unread.push(note);
            }
            Operation::SetTimer { ticks, repeats, owner, note } => {
                let (owner, delay) =
                    (owner.map(|it| it.among(&model.handles)), Delay::ticks(ticks));
                let delay = owner.map_or(delay, |owner| delay.owned_by(owner));
                let set = if repeats { Timers::repeat } else { Timers::once };
                set(&mut world.timers(), delay, Note(note)).unwrap();
                let period = repeats.then_some(ticks);
                model.timers.push(Timer { due: model.ticks + ticks, period, owner, note });
            }
            Operation::Run(ref edits) => {
                self.give_script(edits);
                self.world.run::<obey>().unwrap();
                let skipped = self.world.skipped().to_vec();
                self.follow_script(&skipped);
            }
            Operation::Tick(ref edits) => self.tick(edits),
            Operation::Snapshot => self.snapshot(),
            Operation::Rollback => self.rollback(),
            Operation::SaveAndLoad { form, in_place } => self.save_and_load(form, in_place),
            Operation::Merge { count, with_keys } => self.merge(count, with_keys),
            Operation::ShrinkToFit => {
                let before = order(world);
                world.shrink_to_fit();
                assert_eq!(order(world), before);
            }
            Operation::Raise { who, by_insertion } => {
                let entity = who.among(&model.handles);
                let old = model.rows.get(&entity).and_then(|row| present(row, Kind::Journaled));
                let number = readers.as_mut().unwrap().value_after(old);
                if by_insertion {
                    self.edit(&Edit::Insert(entity, row_of(&[Kind::Journaled], number)));
                } else {
                    self.write(entity, Kind::Journaled, number);
                }
            }
            Operation::Read(which) => readers.as_mut().unwrap().read(which, world, model),
            Operation::ReadOnBudget => readers.as_mut().unwrap().read_on_budget(world),
        }
    }

    /// The world must refuse exactly if the model does, and for one of the model's reasons.
    #[track_caller]
    fn agree(&mut self, error: Option<&Error>, verdict: Verdict) {
        let reason = error.map(|error| match error {
            Error::NoSuchEntity { .. } | Error::DeadLink { .. } => Refusal::Dead,
            Error::MissingComponent { .. } => Refusal::Missing,
            Error::Requires { .. } => Refusal::Requires,
            Error::Excludes { .. } => Refusal::Excludes,
            Error::DuplicateKey { .. } => Refusal::DuplicateKey,
            Error::Cycle { .. } => Refusal::Cycle,
            Error::NotLinked { .. } => Refusal::NotLinked,
            other => panic!("{other}"),
        });
        match (reason, &verdict) {
            (None, Ok(())) => {}
            (Some(reason), Err(reasons)) if reasons.contains(&reason) => {
                _ = self.tried.refusals.insert(reason)
            }
            _ => panic!("the world says {error:?}, and the model {verdict:?}"),
        }
    }

    fn edit(&mut self, edit: &Resolved) {
        let (world, mut new) = (&mut self.world, None);
        let mut note = |entity| new = Some(entity);
        let result = match *edit {
            Edit::Spawn(ref row) if is_dormant(row) => world.try_spawn(dormant(row)).map(&mut note),
            Edit::Spawn(ref row) => match Vec::from_iter(row)[..] {
                [(&kind, held)] if kind.indexed_values().is_some() => {
                    with_type!(indexed C = kind => world.try_spawn(C::of(held.number)))
                        .map(&mut note)
                }
                _ => world.try_spawn(enabled(row)).map(&mut note),
            },
            Edit::Despawn(who) => world.despawn(who),
            Edit::Insert(who, ref row) if is_dormant(row) => world.insert(who, dormant(row)),
            Edit::Insert(who, ref row) => match Vec::from_iter(row)[..] {
                [(&kind, held)] => {
                    with_type!(any C = kind => world.insert(who, C::of(held.number)))
                }
                _ => world.insert(who, enabled(row)),
            },
            Edit::Remove(who, kind) => {
                let taken =
                    with_type!(any C = kind => world.remove::<C>(who).map(|it| it.number()));
                taken.map(|number| assert_eq!(number, self.model.rows[&who][&kind].number))
            }
            Edit::Toggle(who, kind, on) => {
                with_type!(toggled C = kind => world.set_enabled::<C>(who, on))
            }
            Edit::Link(tie, from, to) => with_type!(relation R = tie => world.link::<R>(from, to)),
            Edit::Unlink(tie, from, to) => {
                with_type!(relation R = tie => world.unlink::<R>(from, to))
            }
            Edit::UnlinkAll(tie, from) => {
                with_type!(relation R = tie => world.unlink_all::<R>(from))
            }
        };
        self.settle(edit, new, result);
    }

    /// Gives the model an edit that a direct call has made or refused, with this result.
    fn settle(&mut self, edit: &Resolved, new: Option<Entity>, result: Result<(), Error>) {
        let (verdict, error) = (self.model.apply(edit, new), result.err());
        match (edit, &error) {
            (Edit::Spawn(row), Some(Error::DuplicateKey { entity, holder, .. })) => {
                assert_eq!((*entity, *holder), (None, self.model.rival(None, row)));
            }
            (&Edit::Insert(who, ref row), Some(Error::DuplicateKey { entity, holder, .. })) => {
                assert_eq!((*entity, *holder), (Some(who), self.model.rival(Some(who), row)));
            }
            (&Edit::Link(tie, from, to), _) => {
                assert!(
                    matches!(error, None | Some(Error::DeadLink { .. } | Error::Cycle { .. })),
                    "{error:?}"
                );
                self.tried.links.insert(verdict.as_ref().err().map(|reasons| reasons[0]));
                assert_same_around(&self.world, &self.model, (tie, from, to));
            }
            (&Edit::Unlink(tie, from, to), _) => {
                assert_same_around(&self.world, &self.model, (tie, from, to))
            }
            (&Edit::UnlinkAll(tie, from), _) => {
                assert_same_around(&self.world, &self.model, (tie, from, from))
            }
            _ => {}
        }
        self.agree(error.as_ref(), verdict);
    }

    fn write(&mut self, entity: Entity, kind: Kind, number: u64) {
        let written = with_type!(writable C = kind => {
            self.world.get_mut::<C>(entity).map(|mut value| *value = C::of(number))
        });
        assert_eq!(written.is_some(), self.model.write(entity, kind, |_| number));
    }

    fn spawn_batch(&mut self, count: u64, is_plain: bool) {
        let (handles, kinds): (_, &[_]) = if is_plain {
            let bundles = (0..count).map(|n| (Scalars::of(n), Boxed::of(n), Marker));
            (self.world.spawn_batch(bundles), &[Kind::Scalars, Kind::Boxed, Kind::Marker])
        } else {
            let bundles = (0..count).map(|n| (Toggled::of(n), Tracked::of(n), Sparse::of(n)));
            (self.world.spawn_batch(bundles), &[Kind::Toggled, Kind::Tracked, Kind::Sparse])
        };
        assert_eq!(handles.len() as u64, count);
        handles.zip(0..).for_each(|(entity, n)| self.model.spawn(entity, row_of(kinds, n)));
    }

    fn spawn_tree(&mut self, root: &Parts, children: &[Parts]) {
        let parts = std::iter::once(root).chain(children);
        let mut rows: Vec<_> = parts.map(|parts| parts.to_row(&self.model.handles)).collect();
        rows.iter_mut().flat_map(Row::values_mut).for_each(|held| held.enabled = true);
        let tree = WithChildren(enabled(&rows[0]), Vec::from_iter(rows[1..].iter().map(enabled)));
        let result = self.world.spawn_tree::<ChildOf>(tree);
        self.agree(result.as_ref().err(), self.model.admit_all(&rows));
        let Ok(root) = result else { return };
        self.model.spawn(root, rows.remove(0));
        for (child, row) in self.world.links::<ChildOf>().sources(root).zip(&rows) {
            self.model.spawn(child, row.clone());
            self.model.links.push((Tie::ChildOf, child, root));
        }
        assert_eq!(self.model.sources(Tie::ChildOf, root).count(), rows.len());
    }

    fn copy_record(&mut self, from: Entity, to: Option<Entity>) {
        let (record, row) = (self.world.record(from), self.model.rows.get(&from).cloned());
        self.agree(record.as_ref().err(), row.as_ref().map(drop).ok_or(vec![Refusal::Dead]));
        let (Ok(record), Some(mut row)) = (record, row) else { return };
        row.remove(&Kind::Transient);
        let (result, edit) = match to {
            Some(to) => {
                (self.world.insert_record(to, &record).map(|()| None), Edit::Insert(to, row))
            }
            None => (self.world.spawn_record(&record).map(Some), Edit::Spawn(row)),
        };
        let verdict = self.model.apply(&edit, result.clone().ok().flatten());
        self.agree(result.err().as_ref(), verdict);
    }

    fn give_script(&mut self, edits: &[Edit]) {
        let (edits, handles) = (edits.to_vec(), self.model.handles.clone());
        *self.world.resource_mut() = Script { edits, handles, queued: Vec::new() };
    }

    /// Applies the script's commands to the model, which must refuse just those that were skipped.
    fn follow_script(&mut self, skipped: &[Skipped]) {
        let mut skipped = skipped.iter().filter(|skip| skip.system == "obey");
        for (edit, new) in std::mem::take(&mut self.world.resource_mut::<Script>().queued) {
            let verdict = self.model.apply(&edit, new);
            let skip = verdict.is_err().then(|| skipped.next()).flatten();
            self.agree(skip.map(|skip| &skip.reason), verdict);
        }
        assert_eq!(skipped.next(), None);
    }

    fn tick(&mut self, edits: &[Edit]) {
        self.give_script(edits);
        self.tick.run(&mut self.world).unwrap();
        self.model.start_tick();
        let skipped = self.tick.skipped().to_vec();
        self.follow_script(&skipped);
        update(&mut self.model);

        let (model, log) = (&mut self.model, self.world.resource::<Changelog>());
        for (at, kind) in [Kind::Tracked, Kind::SparseTracked].into_iter().enumerate() {
            let value =
                |(entity, row): (&Entity, &Row)| Some((entity.to_bits(), row.get(&kind)?.number));
            assert_eq!(log.mirrors[at], model.rows.iter().filter_map(value).collect(), "{kind:?}");
            let mut changed = model.matching(|row| present(row, kind).is_some());
            changed.retain(|&entity| model.changed.contains(&(kind, entity)));
            assert_eq!(log.changed[at], changed, "changes to {kind:?}");
        }
        model.changed.clear();
        assert_eq!(self.world.resource::<Heard>().0, std::mem::take(&mut model.unread));

        let value = |(entity, row): (&Entity, &Row)| {
            Some(entity.to_bits() ^ row.get(&Kind::Scalars)?.number)
        };
        let sum = model.rows.iter().filter_map(value).fold(0, u64::wrapping_add);
        // Whatever rollbacks and loads came between, the draw is that of a fresh world's same run.
        let mut fresh = World::<Game>::new();
        (0..model.ticks).for_each(|_| fresh.run_with::<open_audit>(()));
        let audit = self.world.resource::<Audit>();
        assert_eq!((audit.sum, audit.draw), (sum.wrapping_mul(2), fresh.resource::<Audit>().draw));
    }

    fn snapshot(&mut self) {
        let (world, ..) = match &mut self.snapshot {
            Some(snapshot) => {
                snapshot.0.clone_from(&self.world);
                snapshot.1.clone_from(&self.tick);
                snapshot.2.clone_from(&self.model);
                snapshot
            }
            none => none.insert((self.world.clone(), self.tick.clone(), self.model.clone())),
        };
        assert_same(world, &self.model, self.focus);
        assert_eq!(order(world), order(&self.world));
    }

    fn rollback(&mut self) {
        let Some((world, tick, model)) = &self.snapshot else { return };
        self.world.clone_from(world);
        self.tick.clone_from(tick);
        self.model.clone_from(model);
        assert_eq!(order(&self.world), order(world));
    }

    fn save_and_load(&mut self, form: Form, in_place: bool) {
        let world = &mut self.world;
        self.tick.record_progress(world).unwrap();
        let checksums =
            |world: &World<Game>| [world.checksum(), world.fast_checksum()].map(Result::unwrap);
        let (checksum, mut before) = (checksums(world), order(world));
        let read_scene = |world: &World<Game>| -> Scene<Game> {
            match form {
                Form::Ron => ron::from_str(&ron::to_string(world).unwrap()).unwrap(),
                _ => serde_json::from_str(&serde_json::to_string(world).unwrap()).unwrap(),
            }
        };
        match (form, in_place) {
            (Form::Binary, true) => {
                world.load(&world.to_bytes().unwrap(), Unknown::Refuse).unwrap()
            }
            (Form::Binary, false) => {
                *world = World::from_bytes(&world.to_bytes().unwrap()).unwrap()
            }
            (_, true) => world.load_scene(&read_scene(world)).unwrap(),
            (_, false) => *world = World::from_scene(&read_scene(world)).unwrap(),
        }
        if !in_place {
            world.set_threading(self.threading);
            self.tick = Tick::new();
        }
        // Tables that differed only by a transient component have become one.
        let mut after = order(world);
        if std::mem::take(&mut self.model.has_transient_tables) {
            [&mut before, &mut after].into_iter().for_each(|order| order[0].sort());
        }
        assert_eq!((checksums(world), after), (checksum, before));
        self.model.rows.values_mut().for_each(|row| _ = row.remove(&Kind::Transient));
    }

    fn merge(&mut self, count: usize, with_keys: bool) {
        let (world, source) = match &self.snapshot {
            Some((world, _, model)) => (world, model.clone()),
            None => (&self.world, self.model.clone()),
        };
        let mut scene = world.to_scene().unwrap();
        scene.entities.truncate(count);
        let old: Vec<_> = scene.entities.iter().map(|(entity, _)| *entity).collect();
        scene.links.retain(|(_, source, target)| old.contains(source) && old.contains(target));
        let mut rows: Vec<_> = old.iter().map(|entity| source.rows[entity].clone()).collect();
        if !with_keys {
            let key = Member::find(MemberKind::Component, "Key").unwrap();
            scene.entities.iter_mut().for_each(|(_, record)| _ = record.remove(key));
            rows.iter_mut().for_each(|row| _ = row.remove(&Kind::Key));
        }

        let result = self.world.merge(&scene);
        self.agree(result.as_ref().err(), self.model.admit_all(&rows));
        let Ok(new): Result<BTreeMap<_, _>, _> = result else { return };
        for (old, mut row) in old.iter().zip(rows) {
            row.remove(&Kind::Transient);
            if let Some(held) = row.get_mut(&Kind::Pointer) {
                let target = new.get(&Pointer::of(held.number).0);
                held.number = target.unwrap_or(&Entity::PLACEHOLDER).to_bits();
            }
            self.model.spawn(new[old], row);
        }
        let remap = |&(tie, from, to): &(Tie, Entity, Entity)| {
            Some((tie, *new.get(&from)?, *new.get(&to)?))
        };
        self.model.links.extend(source.links.iter().filter_map(remap));
    }
}

/// What the stage `update` does.
fn update(model: &mut Model) {
    let mut burnt_out = Vec::new();
    for (entity, row) in model.rows.clone() {
        let by = present(&row, Kind::Toggled).unwrap_or(1);
        let brakes = row.contains_key(&Kind::Sparse);
        model.write(entity, Kind::Scalars, |n| if brakes { n / 2 } else { n + by });
        if present(&row, Kind::Tracked).is_some_and(|n| n.is_multiple_of(2)) {
            model.write(entity, Kind::Tracked, |n| n / 2);
        }
        model.write(entity, Kind::SparseToggled, |n| n / 4);
        burnt_out.extend(present(&row, Kind::SparseToggled).filter(|&n| n < 4).map(|_| entity));
    }
    burnt_out.into_iter().for_each(|entity| model.despawn(entity));
}

fn row_of(kinds: &[Kind], number: u64) -> Row {
    let held = |kind| Held { number: if kind == Kind::Marker { 0 } else { number }, enabled: true };
    kinds.iter().map(|&kind| (kind, held(kind))).collect()
}

/// The order of iteration by table, and by a sparse set.
fn order(world: &World<Game>) -> [Vec<Entity>; 2] {
    let by_set = world.view_filtered::<Entity, With<Sparse>>();
    [world.view::<Entity>().iter().collect(), by_set.iter().collect()]
}

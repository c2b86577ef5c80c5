//! The model: what the manual says of a world, in maps and lists. It takes only new handles from
//! the real one.

use std::collections::{BTreeMap, BTreeSet};

use ecs::Entity;

use super::kinds::{Kind, Tie};
use super::operations::{Edit, Resolved};

/// How many dead handles stay known, to be tried again.
const DEAD_HANDLES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Held {
    pub number: u64,
    pub enabled: bool,
}

pub type Row = BTreeMap<Kind, Held>;

/// The number of a component that is there and enabled.
pub fn present(row: &Row, kind: Kind) -> Option<u64> {
    row.get(&kind).filter(|held| held.enabled).map(|held| held.number)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refusal {
    Dead,
    Missing,
    Requires,
    Excludes,
    DuplicateKey,
    Cycle,
    NotLinked,
}

impl Refusal {
    pub const COUNT: usize = 7;
}

/// A refusal has every reason that holds, of which the world may give any.
pub type Verdict = Result<(), Vec<Refusal>>;

fn unless(reasons: &[(bool, Refusal)]) -> Verdict {
    let reasons: Vec<_> = reasons.iter().filter(|(holds, _)| *holds).map(|(_, why)| *why).collect();
    if reasons.is_empty() { Ok(()) } else { Err(reasons) }
}

#[derive(Clone)]
pub struct Timer {
    pub due: u64,
    pub period: Option<u64>,
    pub owner: Option<Entity>,
    pub note: u16,
}

#[derive(Clone, Default)]
pub struct Model {
    pub rows: BTreeMap<Entity, Row>,
    /// In the order in which they were made.
    pub links: Vec<(Tie, Entity, Entity)>,
    /// The holders of keys and indices, in the order in which they came to have their values.
    pub index_order: Vec<(Kind, Entity)>,
    /// Each value of `Journaled` that has gone, oldest first.
    pub removed: Vec<(Entity, u64)>,
    /// The values that were put, written or enabled since the last tick.
    pub changed: BTreeSet<(Kind, Entity)>,
    pub unread: Vec<u16>,
    /// In the order in which they were set.
    pub timers: Vec<Timer>,
    pub ticks: u64,
    /// Whether any entity has had `Transient` since the last load.
    pub has_transient_tables: bool,
    /// Every live handle, and the latest dead ones.
    pub handles: Vec<Entity>,
    given_out: BTreeSet<Entity>,
}

impl Model {
    /// `new` is the handle that the world gave, if the edit is a spawn and it gave one.
    pub fn apply(&mut self, edit: &Resolved, new: Option<Entity>) -> Verdict {
        if let Some(new) = new {
            self.learn(new);
        }
        match *edit {
            Edit::Spawn(ref row) => {
                self.admit(None, row)?;
                self.put(new.expect("the world refused a valid spawn"), row);
            }
            Edit::Despawn(entity) => {
                self.row(entity)?;
                self.despawn(entity);
            }
            Edit::Insert(entity, ref parts) => {
                let mut row = self.row(entity)?.clone();
                row.extend(parts);
                self.admit(Some(entity), &row)?;
                self.put(entity, parts);
            }
            Edit::Remove(entity, kind) => {
                let mut row = self.row(entity)?.clone();
                row.remove(&kind).ok_or(vec![Refusal::Missing])?;
                self.admit(Some(entity), &row)?;
                self.forget(entity, kind);
                self.rows.insert(entity, row);
            }
            Edit::Toggle(entity, kind, on) => {
                let mut row = self.row(entity)?.clone();
                let held = row.get_mut(&kind).ok_or(vec![Refusal::Missing])?;
                let was_on = std::mem::replace(&mut held.enabled, on);
                self.admit(Some(entity), &row)?;
                self.changed.extend((on && !was_on).then_some((kind, entity)));
                self.rows.insert(entity, row);
            }
            Edit::Link(tie, source, target) => self.link(tie, source, target)?,
            Edit::Unlink(tie, source, target) => {
                self.row(source)?;
                unless(&[(!self.links.contains(&(tie, source, target)), Refusal::NotLinked)])?;
                self.links.retain(|&link| link != (tie, source, target));
            }
            Edit::UnlinkAll(tie, source) => {
                self.row(source)?;
                self.links.retain(|link| (link.0, link.1) != (tie, source));
            }
        }
        Ok(())
    }

    pub fn spawn(&mut self, entity: Entity, row: Row) {
        self.apply(&Edit::Spawn(row), Some(entity)).expect("the world allowed a bad spawn");
    }

    /// Whether all of these could be spawned together.
    pub fn admit_all(&self, rows: &[Row]) -> Verdict {
        let keys: Vec<_> =
            rows.iter().filter_map(|row| Some(row.get(&Kind::Key)?.number)).collect();
        let has_twins = BTreeSet::from_iter(&keys).len() < keys.len();
        let each = rows.iter().map(|row| self.admit(None, row));
        let verdicts = each.chain([unless(&[(has_twins, Refusal::DuplicateKey)])]);
        let reasons: Vec<_> = verdicts.filter_map(Result::err).flatten().collect();
        if reasons.is_empty() { Ok(()) } else { Err(reasons) }
    }

    /// Changes a value that is there and enabled, and says whether it was.
    pub fn write(&mut self, entity: Entity, kind: Kind, change: impl Fn(u64) -> u64) -> bool {
        let held = self.rows.get_mut(&entity).and_then(|row| row.get_mut(&kind));
        let Some(held) = held.filter(|held| held.enabled) else { return false };
        held.number = change(held.number);
        self.changed.insert((kind, entity));
        true
    }

    pub fn matching(&self, matches: impl Fn(&Row) -> bool) -> Vec<Entity> {
        self.rows.iter().filter(|(_, row)| matches(row)).map(|(&entity, _)| entity).collect()
    }

    pub fn targets(&self, tie: Tie, source: Entity) -> impl Iterator<Item = Entity> {
        self.links.iter().filter(move |link| (link.0, link.1) == (tie, source)).map(|link| link.2)
    }

    pub fn sources(&self, tie: Tie, target: Entity) -> impl Iterator<Item = Entity> {
        self.links.iter().filter(move |link| (link.0, link.2) == (tie, target)).map(|link| link.1)
    }

    /// Counts a tick, and fires the timers that are due.
    pub fn start_tick(&mut self) {
        self.ticks += 1;
        self.timers.retain_mut(|timer| {
            if timer.due > self.ticks {
                return true;
            }
            let fires = timer.owner.is_none_or(|owner| self.rows.contains_key(&owner));
            self.unread.extend(fires.then_some(timer.note));
            timer.due += timer.period.unwrap_or(0);
            fires && timer.period.is_some()
        });
    }

    pub fn forget_old_handles(&mut self) {
        let mut excess = (self.handles.len() - self.rows.len()).saturating_sub(DEAD_HANDLES);
        self.handles.retain(|handle| {
            let goes = excess != 0 && !self.rows.contains_key(handle);
            excess -= usize::from(goes);
            !goes
        });
    }

    /// Another entity that holds the key in this row, enabled or not.
    pub fn rival(&self, entity: Option<Entity>, row: &Row) -> Option<Entity> {
        let (kind, key) = row.iter().find(|(kind, _)| kind.is_key())?;
        let holds = |row: &Row| row.get(kind).is_some_and(|held| held.number == key.number);
        self.matching(holds).into_iter().find(|&other| Some(other) != entity)
    }

    /// Notes that a component is about to go.
    fn forget(&mut self, entity: Entity, kind: Kind) {
        self.index_order.retain(|&holder| holder != (kind, entity));
        if kind == Kind::Journaled {
            self.removed.push((entity, self.rows[&entity][&kind].number));
        }
    }

    fn learn(&mut self, new: Entity) {
        assert!(self.given_out.insert(new), "{new} was given out before");
        self.handles.push(new);
    }

    fn row(&self, entity: Entity) -> Result<&Row, Vec<Refusal>> {
        self.rows.get(&entity).ok_or(vec![Refusal::Dead])
    }

    fn admit(&self, entity: Option<Entity>, row: &Row) -> Verdict {
        let has = |kind| present(row, kind).is_some();
        unless(&[
            (has(Kind::Ruled) && !has(Kind::Toggled), Refusal::Requires),
            (has(Kind::Ruled) && has(Kind::Marker), Refusal::Excludes),
            (self.rival(entity, row).is_some(), Refusal::DuplicateKey),
        ])
    }

    fn put(&mut self, entity: Entity, parts: &Row) {
        self.has_transient_tables |= parts.contains_key(&Kind::Transient);
        let row = self.rows.entry(entity).or_default();
        for (&kind, &held) in parts {
            let is_new = row.insert(kind, held).is_none_or(|old| old.number != held.number);
            if is_new && kind.indexed_values().is_some() {
                self.index_order.retain(|&holder| holder != (kind, entity));
                self.index_order.push((kind, entity));
            }
            self.changed.insert((kind, entity));
        }
    }

    pub fn despawn(&mut self, entity: Entity) {
        let Some(row) = self.rows.get(&entity).cloned() else { return };
        let cascading = self.links.iter().filter(|link| link.2 == entity && link.0.is("cascade"));
        let doomed: Vec<_> = cascading.map(|link| link.1).collect();
        row.into_keys().for_each(|kind| self.forget(entity, kind));
        self.rows.remove(&entity);
        self.links.retain(|&(_, source, target)| source != entity && target != entity);
        doomed.into_iter().for_each(|source| self.despawn(source));
    }

    fn link(&mut self, tie: Tie, source: Entity, target: Entity) -> Verdict {
        self.row(source).and(self.row(target))?;
        if self.links.contains(&(tie, source, target)) {
            return Ok(());
        }
        let is_cycle = tie.is("acyclic")
            && (source == target
                || reach(target, |from| self.targets(tie, from)).contains(&source));
        unless(&[(is_cycle, Refusal::Cycle)])?;
        let (has_one_target, has_one_source) = (!tie.is("many_to_many"), tie.is("one_to_one"));
        self.links.retain(|&(other, from, to)| {
            other != tie || !(has_one_target && from == source || has_one_source && to == target)
        });
        self.links.push((tie, source, target));
        Ok(())
    }
}

/// The entities that are one or more steps from `start`.
pub fn reach<I: Iterator<Item = Entity>>(
    start: Entity,
    step: impl Fn(Entity) -> I,
) -> BTreeSet<Entity> {
    let (mut found, mut due) = (BTreeSet::new(), vec![start]);
    while let Some(next) = due.pop() {
        due.extend(step(next).filter(|&other| found.insert(other)));
    }
    found
}

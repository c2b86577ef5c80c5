//! The tick: commands from a script, loops that write, and readers of changes and events.

use std::collections::BTreeMap;

use ecs::prelude::*;
use ecs::{Combine, Random, Reduce, Shuffled};
use serde::{Deserialize, Serialize};

use super::bundles::{Dormant, Enabled, dormant, enabled, is_dormant};
use super::kinds::*;
use super::operations::{Edit, Resolved};

#[derive(Resource, Clone, Default)]
#[resource(transient)]
pub struct Script {
    pub edits: Vec<Edit>,
    pub handles: Vec<Entity>,
    /// What was queued, with the handle of each spawn.
    pub queued: Vec<(Resolved, Option<Entity>)>,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Changelog {
    /// The values of `Tracked` and `SparseTracked` by handle, as their `Changes` alone tell them.
    pub mirrors: [BTreeMap<u64, u64>; 2],
    /// What `Changed` matched for each in the last tick.
    pub changed: [Vec<Entity>; 2],
}

#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Note(pub u16);

/// The notes of the last tick.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Heard(pub Vec<u16>);

macro_rules! parameters {
    ($($name:ident: $command:ident by $names:ident [$($field:ident $member:ident),*] $call:tt)*) => {$(
        #[derive(SystemParam)]
        pub struct $name<'a> {
            $($field: $command<'a, $member>),*
        }

        parameters!(@send $name $names [$($field $member),*] $call);
    )*};
    (@send $name:ident $names:ident [$($field:ident $member:ident),*]
        { |$queue:ident, $argument:ident: $type:ty| $body:expr }) => {
        impl $name<'_> {
            fn send(&mut self, which: $names, $argument: $type) {
                match which {
                    $($names::$member => {
                        let $queue = &mut self.$field;
                        $body
                    })*
                    #[allow(unreachable_patterns)]
                    other => unreachable!("{other:?} can't do that"),
                }
            }
        }
    };
}

parameters! {
    Removers: Remove by Kind [
        a Scalars, b Boxed, c Marker, d Aligned, e Sparse, f Toggled, g SparseToggled, h Tracked,
        i SparseTracked, j Key, k Team, l Ruled, m Transient, n Pointer, o Guessed
    ] { |queue, entity: Entity| queue.remove(entity) }

    Togglers: Toggle by Kind [a Toggled, b SparseToggled, c Tracked, d Key, e Ruled] {
        |queue, switch: (Entity, bool)| queue.set(switch.0, switch.1)
    }

    Linkers: Link by Tie [a ChildOf, b Likes, c Weds, d Needs] {
        |queue, edit: &Resolved| match *edit {
            Edit::Link(_, source, target) => queue.link(source, target),
            Edit::Unlink(_, source, target) => queue.unlink(source, target),
            Edit::UnlinkAll(_, source) => queue.unlink_all(source),
            _ => unreachable!("it is not about links"),
        }
    }
}

#[system]
pub fn obey(
    mut script: ResMut<Script>,
    mut spawn: (Spawn<Enabled>, Spawn<Dormant>),
    mut insert: (Insert<Enabled>, Insert<Dormant>),
    mut despawn: Despawn,
    mut remove: Removers,
    mut toggle: Togglers,
    mut link: Linkers,
) {
    for edit in std::mem::take(&mut script.edits) {
        let (edit, mut new) = (edit.resolve(&script.handles), None);
        match edit {
            Edit::Spawn(ref row) if is_dormant(row) => new = Some(spawn.1.spawn(dormant(row))),
            Edit::Spawn(ref row) => new = Some(spawn.0.spawn(enabled(row))),
            Edit::Despawn(who) => despawn.despawn(who),
            Edit::Insert(who, ref row) if is_dormant(row) => insert.1.insert(who, dormant(row)),
            Edit::Insert(who, ref row) => insert.0.insert(who, enabled(row)),
            Edit::Remove(who, kind) => remove.send(kind, who),
            Edit::Toggle(who, kind, on) => toggle.send(kind, (who, on)),
            Edit::Link(tie, ..) | Edit::Unlink(tie, ..) | Edit::UnlinkAll(tie, _) => {
                link.send(tie, &edit);
            }
        }
        script.handles.extend(new);
        script.queued.push((edit, new));
    }
}

#[system]
fn accelerate(value: &mut Scalars, by: Option<&Toggled>, _: Without<Sparse>) {
    *value = Scalars::of(value.0 + by.map_or(1, |by| by.0));
}

/// It shares blocks with `accelerate`, but no row.
#[system]
fn brake(value: &mut Scalars, _: With<Sparse>) {
    *value = Scalars::of(value.0 / 2);
}

/// It is fused with `accelerate`, and masked by its toggle.
#[system]
fn halve_if_even(mut value: Mut<Tracked>) {
    if value.0.is_multiple_of(2) {
        *value = Tracked::of(value.0 / 2);
    }
}

#[system]
fn count_down(me: Entity, fuse: &mut SparseToggled, mut despawn: Despawn) {
    fuse.0 /= 4;
    if fuse.0 == 0 {
        despawn.despawn(me);
    }
}

fn mirror<C: Sample + ecs::Tracked>(changes: &mut Changes<C>, mirror: &mut BTreeMap<u64, u64>) {
    for change in changes.read() {
        match change {
            Change::Added { entity, value, .. } => {
                assert_eq!(mirror.insert(entity.to_bits(), value.number()), None);
            }
            Change::Updated { entity, previous, current, .. } => {
                let known =
                    mirror.insert(entity.to_bits(), current.number()).expect("it was added");
                assert!(previous.is_none_or(|previous| previous.number() == known));
            }
            Change::Removed { entity, .. } => assert!(mirror.remove(&entity.to_bits()).is_some()),
        }
    }
}

#[system]
fn follow(
    mut tabled: Changes<Tracked>,
    mut sparse: Changes<SparseTracked>,
    mut log: ResMut<Changelog>,
) {
    mirror(&mut tabled, &mut log.mirrors[0]);
    mirror(&mut sparse, &mut log.mirrors[1]);
}

#[system]
fn list_changed(
    tabled: Query<Entity, Changed<Tracked>>,
    sparse: Query<Entity, Changed<SparseTracked>>,
    mut log: ResMut<Changelog>,
) {
    log.changed = [tabled.iter().collect(), sparse.iter().collect()];
    log.changed.iter_mut().for_each(|list| list.sort());
}

#[system]
fn listen(mut notes: EventReader<Note>, mut heard: ResMut<Heard>) {
    heard.0 = notes.read().map(|note| note.0).collect();
}

/// A sum over the `Scalars` that the last tick left, and that tick's draw.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Audit {
    pub sum: u64,
    pub draw: u64,
}

impl Combine for Audit {
    fn combine(&mut self, other: Self) {
        self.sum = self.sum.wrapping_add(other.sum);
    }
}

#[system]
pub fn open_audit(mut audit: ResMut<Audit>, mut random: Random) {
    *audit = Audit { sum: 0, draw: random.u64() };
}

#[system]
fn audit(me: Entity, value: &Scalars, mut audit: Reduce<Audit>) {
    audit.add(Audit { sum: me.to_bits() ^ value.number(), draw: 0 });
}

/// The same sum again, in another order.
#[system]
fn audit_shuffled(me: Entity, value: &Scalars, mut audit: Reduce<Audit>, _: Shuffled) {
    audit.add(Audit { sum: me.to_bits() ^ value.number(), draw: 0 });
}

schedule! {
    pub Tick for Game {
        commands: [obey],
        update: [parallel[brake, accelerate, halve_if_even, count_down]],
        watch: [follow, list_changed, listen, open_audit, audit, audit_shuffled],
    }
}

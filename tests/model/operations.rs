//! The operations, and how proptest draws them.

use ecs::Entity;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::focus::Focus;
use super::kinds::{Kind, Tie};
use super::plain::{Held, Row};

/// One of the handles that are known at the time, live or dead.
#[derive(Clone, Copy, Debug)]
pub struct Pick(u16);

impl Pick {
    /// Half of all picks are among the latest few, so that operations meet on one entity.
    pub fn among(self, handles: &[Entity]) -> Entity {
        let reach = handles.len().min(if self.0.is_multiple_of(2) { 6 } else { usize::MAX });
        let back = usize::from(self.0 / 2).checked_rem(reach);
        back.map_or(Entity::PLACEHOLDER, |back| handles[handles.len() - 1 - back])
    }
}

/// The contents of a bundle.
#[derive(Clone, Debug)]
pub struct Parts {
    values: Vec<(Kind, u16)>,
    is_dormant: bool,
}

impl Parts {
    pub fn to_row(&self, handles: &[Entity]) -> Row {
        let held = |&(kind, raw): &(Kind, u16)| {
            let number = match kind {
                Kind::Marker | Kind::Ruled => 0,
                Kind::Pointer => Pick(raw).among(handles).to_bits(),
                _ => u64::from(raw) % kind.indexed_values().unwrap_or(u64::MAX),
            };
            let is_off = self.is_dormant && Kind::TOGGLED.contains(&kind);
            (kind, Held { number, enabled: !is_off })
        };
        // It is rare, as a load need not keep the order of a world that has had one.
        let is_kept = |part: &&(Kind, u16)| part.0 != Kind::Transient || part.1.is_multiple_of(8);
        self.values.iter().filter(is_kept).map(held).collect()
    }
}

/// A change that can be made directly or as a command.
#[derive(Clone, Debug)]
pub enum Edit<E = Pick, B = Parts> {
    Spawn(B),
    Despawn(E),
    Insert(E, B),
    Remove(E, Kind),
    Toggle(E, Kind, bool),
    Link(Tie, E, E),
    Unlink(Tie, E, E),
    UnlinkAll(Tie, E),
}

pub type Resolved = Edit<Entity, Row>;

impl Edit {
    pub fn resolve(&self, handles: &[Entity]) -> Resolved {
        let the = |pick: Pick| pick.among(handles);
        match *self {
            Self::Spawn(ref parts) => Edit::Spawn(parts.to_row(handles)),
            Self::Despawn(who) => Edit::Despawn(the(who)),
            Self::Insert(who, ref parts) => Edit::Insert(the(who), parts.to_row(handles)),
            Self::Remove(who, kind) => Edit::Remove(the(who), kind),
            Self::Toggle(who, kind, on) => Edit::Toggle(the(who), kind, on),
            Self::Link(tie, from, to) => Edit::Link(tie, the(from), the(to)),
            Self::Unlink(tie, from, to) => Edit::Unlink(tie, the(from), the(to)),
            Self::UnlinkAll(tie, from) => Edit::UnlinkAll(tie, the(from)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Binary,
    Json,
    Ron,
}

#[derive(Clone, Debug)]
pub enum Operation {
    Edit(Edit),
    /// A spawn of a bundle with no choices, which has a path of its own.
    SpawnPlain(u16),
    /// An insertion of such a bundle, in which one component is disabled.
    InsertPlain(Pick, u16),
    /// Spawns an empty entity, if there are fewer than this many.
    TopUp(usize),
    Discard(Pick, Kind),
    SpawnBatch {
        count: u64,
        is_plain: bool,
    },
    SpawnTree(Parts, Vec<Parts>),
    Clear,
    Write(Pick, Kind, u16),
    WriteAll(Kind),
    /// Copies an entity's record to another entity, or to a new one.
    CopyRecord(Pick, Option<Pick>),
    Send(u16),
    SetTimer {
        ticks: u64,
        repeats: bool,
        owner: Option<Pick>,
        note: u16,
    },
    /// Commands from a system that is run on its own.
    Run(Vec<Edit>),
    /// A tick, whose first system queues these commands.
    Tick(Vec<Edit>),
    Snapshot,
    Rollback,
    SaveAndLoad {
        form: Form,
        in_place: bool,
    },
    /// Merges the first entities of the snapshot, or with none, of the world itself.
    Merge {
        count: usize,
        with_keys: bool,
    },
    ShrinkToFit,
    /// Adds one to `Journaled`. An insertion also adds the component, if it is absent.
    Raise {
        who: Pick,
        by_insertion: bool,
    },
    /// One of the readers of changes and events catches up.
    Read(usize),
    /// The reader that has a budget reads what the budget allows.
    ReadOnBudget,
}

fn pick() -> impl Strategy<Value = Pick> {
    any::<u16>().prop_map(Pick)
}

fn parts(most: usize) -> impl Strategy<Value = Parts> {
    (vec((select(Kind::BUNDLED), any::<u16>()), 0..=most), prop::bool::weighted(0.2))
        .prop_map(|(values, is_dormant)| Parts { values, is_dormant })
}

fn edit() -> impl Strategy<Value = Edit> {
    let tie = || select(Tie::COMMANDED);
    prop_oneof![
        4 => parts(12).prop_map(Edit::Spawn),
        3 => pick().prop_map(Edit::Despawn),
        6 => (pick(), parts(4)).prop_map(|(who, parts)| Edit::Insert(who, parts)),
        5 => (pick(), select(Kind::BUNDLED)).prop_map(|(who, kind)| Edit::Remove(who, kind)),
        4 => (pick(), select(Kind::TOGGLED), any::<bool>())
            .prop_map(|(who, kind, on)| Edit::Toggle(who, kind, on)),
        6 => (tie(), pick(), pick()).prop_map(|(tie, from, to)| Edit::Link(tie, from, to)),
        2 => (tie(), pick(), pick()).prop_map(|(tie, from, to)| Edit::Unlink(tie, from, to)),
        1 => (tie(), pick()).prop_map(|(tie, from)| Edit::UnlinkAll(tie, from)),
    ]
}

pub fn operation(focus: Focus) -> BoxedStrategy<Operation> {
    match focus {
        Focus::Everything => any_operation().boxed(),
        Focus::Links(tie) => on_links(tie).boxed(),
        Focus::Lookups(kind) => on_indexed(kind).boxed(),
        Focus::Readers { budget_odds } => with_readers(budget_odds).boxed(),
    }
}

fn only(kind: Kind) -> impl Strategy<Value = Parts> {
    any::<u16>().prop_map(move |raw| Parts { values: vec![(kind, raw)], is_dormant: false })
}

fn despawn() -> impl Strategy<Value = Operation> {
    pick().prop_map(|who| Operation::Edit(Edit::Despawn(who)))
}

/// An insertion or a removal of this component, which moves the entity to another table.
fn insert_or_discard(kind: Kind) -> impl Strategy<Value = Operation> {
    prop_oneof![
        2 => (pick(), only(kind)).prop_map(|(who, part)| Operation::Edit(Edit::Insert(who, part))),
        1 => pick().prop_map(move |who| Operation::Discard(who, kind)),
    ]
}

fn on_links(tie: Tie) -> impl Strategy<Value = Operation> {
    let edit = prop_oneof![
        14 => (pick(), pick()).prop_map(move |(from, to)| Edit::Link(tie, from, to)),
        2 => (pick(), pick()).prop_map(move |(from, to)| Edit::Unlink(tie, from, to)),
        1 => pick().prop_map(move |from| Edit::UnlinkAll(tie, from)),
    ];
    prop_oneof![
        17 => edit.prop_map(Operation::Edit),
        3 => Just(Operation::TopUp(14)),
        1 => despawn(),
        2 => insert_or_discard(Kind::Boxed),
    ]
}

fn on_indexed(kind: Kind) -> impl Strategy<Value = Operation> {
    let toggle = (pick(), any::<bool>()).prop_map(move |(who, on)| Edit::Toggle(who, kind, on));
    prop_oneof![
        1 => only(kind).prop_map(|part| Operation::Edit(Edit::Spawn(part))),
        1 => Just(Operation::TopUp(16)),
        2 => despawn(),
        10 => insert_or_discard(kind),
        4 * u32::from(kind.is_toggled()) => toggle.prop_map(Operation::Edit),
        4 => insert_or_discard(Kind::Marker),
    ]
}

/// The reader that has a budget runs once in `budget_odds` changes, and the others once in 2, 10
/// and 150.
fn with_readers(budget_odds: u32) -> impl Strategy<Value = Operation> {
    let change = prop_oneof![
        2 => Just(Operation::TopUp(40)),
        1 => despawn(),
        1 => pick().prop_map(|who| Operation::Edit(Edit::Remove(who, Kind::Journaled))),
        1 => insert_or_discard(Kind::Marker),
        1 => any::<u16>().prop_map(Operation::Send),
        5 => (pick(), prop::bool::weighted(0.6))
            .prop_map(|(who, by_insertion)| Operation::Raise { who, by_insertion }),
    ];
    prop_oneof![
        300 => change,
        150 => Just(Operation::Read(0)),
        30 => Just(Operation::Read(1)),
        2 => Just(Operation::Read(2)),
        300 / budget_odds => Just(Operation::ReadOnBudget),
    ]
}

fn any_operation() -> impl Strategy<Value = Operation> {
    use Operation as Op;
    let (number, flag) = (any::<u16>, any::<bool>);
    // Now and then a batch crosses the edge of a block of 64.
    let batch = prop_oneof![5 => 0..6u64, 1 => 60..70u64];
    let form = select(&[Form::Binary, Form::Binary, Form::Json, Form::Ron][..]);
    prop_oneof![
        200 => edit().prop_map(Op::Edit),
        6 => number().prop_map(Op::SpawnPlain),
        6 => (pick(), number()).prop_map(|(who, number)| Op::InsertPlain(who, number)),
        4 => (pick(), select(Kind::BUNDLED)).prop_map(|(who, kind)| Op::Discard(who, kind)),
        4 => (batch, flag()).prop_map(|(count, is_plain)| Op::SpawnBatch { count, is_plain }),
        4 => (parts(5), vec(parts(5), 0..4)).prop_map(|(root, rest)| Op::SpawnTree(root, rest)),
        1 => Just(Op::Clear),
        16 => (pick(), select(Kind::WRITABLE), number())
            .prop_map(|(who, kind, number)| Op::Write(who, kind, number)),
        4 => select(Kind::WRITABLE).prop_map(Op::WriteAll),
        10 => (pick(), option::of(pick())).prop_map(|(from, to)| Op::CopyRecord(from, to)),
        6 => number().prop_map(Op::Send),
        4 => (1..5u64, flag(), option::of(pick()), number())
            .prop_map(|(ticks, repeats, owner, note)| Op::SetTimer { ticks, repeats, owner, note }),
        8 => vec(edit(), 0..8).prop_map(Op::Run),
        20 => vec(edit(), 0..8).prop_map(Op::Tick),
        4 => Just(Op::Snapshot),
        4 => Just(Op::Rollback),
        6 => (form, flag()).prop_map(|(form, in_place)| Op::SaveAndLoad { form, in_place }),
        3 => (0..16usize, flag()).prop_map(|(count, with_keys)| Op::Merge { count, with_keys }),
        4 => Just(Op::ShrinkToFit),
    ]
}

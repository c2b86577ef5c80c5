//! What a system's signature says about how the system may be run.

use super::access::{Access, MemberBorrow, MemberPart};
use super::diagnostic::each;

/// How many of a system's parameters can stage their commands or events in a kernel. Further
/// parameters push to their queues at once.
pub const SLOTS: usize = 4;

/// A summary of a system's [`Access`].
#[derive(Clone, Copy)]
pub struct SystemFlags {
    /// The system takes `&mut World`.
    pub exclusive: bool,
    /// The system takes `&World`.
    pub reads_world: bool,
    /// The system queues commands or events, which are applied later.
    pub defers: bool,
    /// The system takes handles from the allocator.
    pub spawns: bool,
    /// The system keeps a cursor in a world's events or changes.
    pub follows: bool,
    /// The system watches components for changes, and so needs their journals to itself.
    pub watches: bool,
    /// The system asks whether a resource has changed.
    pub watches_resources: bool,
    /// A reader of the system passes over its events or changes while the system is held back.
    pub expires: bool,
    /// The system runs only for the entities that its events are addressed to.
    pub addressed: bool,
    /// The system sends events.
    pub sends: bool,
    /// The system copies components before each run.
    pub gathers: bool,
    /// The world counts the system's runs.
    pub counted: bool,
    /// A parameter chooses the order of the system's rows.
    pub reordered: bool,
    /// The system needs the clock to have been read.
    pub timed: bool,
    /// The system needs a resource that is tied to the calling thread.
    pub main_thread: bool,
    /// The system changes the world, at once or by a command.
    pub writes: bool,
    /// A call can see what the call for an earlier row did, so rows must come in order.
    pub ordered: bool,
    /// The system borrows components of other entities than the one it is called for.
    pub reaches_others: bool,
    /// How many of the system's parameters stage their commands or events in a kernel.
    pub staged: usize,
    /// The [`MemberInfo::bit`](super::MemberInfo::bit) of each member that the system borrows.
    pub borrowed: u128,
    /// The bit of each member that the system writes.
    pub written: u128,
    /// The bit of each resource that the system writes only once it has run.
    pub reduced: u128,
    /// A bit for each resource that may change behind a shared borrow, as an atomic does.
    pub opaque_resources: u64,
}

impl SystemFlags {
    pub const fn of(access: &Access) -> Self {
        let mut flags = Self {
            exclusive: false,
            reads_world: false,
            defers: false,
            spawns: false,
            follows: false,
            watches: false,
            watches_resources: false,
            expires: false,
            addressed: false,
            sends: false,
            gathers: false,
            counted: false,
            reordered: false,
            timed: false,
            main_thread: false,
            writes: false,
            ordered: false,
            reaches_others: false,
            staged: 0,
            borrowed: 0,
            written: 0,
            reduced: 0,
            opaque_resources: 0,
        };
        flags.add(access, false);
        flags.writes |= flags.defers;
        flags.ordered |= flags.spawns;
        // A spawn takes its handle from the allocator at once, which no vector loop can do. Reordered
        // rows aren't visited by the block.
        let staged = if flags.spawns || flags.reordered { 0 } else { count_senders(access) };
        flags.staged = if staged < SLOTS { staged } else { SLOTS };
        flags
    }

    /// Whether the system takes the whole world, in either way, so that no other can run beside it.
    pub const fn runs_alone(&self) -> bool {
        self.exclusive || self.reads_world
    }

    /// Whether a parameter has work to do just before or just after each run.
    #[inline(always)]
    pub const fn brackets_runs(&self) -> bool {
        self.sends || self.gathers || self.reduced != 0 || self.watches_resources
    }

    /// Whether a parameter asks which run, block or entity a call is for.
    pub const fn needs_call_site(&self) -> bool {
        self.counted || self.gathers || self.reduced != 0 || self.addressed
    }

    /// Whether the allocator must stay as it is during a call, since `&World` can read it.
    pub const fn reserves_later(&self) -> bool {
        self.spawns && self.reads_world
    }

    /// `false` proves that neither system writes a member that the other borrows.
    pub const fn may_share_with(&self, other: &Self) -> bool {
        self.written & other.borrowed != 0 || self.borrowed & other.written != 0
    }

    /// `in_query` says that `access` is about other entities than the one the system is called for.
    const fn add(&mut self, access: &Access, mut in_query: bool) {
        if let Some(MemberBorrow { member, write, part, .. }) = access.borrow() {
            let bit = member.bit();
            self.borrowed |= bit;
            if write {
                self.written |= bit;
                self.writes = true;
                self.ordered |=
                    in_query || matches!(access, Access::Resource { .. } | Access::Timers(_));
            }
            match (access, part) {
                (Access::Reduce { main_thread, .. }, _) => {
                    self.reduced |= bit;
                    self.main_thread |= *main_thread;
                }
                (_, MemberPart::Journal) => (self.watches, self.follows) = (true, true),
                (_, MemberPart::WriteCount) => {
                    (self.watches_resources, self.follows, self.ordered) = (true, true, true)
                }
                // Events that didn't fit are reported with the commands that were skipped.
                (_, MemberPart::Outbox) => (self.sends, self.defers) = (true, true),
                (Access::Event { .. } | Access::LinkChanges(_), _) => {
                    (self.follows, self.ordered) = (true, true)
                }
                (Access::Resource { main_thread, copier, .. }, _) => {
                    self.main_thread |= *main_thread;
                    self.opaque_resources |= (copier.is_none() as u64) << (member.index() % 64);
                }
                _ => {}
            }
            return;
        }
        match access {
            Access::Spawn(_) | Access::Commands => (self.defers, self.spawns) = (true, true),
            Access::SpawnDetached(_)
            | Access::Insert(_)
            | Access::Remove(_)
            | Access::Toggle(_)
            | Access::Link(_)
            | Access::Despawn => self.defers = true,
            Access::Changes(_) => (self.ordered, in_query) = (true, true),
            Access::Query(_) | Access::Related(..) => {
                (self.reaches_others, in_query) = (true, true)
            }
            Access::Gather(_) => self.gathers = true,
            Access::RunCount => self.counted = true,
            Access::RowOrder => (self.reordered, self.ordered) = (true, true),
            Access::Time => self.timed = true,
            Access::Local | Access::Input | Access::Observes(..) => self.ordered = true,
            Access::Restored => (self.follows, self.ordered) = (true, true),
            Access::World => (self.exclusive, self.main_thread) = (true, true),
            Access::SharedWorld => (self.reads_world, self.main_thread) = (true, true),
            Access::Expires(_) => self.expires = true,
            Access::Addressed => self.addressed = true,
            Access::All(_) | Access::Any(_) | Access::Optional(_) | Access::Set(_) => {}
            // These borrow nothing, or have been dealt with above.
            Access::Component { .. }
            | Access::Resource { .. }
            | Access::Reduce { .. }
            | Access::Event { .. }
            | Access::LinkChanges(_)
            | Access::ResourceChanges { .. }
            | Access::Timers(_) => {}
        }
        each!(child in access.children() => self.add(child, in_query));
    }
}

/// Counts the parameters that queue commands, events or values, but not the parameters in a `ParamSet`.
const fn count_senders(access: &Access) -> usize {
    match access {
        Access::SpawnDetached(_)
        | Access::Reduce { .. }
        | Access::Insert(_)
        | Access::Remove(_)
        | Access::Toggle(_)
        | Access::Link(_)
        | Access::Despawn
        | Access::Event { send: true, .. } => 1,
        Access::All(parameters) => {
            let mut count = 0;
            each!(parameter in parameters => count += count_senders(parameter));
            count
        }
        _ => 0,
    }
}

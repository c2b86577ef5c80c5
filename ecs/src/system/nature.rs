//! What a system's signature says about how it may be run.

use super::staging::SLOTS;
use crate::meta::{Access, MemberInfo, Mode, each};

#[derive(Clone, Copy)]
pub struct SystemFlags {
    /// It takes `&mut World`.
    pub exclusive: bool,
    /// It queues commands.
    pub defers: bool,
    /// It takes handles from the allocator.
    pub spawns: bool,
    /// It keeps a place in a world's events or changes.
    pub follows: bool,
    /// It watches for changes, and so has their journals to itself.
    pub watches: bool,
    pub sends: bool,
    /// It needs the clock to have been read.
    pub timed: bool,
    /// It needs a resource that is tied to the calling thread.
    pub main_thread: bool,
    /// It changes the world, at once or by a command.
    pub writes: bool,
    /// One row can see what an earlier one did, so rows must come in order.
    pub ordered: bool,
    /// It borrows components of other entities than the one in hand.
    pub reaches_others: bool,
    /// How many of its parameters can stage their commands or events in a kernel.
    pub staged: usize,
    /// A bit for each member that it borrows, and for each that it writes. Members can share
    /// a bit, so these can only show that two systems have nothing in common.
    pub borrowed: u128,
    pub written: u128,
}

impl SystemFlags {
    pub const fn of(access: &Access) -> Self {
        let mut nature = Self {
            exclusive: false,
            defers: false,
            spawns: false,
            follows: false,
            watches: false,
            sends: false,
            timed: false,
            main_thread: false,
            writes: false,
            ordered: false,
            reaches_others: false,
            staged: 0,
            borrowed: 0,
            written: 0,
        };
        nature.learn(access, false);
        nature.writes |= nature.defers;
        nature.ordered |= nature.spawns;
        // A spawn takes its handle from the allocator at once, which no vector loop can do.
        let staged = if nature.spawns { 0 } else { count_senders(access) };
        nature.staged = if staged < SLOTS { staged } else { SLOTS };
        nature
    }

    pub const fn may_share_with(&self, other: &Self) -> bool {
        self.written & other.borrowed != 0 || self.borrowed & other.written != 0
    }

    const fn learn(&mut self, access: &Access, in_query: bool) {
        match access {
            Access::Component { mode: Mode::Test, .. } => {}
            Access::Component { member, mode, .. } => {
                if matches!(mode, Mode::Watch) {
                    (self.watches, self.follows) = (true, true);
                }
                self.borrow(member, matches!(mode, Mode::Write), in_query);
            }
            Access::Resource { member, write, main_thread, .. } => {
                self.borrow(member, *write, true);
                self.main_thread |= *main_thread;
            }
            Access::Spawn(_) => (self.defers, self.spawns) = (true, true),
            Access::Insert(_)
            | Access::Remove(_)
            | Access::Toggle(_)
            | Access::Link(_)
            | Access::Despawn => self.defers = true,
            Access::Event { member, send: true } => {
                self.borrow(member, true, false);
                // Those that didn't fit are reported with the commands that were skipped.
                (self.sends, self.defers) = (true, true);
            }
            Access::Event { member, send: false } => {
                self.borrow(member, false, true);
                (self.follows, self.ordered) = (true, true);
            }
            Access::Timers(member) => self.borrow(member, true, true),
            Access::Changes(parts) => {
                each!(part in parts => self.learn(part, true));
                self.ordered = true;
            }
            Access::Time => self.timed = true,
            Access::Local | Access::Input => self.ordered = true,
            Access::Restored => (self.follows, self.ordered) = (true, true),
            Access::World => (self.exclusive, self.main_thread) = (true, true),
            Access::Query(inner) | Access::Related(_, inner) => {
                self.reaches_others = true;
                self.learn(inner, true);
            }
            Access::All(_) | Access::Any(_) | Access::Optional(_) | Access::Set(_) => {
                each!(child in access.children() => self.learn(child, in_query));
            }
        }
    }

    const fn borrow(&mut self, member: &MemberInfo, write: bool, beyond_the_row: bool) {
        let bit = 1 << ((member.index() + 64 * member.resource as usize) % 128);
        self.borrowed |= bit;
        if write {
            self.written |= bit;
            self.writes = true;
            self.ordered |= beyond_the_row;
        }
    }
}

/// The parameters that queue commands or events, but for those in a `ParamSet`.
const fn count_senders(access: &Access) -> usize {
    match access {
        Access::Insert(_)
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

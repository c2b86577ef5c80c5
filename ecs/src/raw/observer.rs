//! An observer as a schema lists it, and what a world keeps for the observers that are running.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::entity::{Entity, Location};
use crate::meta::{BundleInfo, Moment, any};
use crate::progress::{Report, WorldPhase};

/// One entry of a schema's `observers(..)`. Its functions take a pointer to a world of the schema that
/// it was made for, which is borrowed mutably.
#[doc(hidden)]
pub struct Observer {
    pub(super) name: &'static str,
    pub(super) moment: Moment,
    /// The index of the component, the relation or the event.
    pub(super) member: usize,
    /// Whether the observer can leave anything to apply.
    pub(super) defers: bool,
    /// Calls the observer at this position of the schema's list, if the entity at this current
    /// location matches it. The occurrence is of the observer's moment and member.
    pub(super) run: unsafe fn(*mut (), usize, Location, Occurrence),
    /// Takes the state that `run` left through a phase.
    pub(super) run_phase: unsafe fn(*mut (), &mut ObserverState, WorldPhase, &mut Report),
}

/// Whether any observer runs at one of these moments for a member of `bundle`, or with `None`, for any member.
pub const fn observes(
    modules: &[&[Observer]],
    moments: &[Moment],
    bundle: Option<&BundleInfo>,
) -> bool {
    any!(module in modules => any!(observer in module => {
        let is_member = match bundle {
            Some(bundle) => bundle.contains(observer.member),
            None => true,
        };
        is_member && any!(moment in moments => *moment as u8 == observer.moment as u8)
    }))
}

/// Whether any observer can leave anything to apply.
pub const fn any_defers(modules: &[&[Observer]]) -> bool {
    any!(module in modules => any!(observer in module => observer.defers))
}

/// Why an observer runs. Only `raw` can make one.
#[derive(Clone, Copy)]
pub struct Occurrence {
    /// The entity in hand, which is the source of a link.
    pub(super) entity: Entity,
    /// The target of a link.
    pub(super) target: Entity,
    pub(super) is_despawn: bool,
    /// A replaced value, which is shared for the call, or a `Triggered` event, which is lent mutably.
    pub(super) value: *mut (),
}

// SAFETY: an occurrence is in a state only during one call on one thread, and components and events are
// `Send + Sync`.
unsafe impl Send for Occurrence {}

impl Occurrence {
    #[inline(always)]
    pub(super) fn of(entity: Entity) -> Self {
        Self {
            entity,
            target: Entity::PLACEHOLDER,
            is_despawn: false,
            value: core::ptr::null_mut(),
        }
    }
}

/// An event on its way up from its target.
pub(super) struct Triggered<E> {
    pub event: E,
    pub is_stopped: bool,
}

/// The `FunctionState` of one observer, with its queues of commands.
pub struct ObserverState(pub(super) Box<dyn Send>);

// SAFETY: nothing reaches the state through a shared reference.
unsafe impl Sync for ObserverState {}

/// A run of an observer whose commands are yet to be applied.
pub(super) struct PendingRun {
    /// The observer's position in the schema's list.
    pub observer: usize,
    /// How many runs led to this one, each by a command.
    pub depth: usize,
    pub state: ObserverState,
}

/// What a world keeps for its observers. Between changes only `is_muted` has a meaning.
#[derive(Default)]
pub struct ObserverQueue {
    /// Whether a change is under way, at whose end the commands will be applied.
    pub(super) is_holding: bool,
    /// A stack, whose newest entries are turned over before the next is taken.
    pub(super) pending: Vec<PendingRun>,
    /// The observers that led to the commands which are being applied, outermost first.
    pub(super) chain: Vec<usize>,
    /// States with empty queues, for each observer.
    pub(super) spare: Vec<Vec<ObserverState>>,
    /// Whether changes run no observers, as in `World::without_observers`.
    pub(super) is_muted: bool,
}

impl ObserverQueue {
    /// Enough for most changes, and little to keep after a change of a million entities.
    const MOST_SPARE: usize = 64;

    /// Keeps a state with empty queues for the observer's next run.
    #[inline]
    pub(super) fn recycle(&mut self, observer: usize, state: ObserverState) {
        if self.spare.len() <= observer {
            self.spare.resize_with(observer + 1, Vec::new);
        }
        if self.spare[observer].len() < Self::MOST_SPARE {
            self.spare[observer].push(state);
        }
    }
}

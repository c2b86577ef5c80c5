//! The conditions that the library supplies.

use ecs_macros::condition;

use crate::events::Event;
use crate::raw::{Listed, Res};
use crate::system::{EventReader, ResChanged};

/// A condition that holds if an event `E` has been sent since the condition was last asked.
///
/// It is a reader of its own, so the systems that it guards still get every event.
///
/// ```
/// use ecs::{on_event, prelude::*};
/// # #[derive(Event)] struct Goal;
/// # #[derive(Resource, Default)] struct Cheers(u32);
/// # #[derive(Schema)] #[schema(events(Goal), resources(Cheers))] struct Game;
/// # #[system] fn cheer(mut cheers: ResMut<Cheers>) { cheers.0 += 1 }
///
/// schedule! { Tick for Game { update: [#[run_if(on_event<Goal>)] cheer] } }
///
/// let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
/// world.send(Goal)?;
/// tick.run(&mut world)?;
/// tick.run(&mut world)?;
/// assert_eq!(world.resource::<Cheers>().0, 1);
/// # Ok::<(), ecs::Error>(())
/// ```
#[condition(crate = crate)]
pub fn on_event<E: Event>(mut events: EventReader<'_, E>) -> bool {
    events.read().count() != 0
}

/// A condition that holds if the resource `R` has [changed](ResChanged) since the condition was
/// last asked, and the first time. `R` needs `#[resource(track)]`.
///
/// The condition is a system of its own, so it sees the writes of the systems that it guards.
#[condition(crate = crate)]
pub fn resource_changed<R: Listed>(change: ResChanged<R>) -> bool {
    change.happened()
}

/// The pattern of an `in_state` on an entry.
#[doc(hidden)]
pub trait StatePattern {
    type State: Listed;

    fn matches(state: &Self::State) -> bool;
}

#[doc(hidden)]
#[condition(crate = crate)]
pub fn in_state<T: StatePattern>(state: Res<'_, T::State>) -> bool {
    T::matches(&state)
}

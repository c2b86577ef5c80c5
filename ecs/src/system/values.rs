//! The parameters for a system's own state, and for its input.

use crate::meta::Access;
use crate::raw::{Custom, CustomParam, Members, Permit, SystemParam, termless};

/// A parameter for state that belongs to one entry of one schedule, and starts as its default.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Resource, Default)] struct Score(u32);
/// # #[derive(Schema)] #[schema(resources(Score))] struct Game;
/// #[system]
/// fn reward(mut streak: Local<u32>, mut score: ResMut<Score>) {
///     *streak += 1;
///     score.0 += *streak;
/// }
/// schedule! { Tick for Game { update: [reward] } }
///
/// let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
/// tick.run(&mut world)?;
/// tick.run(&mut world)?;
/// assert_eq!(world.resource::<Score>().0, 1 + 2);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Local<'a, T>(&'a mut T);

reference_wrappers!(Local(mut));

impl<T: Default + Send + 'static> SystemParam for Local<'_, T> {
    termless!(Custom, Local<'a, T>, T);
}

impl<T: Default + Send + 'static, S: Members> CustomParam<S> for Local<'_, T> {
    const ACCESS: &'static Access = &Access::Local;

    #[inline(always)]
    fn fetch<'a>(state: &'a mut T, _: Permit<'a, S, Self>) -> Local<'a, T> {
        Local(state)
    }
}

/// The first parameter of a system that is run on demand: what its caller passed to
/// [`World::run_with`](crate::World::run_with) or [`run_on_with`](crate::World::run_on_with).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct In<T>(pub T);

impl<T: Send + 'static> SystemParam for In<T> {
    type Item<'a> = Self;
    type Data = ();
    type Kind = Custom;
    type Input = T;
    type State = Option<T>;

    fn set_input(state: &mut Option<T>, input: T) {
        *state = Some(input);
    }
}

impl<T: Send + 'static, S: Members> CustomParam<S> for In<T> {
    const ACCESS: &'static Access = &Access::Input;

    fn fetch<'a>(state: &'a mut Option<T>, _: Permit<'a, S, Self>) -> Self::Item<'a> {
        Self(state.take().expect("a system with an input is called once for each"))
    }
}

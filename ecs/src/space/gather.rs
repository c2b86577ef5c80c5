//! What the parameters share: an index that is built from the world before each run of its system.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Deref;

use crate::entity::Entity;
use crate::meta::Access;
use crate::raw::{Component, Exchange, ReadOnly};

/// The components that are copied for each neighbour: none as `()`, one `Copy` component, or a tuple
/// of those. An entity that lacks one of them is no neighbour.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be copied for each neighbour",
    note = "name a component that is `Copy`, or a tuple of them, with no `&`"
)]
pub trait NeighbourData: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    type Terms: ReadOnly;
    #[doc(hidden)]
    fn copy(terms: <Self::Terms as crate::raw::QueryData>::Arg<'_>) -> Self;
}

#[diagnostic::do_not_recommend]
impl<C: Component + Copy> NeighbourData for C {
    type Terms = &'static C;

    #[inline(always)]
    fn copy(component: &C) -> C {
        *component
    }
}

macro_rules! tuples {
    ($($part:ident $at:tt)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($part: NeighbourData),*> NeighbourData for ($($part,)*) {
            type Terms = ($($part::Terms,)*);

            #[inline(always)]
            fn copy(terms: <Self::Terms as crate::raw::QueryData>::Arg<'_>) -> Self {
                ($($part::copy(terms.$at),)*)
            }
        }
    };
}

for_each_tuple!(tuples);

/// How a parameter holds its index: [`Reading`] or [`Moving`].
pub trait IndexMode: Lending + 'static {}

/// The index is only read, so the system can be spread over threads.
#[derive(Debug)]
pub enum Reading {}

/// The index can be changed, so the system visits one entity at a time.
#[derive(Debug)]
pub enum Moving {}

impl IndexMode for Reading {}
impl IndexMode for Moving {}

/// The private part of [`IndexMode`].
pub trait Lending {
    const CAN_CHANGE: bool;
    const ACCESS: &'static Access;
    type Borrow<'a, I: 'a>: Deref<Target = I>;

    fn lend<I>(state: &mut IndexState<I>) -> Self::Borrow<'_, I>;
}

const IS_GATHERED: &str = "an index is built before its system runs";

impl Lending for Reading {
    const CAN_CHANGE: bool = false;
    const ACCESS: &'static Access = Access::NOTHING;
    type Borrow<'a, I: 'a> = &'a I;

    #[inline(always)]
    fn lend<I>(state: &mut IndexState<I>) -> &I {
        state.shared.as_deref().expect(IS_GATHERED)
    }
}

impl Lending for Moving {
    const CAN_CHANGE: bool = true;
    const ACCESS: &'static Access = &Access::Local;
    type Borrow<'a, I: 'a> = &'a mut I;

    #[inline(always)]
    fn lend<I>(state: &mut IndexState<I>) -> &mut I {
        state.exclusive.as_mut().expect(IS_GATHERED)
    }
}

/// A parameter's index, in one form or the other. Between runs it is kept only for its memory.
pub struct IndexState<I> {
    shared: Option<Arc<I>>,
    exclusive: Option<I>,
}

default_by_field!(IndexState<I> { shared, exclusive });

impl<I> Clone for IndexState<I> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<I: Default> IndexState<I> {
    /// The index, to build anew.
    pub fn for_building<M: IndexMode>(&mut self) -> &mut I {
        if M::CAN_CHANGE {
            return self.exclusive.get_or_insert_default();
        }
        // After a panic, other chunks may still hold the old index.
        self.shared.take_if(|index| Arc::strong_count(index) > 1);
        Arc::get_mut(self.shared.get_or_insert_default()).expect("no other chunk holds the index")
    }

    pub fn exchange(&mut self, later: &mut Self, when: Exchange) {
        later.shared = self.shared.clone().filter(|_| when == Exchange::Fork);
    }
}

/// Where each entity is in an index. It is never cleared, so its user checks what it finds there.
#[derive(Default)]
pub struct SlotMap(Vec<u32>);

impl SlotMap {
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> usize {
        self.0.get(entity.index() as usize).map_or(usize::MAX, |&slot| slot as usize)
    }

    #[inline(always)]
    pub fn set(&mut self, entity: Entity, slot: usize) {
        let index = entity.index() as usize;
        if index >= self.0.len() {
            self.0.resize(index + 1, u32::MAX);
        }
        self.0[index] = slot as u32;
    }
}

/// Makes `$name` a parameter. It has the fields `index`, `shape`, `entity` and `filter`, and
/// `$build` fills its `$index` from its `$shape` and a query.
macro_rules! index_parameter {
    ($name:ident: $position:ident, $shape:ident, $index:ty, $build:path) => {
        impl<P: $position, T: NeighbourData, F: QueryFilter, M: IndexMode> SystemParam
            for $name<'_, P, T, F, M>
        {
            termless!(Custom, $name<'a, P, T, F, M>, IndexState<$index>);
        }

        impl<S, P: $position, T: NeighbourData, F: FilterIn<S>, M: IndexMode> CustomParam<S>
            for $name<'_, P, T, F, M>
        where
            S: Has<P> + HasResource<$shape<P>>,
            T::Terms: DataIn<S>,
        {
            const ACCESS: &'static Access = &Access::All(&[
                &Access::Gather(<Query<'_, (Entity, &P, T::Terms), F> as ParamIn<S>>::ACCESS),
                read_of::<S, $shape<P>>(),
                M::ACCESS,
            ]);

            fn exchange(first: &mut Self::State, later: &mut Self::State, when: Exchange) {
                first.exchange(later, when);
            }

            fn gather(state: &mut Self::State, permit: GatherPermit<'_, S, Self>) {
                $build(
                    state.for_building::<M>(),
                    permit.resource(),
                    permit.query::<_, F>(),
                    M::CAN_CHANGE,
                );
            }

            #[inline(always)]
            fn fetch<'a>(
                state: &'a mut Self::State,
                permit: Permit<'a, S, Self>,
            ) -> Self::Item<'a> {
                $name {
                    index: M::lend(state),
                    shape: permit.resource(),
                    entity: permit.entity(),
                    filter: PhantomData,
                }
            }
        }

        opaque_debug!($name<'_, P: $position, T: NeighbourData, F, M: IndexMode>);
    };
}

pub(super) use index_parameter;

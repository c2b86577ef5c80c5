//! Sets of component values that are spawned or inserted together.

use super::admission::BundleScan;
use super::component::{Component, Presence, Stored, Toggleable};
use super::schema::{Has, Members};
use crate::meta::BundleInfo;

/// Components that are spawned or inserted together: one component, a tuple of bundles,
/// an `Option` of a bundle, an [`Off`], or a struct that [derives](macro@crate::Bundle) it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a bundle",
    label = "not a bundle",
    note = "add `#[derive(Component)]` to it, or `#[derive(Bundle)]` if it is a struct of components"
)]
pub trait Bundle: Send + Sync + Sized + 'static {
    /// Selects the impl of [`BundleOf`]. With just one to try, rustc reports the component
    /// that the schema lacks, rather than the whole bundle.
    #[doc(hidden)]
    type Kind;
}

/// A [`Bundle`] whose components are all in the schema `S`.
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a bundle",
    label = "not a bundle",
    note = "add `#[derive(Component)]` to it, or `#[derive(Bundle)]` if it is a struct of components"
)]
pub unsafe trait BundleOf<S, Kind = <Self as Bundle>::Kind>: Bundle {
    #[doc(hidden)]
    const CONTENTS: &'static BundleInfo;

    /// Takes the bundle apart, into the values that `CONTENTS` describes. A struct's own `Drop`
    /// runs here, so this comes before any change to the world.
    #[doc(hidden)]
    fn unpack(self) -> impl BundleValues<S> + use<Self, S, Kind>;

    /// Unpacks an `Option` of the bundle. A component passes that on whole, which saves a copy.
    #[doc(hidden)]
    #[inline(always)]
    fn unpack_option(option: Option<Self>) -> impl BundleValues<S> + use<Self, S, Kind> {
        option.map(Self::unpack)
    }
}

/// An unpacked bundle: components, [`Off`]s, `Option`s and tuples, with no struct of the user's
/// around them. So every value is aligned, and writing the values runs none of the user's code.
///
/// # Safety
///
/// Implemented only here.
#[doc(hidden)]
pub unsafe trait BundleValues<S> {
    /// Notes each `Option` and indexed component that is reached, from left to right.
    fn choose(&self, choices: &mut BundleScan<'_>);

    /// Hands over each component that is there, from left to right. It returns the values that
    /// they replace, so that no `Drop` runs until the entity is whole.
    fn write<K: BundleSink>(self, sink: &mut K) -> impl Sized + use<Self, S, K>;
}

/// The contents of a struct's field. The type is inferred from the field, so it is the one that
/// `unpack` meets, however it is spelled.
#[doc(hidden)]
pub const fn field_contents<S, B, F: BundleOf<S>>(_: fn(&B) -> *const F) -> &'static BundleInfo {
    F::CONTENTS
}

/// [`BundleOf::unpack`], for a type that is inferred.
#[doc(hidden)]
#[inline(always)]
pub fn unpack_field<S, F: BundleOf<S>>(field: F) -> impl BundleValues<S> {
    field.unpack()
}

/// A component that starts disabled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Off<C>(pub C);

// SAFETY: it has `toggle`. One impl for all keeps rustc from listing them in each error.
#[diagnostic::do_not_recommend]
unsafe impl<C: Component<Presence = Stored<SPARSE, true>>, const SPARSE: bool> Toggleable for C {}

pub struct One;
#[doc(hidden)]
pub struct Group;

/// Where a bundle's components go.
pub trait BundleSink {
    /// # Safety
    ///
    /// Called only by the `write` of the values that the sink was made for.
    unsafe fn put<C: Component>(&mut self, index: usize, value: C, enabled: bool) -> Option<C>;
}

const fn one<C: Component, S: Has<C>>(enabled: bool) -> BundleInfo {
    BundleInfo::One { member: S::MEMBER, enabled, sparse: C::Presence::SPARSE, tracked: C::TRACKED }
}

#[diagnostic::do_not_recommend]
impl<C: Component> Bundle for C {
    type Kind = One;
}

// SAFETY: it unpacks into the one component that it lists.
unsafe impl<C: Component, S: Has<C>> BundleOf<S, One> for C {
    const CONTENTS: &'static BundleInfo = &one::<C, S>(true);

    #[inline(always)]
    fn unpack(self) -> impl BundleValues<S> + use<C, S> {
        self
    }

    #[inline(always)]
    fn unpack_option(option: Option<Self>) -> impl BundleValues<S> + use<C, S> {
        option
    }
}

// SAFETY: it notes and writes one component.
unsafe impl<C: Component, S: Has<C>> BundleValues<S> for C {
    #[inline(always)]
    fn choose(&self, choices: &mut BundleScan<'_>) {
        // SAFETY: `Has` vouches for the index.
        unsafe { choices.note_value(S::INDEX, self) };
    }

    #[inline(always)]
    fn write<K: BundleSink>(self, sink: &mut K) -> impl Sized + use<C, S, K> {
        // SAFETY: this is that `write`.
        unsafe { sink.put(S::INDEX, self, true) }
    }
}

impl<C: Component> Bundle for Off<C> {
    type Kind = Group;
}

// SAFETY: it unpacks into the one component that it lists.
unsafe impl<C: Toggleable, S: Has<C>> BundleOf<S, Group> for Off<C> {
    const CONTENTS: &'static BundleInfo = &one::<C, S>(false);

    #[inline(always)]
    fn unpack(self) -> impl BundleValues<S> + use<C, S> {
        self
    }
}

// SAFETY: it notes and writes one component.
unsafe impl<C: Toggleable, S: Has<C>> BundleValues<S> for Off<C> {
    #[inline(always)]
    fn choose(&self, choices: &mut BundleScan<'_>) {
        <C as BundleValues<S>>::choose(&self.0, choices);
    }

    #[inline(always)]
    fn write<K: BundleSink>(self, sink: &mut K) -> impl Sized + use<C, S, K> {
        // SAFETY: this is that `write`.
        unsafe { sink.put(S::INDEX, self.0, false) }
    }
}

impl<B: Bundle> Bundle for Option<B> {
    type Kind = Group;
}

// SAFETY: it unpacks into an `Option` of the inner bundle's values.
unsafe impl<B: BundleOf<S>, S> BundleOf<S, Group> for Option<B> {
    const CONTENTS: &'static BundleInfo = &BundleInfo::Optional(B::CONTENTS);

    #[inline(always)]
    fn unpack(self) -> impl BundleValues<S> + use<B, S> {
        B::unpack_option(self)
    }
}

// SAFETY: it writes the inner values exactly when it has noted `Some`.
unsafe impl<V: BundleValues<S>, S> BundleValues<S> for Option<V> {
    #[inline(always)]
    fn choose(&self, choices: &mut BundleScan<'_>) {
        choices.note_option(self.is_some());
        if let Some(values) = self {
            values.choose(choices);
        }
    }

    #[inline(always)]
    fn write<K: BundleSink>(self, sink: &mut K) -> impl Sized + use<V, S, K> {
        self.map(|values| values.write(sink))
    }
}

macro_rules! tuples {
    ($($part:ident $at:tt)*) => {
        impl<$($part: Bundle),*> Bundle for ($($part,)*) {
            type Kind = Group;
        }

        // SAFETY: it lists and unpacks the parts in one order.
        #[allow(clippy::unused_unit)]
        unsafe impl<S: Members, $($part: BundleOf<S>),*> BundleOf<S, Group> for ($($part,)*) {
            const CONTENTS: &'static BundleInfo = &BundleInfo::Group(&[$($part::CONTENTS),*]);

            #[inline(always)]
            fn unpack(self) -> impl BundleValues<S> + use<S, $($part),*> {
                ($(self.$at.unpack(),)*)
            }
        }

        // SAFETY: both go through the parts in order.
        #[allow(unused_variables, clippy::unused_unit)]
        unsafe impl<S, $($part: BundleValues<S>),*> BundleValues<S> for ($($part,)*) {
            #[inline(always)]
            fn choose(&self, choices: &mut BundleScan<'_>) {
                $(self.$at.choose(choices);)*
            }

            #[inline(always)]
            fn write<K: BundleSink>(self, sink: &mut K) -> impl Sized + use<S, K, $($part),*> {
                ($(self.$at.write(sink),)*)
            }
        }
    };
}

for_each_tuple!(tuples);

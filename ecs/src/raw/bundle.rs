//! Sets of component values that are spawned or inserted together, and their validation, which
//! runs all of the user's code that an insertion needs before the world changes.

use core::marker::PhantomData;

use super::component::{Component, Presence, Stored, Toggleable};
use super::keys::{KeyCheck, KeyClaims};
use super::schema::{Has, Members};
use super::storage::Storage;
use super::taken::{Assemble, BundleSource, Journals};
use super::typed_store::StoreMut;
use super::written::{Put, Written};
use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::{BundleInfo, Parts, Rules};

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
    message = "`{Self}` is not known to be a component or a bundle of the schema `{S}`",
    label = "not a bundle of `{S}`",
    note = "a struct needs `#[derive(Component)]` or `#[derive(Bundle)]`; for `impl Bundle` or `B: Bundle`, write `impl ecs::BundleOf<{S}>` or `B: ecs::BundleOf<{S}>`"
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

    /// Takes the components from an entity, from left to right, and runs none of the user's code.
    /// The result puts the bundle together, once the entity is whole again.
    #[doc(hidden)]
    fn take(source: &mut BundleSource<'_, S>) -> impl Assemble<S, Self> + use<Self, S, Kind>;
}

/// An unpacked bundle: components, [`Off`]s, `Option`s and tuples, with no struct of the user's
/// around them. So every value is aligned, and writing the values runs none of the user's code.
///
/// # Safety
///
/// Implemented only here.
#[doc(hidden)]
pub unsafe trait BundleValues<S> {
    type Written: Written<S>;

    /// Notes each `Option` and indexed component that is reached, from left to right.
    fn scan<'v>(&'v self, validation: &mut Validation<'_, 'v, S>);

    /// Hands over each component that is there, from left to right. It returns the values that
    /// they replace, so that no `Drop` runs until the entity is whole.
    fn write<K: BundleSink<S>>(self, sink: &mut K) -> Self::Written;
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

/// [`BundleOf::take`], for the type of a struct's field.
#[doc(hidden)]
#[inline(always)]
pub fn take_field<S, B, F: BundleOf<S>>(
    source: &mut BundleSource<'_, S>,
    _: fn(&B) -> *const F,
) -> impl Assemble<S, F> + use<S, B, F> {
    F::take(source)
}

/// A component that starts disabled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Off<C>(pub C);

// SAFETY: `Stored<_, true>` is the presence of a component with `toggle`. One impl for all such
// components keeps rustc from listing them in each error.
#[diagnostic::do_not_recommend]
unsafe impl<C: Component<Presence = Stored<SPARSE, true>>, const SPARSE: bool> Toggleable for C {}

pub struct One;
#[doc(hidden)]
pub struct Group;

/// Where a bundle's components go.
pub trait BundleSink<S> {
    /// Returns the value that this one replaces.
    fn put<C: Component>(&mut self, value: C, enabled: bool) -> Option<C>
    where
        S: Has<C>;
}

const fn one<C: Component, S: Has<C>>(enabled: bool) -> BundleInfo {
    let (sparse, tracked) = (C::Presence::SPARSE, C::TRACKED);
    let returnable = !tracked || C::CLONE.is_some();
    BundleInfo::One { member: S::MEMBER, enabled, sparse, tracked, returnable }
}

#[diagnostic::do_not_recommend]
impl<C: Component> Bundle for C {
    type Kind = One;
}

// SAFETY: `unpack` gives the one component that `CONTENTS` lists.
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

    #[inline(always)]
    fn take(source: &mut BundleSource<'_, S>) -> impl Assemble<S, C> + use<C, S> {
        let value = source.take::<C>();
        move |journals: Journals<'_, S>| journals.or_clone(value)
    }
}

// SAFETY: `scan` and `write` visit the same one component.
unsafe impl<C: Component, S: Has<C>> BundleValues<S> for C {
    type Written = Put<C>;

    #[inline(always)]
    fn scan<'v>(&'v self, validation: &mut Validation<'_, 'v, S>) {
        if const { C::ROLE.is_indexed() } {
            // SAFETY: a validation has the storage of a `World<S>`, in which `Has` gives the index.
            validation.keys.check(unsafe { StoreMut::at(validation.storage, S::INDEX) }, self);
        }
    }

    #[inline(always)]
    fn write<K: BundleSink<S>>(self, sink: &mut K) -> Self::Written {
        Put(sink.put(self, true))
    }
}

impl<C: Component> Bundle for Off<C> {
    type Kind = Group;
}

// SAFETY: `unpack` gives the one component that `CONTENTS` lists.
unsafe impl<C: Toggleable, S: Has<C>> BundleOf<S, Group> for Off<C> {
    const CONTENTS: &'static BundleInfo = &one::<C, S>(false);

    #[inline(always)]
    fn take(source: &mut BundleSource<'_, S>) -> impl Assemble<S, Self> + use<C, S> {
        let assemble = <C as BundleOf<S, One>>::take(source);
        move |journals: Journals<'_, S>| Self(assemble(journals))
    }

    #[inline(always)]
    fn unpack(self) -> impl BundleValues<S> + use<C, S> {
        self
    }
}

// SAFETY: `scan` and `write` visit the same one component.
unsafe impl<C: Toggleable, S: Has<C>> BundleValues<S> for Off<C> {
    type Written = Put<C>;

    #[inline(always)]
    fn scan<'v>(&'v self, validation: &mut Validation<'_, 'v, S>) {
        <C as BundleValues<S>>::scan(&self.0, validation);
    }

    #[inline(always)]
    fn write<K: BundleSink<S>>(self, sink: &mut K) -> Self::Written {
        Put(sink.put(self.0, false))
    }
}

impl<B: Bundle> Bundle for Option<B> {
    type Kind = Group;
}

// SAFETY: `unpack` gives an `Option` of the values that the inner `CONTENTS` lists.
unsafe impl<B: BundleOf<S>, S> BundleOf<S, Group> for Option<B> {
    const CONTENTS: &'static BundleInfo = &BundleInfo::Optional(B::CONTENTS);

    #[inline(always)]
    fn unpack(self) -> impl BundleValues<S> + use<B, S> {
        B::unpack_option(self)
    }

    #[inline(always)]
    fn take(source: &mut BundleSource<'_, S>) -> impl Assemble<S, Self> + use<B, S> {
        let assemble = source.takes_option().then(|| B::take(source));
        move |journals: Journals<'_, S>| assemble.map(|assemble| assemble(journals))
    }
}

// SAFETY: `write` visits the inner values exactly when `scan` has noted `Some`.
unsafe impl<V: BundleValues<S>, S> BundleValues<S> for Option<V> {
    type Written = Option<V::Written>;

    #[inline(always)]
    fn scan<'v>(&'v self, validation: &mut Validation<'_, 'v, S>) {
        validation.note_option(self.is_some());
        if let Some(values) = self {
            values.scan(validation);
        }
    }

    #[inline(always)]
    fn write<K: BundleSink<S>>(self, sink: &mut K) -> Self::Written {
        self.map(|values| values.write(sink))
    }
}

macro_rules! tuples {
    ($($part:ident $at:tt)*) => {
        impl<$($part: Bundle),*> Bundle for ($($part,)*) {
            type Kind = Group;
        }

        // SAFETY: `CONTENTS` and `unpack` take the parts in the same order.
        #[allow(clippy::unused_unit)]
        unsafe impl<S: Members, $($part: BundleOf<S>),*> BundleOf<S, Group> for ($($part,)*) {
            const CONTENTS: &'static BundleInfo = &BundleInfo::Group(&[$($part::CONTENTS),*]);

            #[inline(always)]
            fn unpack(self) -> impl BundleValues<S> + use<S, $($part),*> {
                ($(self.$at.unpack(),)*)
            }

            #[inline(always)]
            #[allow(unused_variables)]
            fn take(source: &mut BundleSource<'_, S>) -> impl Assemble<S, Self> + use<S, $($part),*> {
                let parts = ($($part::take(source),)*);
                move |journals: Journals<'_, S>| ($((parts.$at)(journals),)*)
            }
        }

        // SAFETY: `scan` and `write` visit the parts in the same order.
        #[allow(unused_variables, clippy::unused_unit)]
        unsafe impl<S, $($part: BundleValues<S>),*> BundleValues<S> for ($($part,)*) {
            type Written = ($($part::Written,)*);

            #[inline(always)]
            fn scan<'v>(&'v self, validation: &mut Validation<'_, 'v, S>) {
                $(self.$at.scan(validation);)*
            }

            #[inline(always)]
            fn write<K: BundleSink<S>>(self, sink: &mut K) -> Self::Written {
                ($(self.$at.write(sink),)*)
            }
        }
    };
}

for_each_tuple!(tuples);

/// The check of one entity's new values against the keys and the rules of a `World<S>`.
pub struct Validation<'a, 'v, S> {
    pub(super) storage: &'a mut Storage,
    pub(super) keys: KeyCheck<'a, 'v>,
    /// A bit for each `Option` that was reached, the first one lowest, which is set for `Some`.
    pub(super) options: u64,
    option_count: u32,
    rules: &'a Rules,
    at: Option<Location>,
    schema: PhantomData<fn(S) -> S>,
}

impl<'a, 'v, S> Validation<'a, 'v, S> {
    /// A validation for the entity at `at`, or for a new one. Errors call the entity `entity`.
    ///
    /// # Safety
    ///
    /// The storage is that of a `World<S>`.
    #[inline(always)]
    pub(super) unsafe fn new(
        storage: &'a mut Storage,
        rules: &'a Rules,
        (at, entity): (Option<Location>, Option<Entity>),
        claims: Option<&'a mut KeyClaims<'v, S>>,
    ) -> Self {
        let (own, claims) = (at.map(|at| at.index), claims.map(|claims| &mut claims.0));
        let keys = KeyCheck { own, entity, claims, clash: None };
        Self { storage, keys, options: 0, option_count: 0, rules, at, schema: PhantomData }
    }

    #[inline(always)]
    fn note_option(&mut self, is_some: bool) {
        self.options |= u64::from(is_some) << self.option_count;
        self.option_count += 1;
    }

    /// Fails if one of the keys so far is taken.
    #[inline(always)]
    pub(super) fn check_keys(&self) -> Result<(), Error> {
        let Some((component, holder)) = self.keys.clash else { return Ok(()) };
        let component = self.storage.name_of(component);
        Err(Error::DuplicateKey { entity: self.keys.entity, component, holder })
    }

    /// `change` says whether a component will be enabled, for those that are being inserted.
    pub(super) fn check_rules(
        &self,
        component: usize,
        change: &dyn Fn(usize) -> Option<bool>,
    ) -> Result<(), Error> {
        self.storage.check_rules(self.rules, self.at, self.keys.entity, component, change)
    }

    /// Checks the rules of each component of a bundle that has been scanned, and of each component
    /// that is `removed` by the same change.
    pub(super) fn check_bundle_rules(
        &self,
        contents: &BundleInfo,
        removed: Parts<'_>,
    ) -> Result<(), Error> {
        let added = Parts(contents, self.options);
        let change = |wanted| added.find(wanted).or(removed.find(wanted).map(|_| false));
        let mut verdict = Ok(());
        let mut check = |component| {
            if verdict.is_ok() {
                verdict = self.check_rules(component, &change);
            }
        };
        added.for_each(&mut check);
        removed.for_each(&mut check);
        verdict
    }
}

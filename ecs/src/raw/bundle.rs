//! Sets of component values that are spawned or inserted together, and their validation, which
//! runs all of the user's code that an insertion needs before the world changes.

use core::marker::PhantomData;

use hashbrown::HashTable;

use super::component::{Component, Presence, Stored, Toggleable};
use super::schema::{Has, Members};
use super::storage::Storage;
use super::typed_store::StoreMut;
use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::{BundleInfo, Role, Rules};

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
    fn scan<'v>(&'v self, validation: &mut Validation<'_, 'v, S>);

    /// Hands over each component that is there, from left to right. It returns the values that
    /// they replace, so that no `Drop` runs until the entity is whole.
    fn write<K: BundleSink<S>>(self, sink: &mut K) -> impl Sized + use<Self, S, K>;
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
    BundleInfo::One { member: S::MEMBER, enabled, sparse: C::Presence::SPARSE, tracked: C::TRACKED }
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
}

// SAFETY: `scan` and `write` visit the same one component.
unsafe impl<C: Component, S: Has<C>> BundleValues<S> for C {
    #[inline(always)]
    fn scan<'v>(&'v self, validation: &mut Validation<'_, 'v, S>) {
        if const { C::ROLE.is_indexed() } {
            // SAFETY: a validation has the storage of a `World<S>`, in which `Has` gives the index.
            validation.keys.check(unsafe { StoreMut::at(validation.storage, S::INDEX) }, self);
        }
    }

    #[inline(always)]
    fn write<K: BundleSink<S>>(self, sink: &mut K) -> impl Sized + use<C, S, K> {
        sink.put(self, true)
    }
}

impl<C: Component> Bundle for Off<C> {
    type Kind = Group;
}

// SAFETY: `unpack` gives the one component that `CONTENTS` lists.
unsafe impl<C: Toggleable, S: Has<C>> BundleOf<S, Group> for Off<C> {
    const CONTENTS: &'static BundleInfo = &one::<C, S>(false);

    #[inline(always)]
    fn unpack(self) -> impl BundleValues<S> + use<C, S> {
        self
    }
}

// SAFETY: `scan` and `write` visit the same one component.
unsafe impl<C: Toggleable, S: Has<C>> BundleValues<S> for Off<C> {
    #[inline(always)]
    fn scan<'v>(&'v self, validation: &mut Validation<'_, 'v, S>) {
        <C as BundleValues<S>>::scan(&self.0, validation);
    }

    #[inline(always)]
    fn write<K: BundleSink<S>>(self, sink: &mut K) -> impl Sized + use<C, S, K> {
        sink.put(self.0, false)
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
}

// SAFETY: `write` visits the inner values exactly when `scan` has noted `Some`.
unsafe impl<V: BundleValues<S>, S> BundleValues<S> for Option<V> {
    #[inline(always)]
    fn scan<'v>(&'v self, validation: &mut Validation<'_, 'v, S>) {
        validation.note_option(self.is_some());
        if let Some(values) = self {
            values.scan(validation);
        }
    }

    #[inline(always)]
    fn write<K: BundleSink<S>>(self, sink: &mut K) -> impl Sized + use<V, S, K> {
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
        }

        // SAFETY: `scan` and `write` visit the parts in the same order.
        #[allow(unused_variables, clippy::unused_unit)]
        unsafe impl<S, $($part: BundleValues<S>),*> BundleValues<S> for ($($part,)*) {
            #[inline(always)]
            fn scan<'v>(&'v self, validation: &mut Validation<'_, 'v, S>) {
                $(self.$at.scan(validation);)*
            }

            #[inline(always)]
            fn write<K: BundleSink<S>>(self, sink: &mut K) -> impl Sized + use<S, K, $($part),*> {
                ($(self.$at.write(sink),)*)
            }
        }
    };
}

for_each_tuple!(tuples);

/// The keys of bundles that are to be spawned together, which are borrowed for `'v`.
pub struct KeyClaims<'v, S>(pub(super) HashTable<KeyClaim<'v>>, PhantomData<fn(S) -> S>);

impl<S> Default for KeyClaims<'_, S> {
    fn default() -> Self {
        Self(HashTable::new(), PhantomData)
    }
}

/// `value` points at a value of the component with this index, which is borrowed for `'v`.
pub(super) struct KeyClaim<'v> {
    hash: u64,
    component: usize,
    value: *const (),
    owner: Option<Entity>,
    borrow: PhantomData<&'v ()>,
}

/// Prepares the index entries of one entity's new values, and finds a key that is taken.
pub struct KeyCheck<'a, 'v> {
    /// The index of the entity, if it exists.
    own: Option<u32>,
    /// What errors call the entity.
    entity: Option<Entity>,
    claims: Option<&'a mut HashTable<KeyClaim<'v>>>,
    /// The first key that is taken, and the entity that has it.
    clash: Option<(usize, Option<Entity>)>,
}

impl<'v> KeyCheck<'_, 'v> {
    /// Prepares the index entry of a value, and notes a clash if it is a key. `C` is indexed.
    #[inline(always)]
    pub(super) fn check<C: Component>(&mut self, mut store: StoreMut<'_, C>, value: &'v C) {
        let ((hash, first), component) = (store.prepare_entry(value), store.index());
        let (Role::Key, Some(compare)) = (C::ROLE, C::COMPARE) else { return };
        let mut taken_by = first.filter(|first| Some(first.index()) != self.own).map(Some);
        if let Some(claims) = &mut self.claims {
            let is_equal = |claim: &KeyClaim<'_>| {
                // SAFETY: all claims are for one schema, so one with this index points at a `C`,
                // which is still borrowed for `'v`.
                claim.component == component
                    && (compare.equal)(value, unsafe { &*claim.value.cast() })
            };
            taken_by = taken_by.or(claims.find(hash, is_equal).map(|claim| claim.owner));
            let (value, owner) = (core::ptr::from_ref(value).cast(), self.entity);
            let claim = KeyClaim { hash, component, value, owner, borrow: PhantomData };
            claims.insert_unique(hash, claim, |claim| claim.hash);
        }
        self.clash = self.clash.or(taken_by.map(|entity| (component, entity)));
    }
}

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

    /// Checks the rules of each component of a bundle that has been scanned.
    pub(super) fn check_bundle_rules(&self, contents: &BundleInfo) -> Result<(), Error> {
        let change = |wanted| {
            let mut found = None;
            contents.for_each(&mut { self.options }, &mut |component, enabled| {
                found = found.or((component == wanted).then_some(enabled));
            });
            found
        };
        let mut verdict = Ok(());
        contents.for_each(&mut { self.options }, &mut |component, _| {
            if verdict.is_ok() {
                verdict = self.check_rules(component, &change);
            }
        });
        verdict
    }
}

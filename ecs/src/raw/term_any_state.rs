//! The term for a toggled component in either state.

use core::fmt;
use core::ops::Deref;

use super::component::Toggleable;
use super::guard::Ref;
use super::matcher::{ComponentMatcher, Matcher};
use super::schema::Has;
use super::storage::Storage;
use super::term::{DataIn, Field, QueryData, ReadOnly, Row, Viewable};
use super::term_component::ColumnCursor;
use crate::meta::{Access, DISABLED, ENABLED, Mode};

/// A term that reads a toggled component whether it is enabled or not. It derefs to `C`.
pub struct AnyState<'a, C: Toggleable> {
    value: Ref<'a, C>,
    enabled: bool,
}

impl<C: Toggleable> AnyState<'_, C> {
    /// Whether the component is enabled.
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }
}

impl<C: Toggleable> Deref for AnyState<'_, C> {
    type Target = C;

    #[inline(always)]
    fn deref(&self) -> &C {
        &self.value
    }
}

impl<C: Toggleable + fmt::Debug> fmt::Debug for AnyState<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnyState")
            .field("value", &self.value)
            .field("enabled", &self.enabled)
            .finish()
    }
}

const PRESENT: u8 = ENABLED | DISABLED;

// SAFETY: it reads `C`, as `ACCESS` declares.
unsafe impl<C: Toggleable> QueryData for AnyState<'_, C> {
    type Item<'a> = AnyState<'a, C>;
    type Arg<'a> = AnyState<'a, C>;
    type Matcher = ComponentMatcher<C::Presence, PRESENT>;
    type Cursor = ColumnCursor;
    type Held = ();

    #[inline(always)]
    fn cursor(matcher: Self::Matcher, storage: &Storage, table: usize) -> ColumnCursor {
        ColumnCursor::new(matcher, storage, table)
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: ColumnCursor, row: Row<'_>) -> AnyState<'a, C> {
        let enabled = ComponentMatcher::<C::Presence, ENABLED>::new(cursor.component);
        let enabled = enabled.matches(row.storage, row.place(cursor.table));
        // SAFETY: the caller's promise.
        AnyState { value: unsafe { Ref::new(cursor.address::<C>(&row)) }, enabled }
    }

    #[inline(always)]
    unsafe fn hold(_: &ColumnCursor, _: &Row<'_>) {}

    #[inline(always)]
    unsafe fn lend<'a>(
        cursor: &'a mut ColumnCursor,
        row: &Row<'_>,
        _: u64,
        (): &'a mut (),
    ) -> AnyState<'a, C> {
        // SAFETY: the caller's promise.
        unsafe { Self::item(*cursor, *row) }
    }
}

// SAFETY: both name the index that `Has` vouches for.
unsafe impl<C: Toggleable, S: Has<C>> DataIn<S> for AnyState<'_, C> {
    const ACCESS: &'static Access =
        &Access::Component { member: S::MEMBER, states: PRESENT, mode: Mode::Read };
    const MATCHER: Self::Matcher = ComponentMatcher::new(S::INDEX);
}

// SAFETY: it only reads.
unsafe impl<C: Toggleable> Viewable for AnyState<'_, C> {
    type View<'w, 'q> = AnyState<'w, C>;

    #[inline(always)]
    unsafe fn view<'w, 'q>(cursor: ColumnCursor, row: Row<'_>) -> Self::View<'w, 'q> {
        // SAFETY: the caller's promise.
        unsafe { Self::item(cursor, row) }
    }
}

// SAFETY: it only reads.
unsafe impl<C: Toggleable> ReadOnly for AnyState<'_, C> {}
impl<C: Toggleable> Field for AnyState<'_, C> {}

//! The library's side of `#[derive(QueryData)]`.

use super::term::QueryData;

/// A struct that stands for the tuple of its fields.
#[doc(hidden)]
pub trait NamedTerm {
    type Fields: QueryData;
    /// The struct, with `'a` for its lifetime.
    type Lent<'a>;
    fn from_item<'a>(fields: <Self::Fields as QueryData>::Item<'a>) -> Self::Lent<'a>;
    fn from_arg<'a>(fields: <Self::Fields as QueryData>::Arg<'a>) -> Self::Lent<'a>;
}

/// Makes a [`NamedTerm`] a term. A blanket impl would overlap those for references.
///
/// Each impl is sound because it only passes its arguments on to that of the fields.
#[doc(hidden)]
#[macro_export]
macro_rules! __named_term {
    ([$($generics:tt)*] $term:ty where [$($bounds:tt)*]) => {
        use $crate::__private::{DataIn as __DataIn, NamedTerm as __Named, QueryData as __Data, Row as __Row};

        unsafe impl<$($generics)*> __Data for $term where $($bounds)* {
            type Item<'__a> = <Self as __Named>::Lent<'__a>;
            type Arg<'__a> = <Self as __Named>::Lent<'__a>;
            type Matcher = <<Self as __Named>::Fields as __Data>::Matcher;
            type Cursor = <<Self as __Named>::Fields as __Data>::Cursor;
            type Held = <<Self as __Named>::Fields as __Data>::Held;
            const TOUCHES: ::core::primitive::bool = <<Self as __Named>::Fields as __Data>::TOUCHES;
            const HANDLE: ::core::primitive::bool = <<Self as __Named>::Fields as __Data>::HANDLE;

            #[inline(always)]
            fn cursor(matcher: Self::Matcher, storage: &$crate::__private::Storage, table: ::core::primitive::usize) -> Self::Cursor {
                <<Self as __Named>::Fields as __Data>::cursor(matcher, storage, table)
            }

            #[inline(always)]
            fn written(cursor: &mut Self::Cursor, columns: &mut impl $crate::__private::Columns) {
                <<Self as __Named>::Fields as __Data>::written(cursor, columns);
            }

            #[inline(always)]
            fn touch(cursor: Self::Cursor, storage: &$crate::__private::Storage, entities: &[::core::primitive::u32], lanes: ::core::primitive::u64) {
                <<Self as __Named>::Fields as __Data>::touch(cursor, storage, entities, lanes);
            }

            #[inline(always)]
            unsafe fn item<'__a>(cursor: Self::Cursor, row: __Row<'_>) -> <Self as __Data>::Item<'__a> {
                <Self as __Named>::from_item(unsafe { <<Self as __Named>::Fields as __Data>::item(cursor, row) })
            }

            #[inline(always)]
            unsafe fn hold(cursor: &Self::Cursor, row: &__Row<'_>) -> Self::Held {
                unsafe { <<Self as __Named>::Fields as __Data>::hold(cursor, row) }
            }

            #[inline(always)]
            unsafe fn lend<'__a>(cursor: &'__a mut Self::Cursor, row: &__Row<'_>, bit: ::core::primitive::u64, held: &'__a mut Self::Held) -> Self::Arg<'__a> {
                <Self as __Named>::from_arg(unsafe { <<Self as __Named>::Fields as __Data>::lend(cursor, row, bit, held) })
            }

            #[inline(always)]
            unsafe fn release(cursor: &Self::Cursor, row: &__Row<'_>, held: &Self::Held) {
                unsafe { <<Self as __Named>::Fields as __Data>::release(cursor, row, held) }
            }
        }

        unsafe impl<$($generics)* __S> __DataIn<__S> for $term
        where
            <Self as __Named>::Fields: __DataIn<__S>,
            $($bounds)*
        {
            const ACCESS: &'static $crate::__private::Access = <<Self as __Named>::Fields as __DataIn<__S>>::ACCESS;
            const MATCHER: Self::Matcher = <<Self as __Named>::Fields as __DataIn<__S>>::MATCHER;
        }

        unsafe impl<$($generics)*> $crate::ReadOnly for $term
        where
            for<'__y> <Self as __Named>::Fields: $crate::ReadOnly,
            $($bounds)*
        {
        }

        unsafe impl<$($generics)*> $crate::Viewable for $term
        where
            for<'__y> <Self as __Named>::Fields: $crate::ReadOnly,
            $($bounds)*
        {
            type View<'__w, '__q> = <Self as __Named>::Lent<'__w>;

            #[inline(always)]
            unsafe fn view<'__w, '__q>(cursor: Self::Cursor, row: __Row<'_>) -> Self::View<'__w, '__q> {
                unsafe { <Self as __Data>::item(cursor, row) }
            }
        }

        impl<$($generics)*> $crate::__private::Field for $term where $($bounds)* {}

        $crate::__term_as_parameter!([$($generics)*] $term where [$($bounds)*]);
    };
}

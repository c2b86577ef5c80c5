//! Turning what a system returns into one type.
//!
//! An error is kept whole if it can be boxed and sent. Otherwise its `Display` text is
//! kept, or as a last resort its `Debug` text. No bound can express a fallback, so the macro
//! calls `erase` through three references and lets method lookup take the first impl that fits.

use alloc::format;
use alloc::string::ToString;
use core::convert::Infallible;
use core::fmt::{Debug, Display};
use core::marker::PhantomData;

use crate::error::BoxedError;

/// What a system may return.
#[diagnostic::on_unimplemented(
    message = "a system can't return `{Self}`",
    label = "not `()` or a `Result<(), E>`",
    note = "return `()`, a `Result<(), E>` where `E: Debug`, or for `run_with` a named type that borrows nothing"
)]
#[doc(hidden)]
pub trait Outcome<E: Debug> {
    fn into_result(self) -> Result<(), E>;
}

#[diagnostic::do_not_recommend]
impl Outcome<Infallible> for () {
    #[inline(always)]
    fn into_result(self) -> Result<(), Infallible> {
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<E: Debug> Outcome<E> for Result<(), E> {
    #[inline(always)]
    fn into_result(self) -> Self {
        self
    }
}

/// A return type with which a system can be listed.
#[doc(hidden)]
pub trait Listable {}

impl Listable for () {}
impl<E: Debug> Listable for Result<(), E> {}

#[doc(hidden)]
pub trait AsOutcome<T, E> {
    fn outcome(self, returned: T) -> Result<(), E>;
}

#[doc(hidden)]
pub trait AsValue<T> {
    fn outcome(self, returned: T) -> Result<(), Infallible>;
}

impl<E: Debug> AsOutcome<Result<(), E>, E> for &&Returned<Result<(), E>> {
    #[inline(always)]
    fn outcome(self, returned: Result<(), E>) -> Result<(), E> {
        returned
    }
}

impl<T> AsValue<T> for &Returned<T> {
    #[inline(always)]
    fn outcome(self, _: T) -> Result<(), Infallible> {
        Ok(())
    }
}

/// The type of a result or an error, as a value to look methods up on.
#[doc(hidden)]
pub struct Returned<E>(PhantomData<E>);

impl<E> Returned<E> {
    #[inline(always)]
    pub fn of(_: &E) -> Self {
        Self(PhantomData)
    }
}

#[doc(hidden)]
pub trait AsError<E> {
    fn erase(self, error: E) -> BoxedError;
}

#[doc(hidden)]
pub trait AsDisplay<E> {
    fn erase(self, error: E) -> BoxedError;
}

#[doc(hidden)]
pub trait AsDebug<E> {
    fn erase(self, error: E) -> BoxedError;
}

impl<E: Into<BoxedError>> AsError<E> for &&&Returned<E> {
    #[cold]
    #[inline(never)]
    fn erase(self, error: E) -> BoxedError {
        error.into()
    }
}

impl<E: Display> AsDisplay<E> for &&Returned<E> {
    #[cold]
    #[inline(never)]
    fn erase(self, error: E) -> BoxedError {
        error.to_string().into()
    }
}

impl<E: Debug> AsDebug<E> for &Returned<E> {
    #[cold]
    #[inline(never)]
    fn erase(self, error: E) -> BoxedError {
        format!("{error:?}").into()
    }
}

//! What an insertion has written, with the values that it replaced.

use core::ptr;

use super::component::Component;
use super::schema::Has;

/// The components that an insertion has written to an entity. It owns the values that they replaced.
///
/// # Safety
///
/// A pointer from `find` is to a value of the component with that index in `S`, which lives as long
/// as `self` is borrowed.
#[doc(hidden)]
pub unsafe trait Written<S> {
    /// `None` unless the component was written. Otherwise its old value, or null if it had none.
    fn find(&self, component: usize) -> Option<*const ()>;
}

/// One component that was written, and the value that it replaced.
pub struct Put<C>(pub(super) Option<C>);

// SAFETY: the pointer is to a `C`, and `Has` gives the index of `C`.
unsafe impl<C: Component, S: Has<C>> Written<S> for Put<C> {
    #[inline(always)]
    fn find(&self, component: usize) -> Option<*const ()> {
        let old = self.0.as_ref().map_or(ptr::null(), ptr::from_ref);
        (component == S::INDEX).then_some(old.cast())
    }
}

// SAFETY: the answer is that of the inner values.
unsafe impl<S, W: Written<S>> Written<S> for Option<W> {
    #[inline(always)]
    fn find(&self, component: usize) -> Option<*const ()> {
        self.as_ref()?.find(component)
    }
}

macro_rules! tuples {
    ($($part:ident $at:tt)*) => {
        // SAFETY: the answer is that of one of the parts.
        #[allow(unused_variables)]
        unsafe impl<S, $($part: Written<S>),*> Written<S> for ($($part,)*) {
            #[inline(always)]
            fn find(&self, component: usize) -> Option<*const ()> {
                None $(.or(self.$at.find(component)))*
            }
        }
    };
}

for_each_tuple!(tuples);

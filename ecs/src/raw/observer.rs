//! An observer.

#[doc(hidden)]
pub struct Observer(pub crate::meta::Moment);

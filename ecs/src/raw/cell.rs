//! Borrows of a resource's cell whose type is checked at run time. A method that names another
//! resource than the cell's panics.

use core::any::Any;

const ITS_OWN: &str = "it is the cell of this resource";

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct CellRef<'a>(&'a dyn Any);

impl<'a> CellRef<'a> {
    /// `contents` is an `Option` of the resource.
    pub(crate) fn new(contents: &'a dyn Any) -> Self {
        Self(contents)
    }

    /// For a resource that isn't external.
    pub(crate) fn value<R: 'static>(self) -> &'a R {
        let contents: &Option<R> = self.0.downcast_ref().expect(ITS_OWN);
        contents.as_ref().expect("a listed resource has a value")
    }
}

/// It can fill the cell but never empty it, as systems count on a listed resource being there.
#[doc(hidden)]
pub struct CellMut<'a>(&'a mut dyn Any);

impl<'a> CellMut<'a> {
    /// `contents` is an `Option` of the resource.
    pub(crate) fn new(contents: &'a mut dyn Any) -> Self {
        Self(contents)
    }

    fn contents<R: 'static>(self) -> &'a mut Option<R> {
        self.0.downcast_mut().expect(ITS_OWN)
    }

    pub(crate) fn copy_from<R: Clone + 'static>(self, source: CellRef<'_>) {
        match self.contents::<R>() {
            Some(own) => own.clone_from(source.value()),
            empty => *empty = Some(source.value::<R>().clone()),
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn replace_value<R: 'static>(self, value: R) -> Option<R> {
        self.contents().replace(value)
    }

    #[cfg(feature = "serde")]
    pub(crate) fn value_or_default<R: Default + 'static>(self) -> &'a mut R {
        self.contents().get_or_insert_default()
    }
}

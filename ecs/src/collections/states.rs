//! A tuple that has `Default` and `Clone` at any length.

/// The states of several parameters or systems. A plain tuple of more than 12 has no `Default`,
/// and no tuple reuses memory in `clone_from`.
#[doc(hidden)]
pub struct States<T>(pub T);

macro_rules! tuples {
    ($($param:ident $at:tt)*) => {
        #[allow(clippy::derivable_impls)]
        impl<$($param: Default),*> Default for States<($($param,)*)> {
            fn default() -> Self {
                Self(($($param::default(),)*))
            }
        }

        #[allow(unused_variables)]
        impl<$($param: Clone),*> Clone for States<($($param,)*)> {
            fn clone(&self) -> Self {
                Self(($(self.0.$at.clone(),)*))
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.0.$at.clone_from(&source.0.$at);)*
            }
        }
    };
}

for_each_tuple!(tuples);

//! A relation with each combination of options.

use ecs::prelude::*;

macro_rules! ties {
    ($($name:ident: $($option:ident),*;)*) => {
        $(
            #[derive(Relation)]
            #[relation($($option),*)]
            pub struct $name;
        )*

        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Tie { $($name),* }

        impl Tie {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Whether the relation is declared with this option.
            pub fn is(self, option: &str) -> bool {
                match self {
                    $(Self::$name => [$(stringify!($option)),*].contains(&option)),*
                }
            }
        }
    };
}

ties! {
    ChildOf: acyclic, cascade;
    Likes: many_to_many;
    Weds: one_to_one, cascade;
    Needs: many_to_many, acyclic;
    Faces: one_to_one;
    Follows: one_to_one, acyclic;
    Aims: one_to_many;
    Serves: cascade;
    Haunts: many_to_many, cascade;
}

impl Tie {
    /// Those that a system links by commands.
    pub const COMMANDED: &[Self] = &[Self::ChildOf, Self::Likes, Self::Weds, Self::Needs];
}

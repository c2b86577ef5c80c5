//! Bundles that can hold any set of the components.

use ecs::prelude::*;

use super::kinds::*;
use super::plain::Row;

#[derive(Bundle)]
pub struct Untoggled {
    tabled: (Option<Scalars>, Option<Boxed>, Option<Marker>, Option<Aligned>),
    sparse: (Option<Sparse>, Option<SparseTracked>, Option<Team>),
    others: (Option<Guessed>, Option<Transient>, Option<Pointer>),
}

pub type Enabled = (
    Untoggled,
    (Option<Toggled>, Option<SparseToggled>, Option<Tracked>, Option<Key>, Option<Ruled>),
);

pub type Dormant = (
    Untoggled,
    (Option<Off<Toggled>>, Option<Off<SparseToggled>>, Option<Off<Tracked>>, Option<Off<Key>>),
    Option<Off<Ruled>>,
);

fn part<C: Sample>(row: &Row) -> Option<C> {
    row.get(&C::KIND).map(|held| C::of(held.number))
}

fn untoggled(row: &Row) -> Untoggled {
    Untoggled {
        tabled: (part(row), part(row), part(row), part(row)),
        sparse: (part(row), part(row), part(row)),
        others: (part(row), part(row), part(row)),
    }
}

pub fn is_dormant(row: &Row) -> bool {
    row.values().any(|held| !held.enabled)
}

pub fn enabled(row: &Row) -> Enabled {
    (untoggled(row), (part(row), part(row), part(row), part(row), part(row)))
}

pub fn dormant(row: &Row) -> Dormant {
    let off = (part(row).map(Off), part(row).map(Off), part(row).map(Off), part(row).map(Off));
    (untoggled(row), off, part(row).map(Off))
}

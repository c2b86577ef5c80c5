//! What kind of thing a component stands for.

/// What the world keeps for a component besides its values.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Role {
    Plain,
    Index,
    Key,
    Relation(Linking),
}

impl Role {
    pub(crate) const fn is_indexed(self) -> bool {
        matches!(self, Self::Index | Self::Key)
    }

    pub(crate) const fn linking(self) -> Option<Linking> {
        if let Self::Relation(linking) = self { Some(linking) } else { None }
    }
}

/// The options of a relation.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Linking {
    pub many_sources: bool,
    pub many_targets: bool,
    pub acyclic: bool,
    pub cascade: bool,
}

//! The choice of what to do about data that the schema has no member or field for.

/// What a load does about a member or a field that the save has and the schema lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unknown {
    /// The load fails, so that nothing is lost.
    #[default]
    Refuse,
    /// The load leaves that member's or field's data out.
    Drop,
}

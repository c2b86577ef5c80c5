//! Tables of the functions that a member has only if it implements a trait.
//!
//! Only a schema's derive sees concrete types, so the derive makes the tables: one for printing,
//! one for cloning and one for saving. Each table is a constant of its own, so its functions are
//! built only into a program that uses the table.

/// An entry for each of a module's components and resources, in the order of its listing. The
/// entry is `None` if the member lacks the trait.
#[doc(hidden)]
pub struct VTables<C: 'static, R: 'static = ()> {
    pub components: &'static [Option<C>],
    pub resources: &'static [Option<R>],
}

impl<C, R> VTables<C, R> {
    /// The entry of each component of a schema, by index.
    pub(crate) fn components(modules: &[Self]) -> impl Iterator<Item = Option<&'static C>> {
        modules.iter().flat_map(|module| module.components).map(Option::as_ref)
    }

    pub(crate) fn component(modules: &[Self], index: usize) -> Option<&'static C> {
        let mut all = modules.iter().flat_map(|module| module.components);
        all.nth(index)?.as_ref()
    }

    /// The entry of each resource of a schema, by index.
    pub(crate) fn resources(modules: &[Self]) -> impl Iterator<Item = Option<&'static R>> {
        modules.iter().flat_map(|module| module.resources).map(Option::as_ref)
    }
}

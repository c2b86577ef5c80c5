use crate::{Entity, Error};
impl Error {
    pub(crate) fn not_clone(entity: Option<Entity>, component: &'static str) -> Self {
        Self::MissingComponent { entity: entity.unwrap_or(Entity::PLACEHOLDER), component }
    }
    pub(crate) fn not_reserved(entity: Entity) -> Self {
        Self::NoSuchEntity { entity, component: None }
    }
    pub(crate) fn unequal_columns(_: usize, _: usize, _: usize) -> Self {
        Self::InvalidRate
    }
    pub(crate) fn endless_chain(_: alloc::vec::Vec<&'static str>) -> Self {
        Self::OtherWorld
    }
}

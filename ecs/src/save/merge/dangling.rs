//! The *dangling* handles of a scene that is merged: handles in its values that name none of the
//! scene's entities, and that the caller hasn't mapped to one of the world's.
//!
//! A dangling handle becomes the placeholder, unless it would then equal another handle in the same
//! value or in the same index. In that case it gets a dead handle of its own, throughout the scene.

use alloc::collections::{BTreeMap, BTreeSet};

use crate::encoding::for_each_handle;
use crate::entity::Entity;
use crate::save::Value;

/// The dangling handles of a scene. The sets are ordered, so that every merge of the scene gives
/// the same handles.
#[derive(Default)]
pub struct DanglingHandles {
    /// The dangling handles that are in one value with another dangling handle.
    sharing_a_value: BTreeSet<Entity>,
    /// The dangling handles in each key or indexed component, by the component's index.
    indexed: BTreeMap<usize, BTreeSet<Entity>>,
}

impl DanglingHandles {
    pub fn note<S>(&mut self, value: &Value<S>, is_dangling: impl Fn(Entity) -> bool) {
        let (mut found, entry) = (BTreeSet::new(), value.member().entry);
        for_each_handle(value, |entity| found.extend(is_dangling(entity).then_some(entity)));
        if entry.info.is_some_and(|info| info.role.is_indexed()) {
            self.indexed.entry(entry.index).or_default().extend(&found);
        }
        if found.len() > 1 {
            self.sharing_a_value.extend(found);
        }
    }

    /// The dangling handles that need dead handles of their own. `world_has_key` says that the
    /// placeholder would clash with a key in the world, even for a key that is alone in the scene.
    pub fn to_keep_apart(&self, world_has_key: bool) -> BTreeSet<Entity> {
        let crowded = self.indexed.values().filter(|found| world_has_key || found.len() > 1);
        let all = self.sharing_a_value.iter().chain(crowded.flatten()).copied();
        all.filter(|&entity| entity != Entity::PLACEHOLDER).collect()
    }
}

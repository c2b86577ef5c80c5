//! What becomes of a merged scene's *outsiders*: handles in its values that name none of its
//! entities.
//!
//! An outsider becomes the placeholder, unless it would then equal another in the same value, or
//! in the same index. Such an outsider gets a dead handle of its own, throughout the scene.

use alloc::collections::{BTreeMap, BTreeSet};

use super::Record;
use crate::encoding::for_each_handle;
use crate::entity::Entity;

/// The outsiders of a scene, in order, so that every merge of it gives the same handles.
#[derive(Default)]
pub struct DanglingHandles {
    /// Those that share a value with another.
    sharing_a_value: BTreeSet<Entity>,
    /// Those in each key or indexed component, by the component's index.
    indexed: BTreeMap<usize, BTreeSet<Entity>>,
}

impl DanglingHandles {
    pub fn note<S>(&mut self, record: &Record<S>, is_dangling: impl Fn(Entity) -> bool) {
        for (value, _) in record.iter() {
            let (mut found, entry) = (BTreeSet::new(), value.member().entry);
            for_each_handle(value, |entity| found.extend(is_dangling(entity).then_some(entity)));
            if entry.info.is_some_and(|info| info.role.is_indexed()) {
                self.indexed.entry(entry.index).or_default().extend(&found);
            }
            if found.len() > 1 {
                self.sharing_a_value.extend(found);
            }
        }
    }

    /// Those that need handles of their own. `world_has_key` says that the placeholder won't do
    /// even for a key that is alone in the scene.
    pub fn to_keep_apart(&self, world_has_key: bool) -> BTreeSet<Entity> {
        let crowded = self.indexed.values().filter(|found| world_has_key || found.len() > 1);
        let all = self.sharing_a_value.iter().chain(crowded.flatten()).copied();
        all.filter(|&entity| entity != Entity::PLACEHOLDER).collect()
    }
}

//! The indices of entities that were deleted by hand.
//!
//! The generations of those entities were deleted with their rows, so a load leaves the indices
//! retired. But a scene may retire only so many indices, and a bulk `DELETE` goes past that limit.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;
use serde_json::value::RawValue;

use super::error::Result;
use super::layout::{meta, parse_outline};
use super::shape::to_json;
use super::sql::{first, pragma};
use crate::Entity;

/// A scene may have this many slots, and `SLOTS_EACH` more for each entity or free handle.
const SPARE_SLOTS: u64 = 1 << 16;
const SLOTS_EACH: u64 = 16;

/// Slots take memory, so a file may have one slot for each of its bytes, or else this many, since a
/// `VACUUM` can shrink the file.
const TRUSTED_SLOTS: u64 = 1 << 24;

/// The outline, with as many more free handles as a scene of `slots` indices needs. `None` if the
/// scene needs no more, or if deleted rows can't explain the gaps. The keys of `live` are the
/// indices in use.
pub fn free_excess(
    connection: &Connection,
    outline: &str,
    slots: u32,
    live: &HashMap<u32, i64>,
) -> Result<Option<String>> {
    let needed = u64::from(slots).saturating_sub(SPARE_SLOTS).div_ceil(SLOTS_EACH) as usize;
    if needed <= live.len() {
        return Ok(None);
    }
    let mut fields: BTreeMap<String, Box<RawValue>> = parse_outline(outline)?;
    let free: Vec<Entity> = parse_outline(fields.get("free").map_or("[]", |list| list.get()))?;
    let lacking = needed.saturating_sub(live.len() + free.len());

    let sql = "SELECT seq FROM sqlite_sequence WHERE name = 'entity'";
    let rows_ever: i64 = first(connection, sql, [])?.unwrap_or(0);
    let bytes = pragma(connection, "page_count")? * pragma(connection, "page_size")?;
    let is_explained = needed.saturating_sub(free.len()) as i64 <= rows_ever;
    if lacking == 0 || !is_explained || u64::from(slots) > TRUSTED_SLOTS.max(bytes as u64) {
        return Ok(None);
    }

    let generation = far_generation(meta(connection, "saves")?.unwrap_or(0));
    let listed: HashSet<_> = free.iter().map(|entity| entity.index()).collect();
    let retired = (0..slots).filter(|index| !live.contains_key(index) && !listed.contains(index));
    let freed = retired.filter_map(|index| Entity::from_bits(u64::from(index) << 32 | generation));
    // The free list is used from its end, so the handles that were next stay next.
    let free: Vec<_> = freed.take(lacking).chain(free).collect();
    fields.insert("free".into(), parse_outline(&to_json(&free)?)?);
    to_json(&fields).map(Some)
}

/// A generation that is far from any stale handle's, even a handle that an earlier load freed here
/// and that has been saved and deleted since.
fn far_generation(saves: i64) -> u64 {
    (1 << 31) + ((saves as u64 % (1 << 15)) << 16)
}

//! The world's memory, by component and by table.

use alloc::vec::Vec;
use core::cmp::Reverse;

use serde_json::json;

use crate::explorer::call::{Answer, json};
use crate::{Schema, World};

const MOST_TABLES: usize = 200;

pub fn memory<S: Schema>(world: &World<S>) -> Answer {
    let mut memory = world.memory();
    memory.tables.sort_by_key(|table| Reverse(table.allocated));
    let components = memory.components.iter().map(|it| {
        json!({ "name": it.name, "count": it.count, "used": it.used, "allocated": it.allocated, "bookkeeping": it.bookkeeping })
    });
    let tables = memory.tables.iter().take(MOST_TABLES).map(|it| {
        json!({ "components": it.components, "rows": it.rows, "capacity": it.capacity, "used": it.used, "allocated": it.allocated })
    });
    json(json!({
        "total": memory.total(),
        "entities": memory.entities,
        "table_bookkeeping": memory.table_bookkeeping,
        "table_count": memory.tables.len(),
        "empty_tables": memory.empty_tables,
        "components": Vec::from_iter(components),
        "tables": Vec::from_iter(tables),
    }))
}

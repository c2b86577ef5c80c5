//! The part of a long list that one call asks for.

use alloc::vec::Vec;

use serde::Serialize;

use crate::explorer::call::{Answer, ApiError, QueryString, json};
use crate::explorer::scan::ScanResult;
use crate::{Entity, Schema, World};

const USUAL_ROWS: usize = 100;
const MOST_ROWS: usize = 1000;

#[derive(Serialize)]
struct WindowJson<R> {
    tick: u64,
    total: usize,
    offset: usize,
    progress: f32,
    partial: bool,
    rows: Vec<R>,
}

pub fn window<S: Schema, R: Serialize>(
    world: &World<S>,
    query: &QueryString,
    found: ScanResult<'_>,
    row: impl Fn(Entity) -> R,
) -> Answer {
    let (offset, limit) =
        (query.number("offset")?.unwrap_or(0), query.number("limit")?.unwrap_or(USUAL_ROWS));
    if limit > MOST_ROWS {
        return Err(ApiError::malformed(format_args!("`limit` may be at most {MOST_ROWS}")));
    }
    let entities =
        found.entities.iter().copied().skip(offset).filter(|&entity| world.contains(entity));
    json(WindowJson {
        tick: world.time().ticks(),
        total: found.entities.len(),
        offset,
        progress: found.progress,
        partial: found.is_partial,
        rows: entities.take(limit).map(row).collect(),
    })
}

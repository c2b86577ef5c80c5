//! One field over the ticks of the history.

use alloc::vec::Vec;

use serde_json::json;

use crate::explorer::call::{Answer, QueryString, json};
use crate::explorer::members::MemberList;
use crate::{Schema, World};

const LONGEST_POINT: usize = 200;

pub fn plot<'w, S: Schema>(
    worlds: impl Iterator<Item = &'w World<S>>,
    members: &MemberList<S>,
    query: &QueryString,
) -> Answer {
    let ends = (query.entity("entity")?, query.entity("target")?);
    let address = members.address(
        query.required("member")?,
        ends,
        query.text("field").unwrap_or_default(),
    )?;
    let point = |world: &World<S>| {
        let mut text = address.read(world);
        text.iter_mut().for_each(|text| text.truncate(text.floor_char_boundary(LONGEST_POINT)));
        (world.time().ticks(), text)
    };
    json(json!({ "points": Vec::from_iter(worlds.map(point)) }))
}

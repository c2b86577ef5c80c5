//! The records that the library leaves in a binary. `ecs/src/inspect/facts` writes them.

use std::collections::HashMap;

use crate::error::Unreadable;

const MAGIC: &str = "\x7fecs-facts/";
const VERSION: &str = "1";
const SEPARATOR: char = '\x1f';

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Component {
    pub name: String,
    pub bytes: u32,
    pub layout: Layout,
}

/// Whether a component is split, and if not, the reason why it is whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    Split,
    Sparse,
    Declared,
    Enum,
    Union,
    Generic,
    NotCopy,
    OneScalar,
    ManyScalars(u32),
    Field { name: String, ty: String },
}

/// A parameter or an option that keeps a system on one thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ThreadLimit {
    pub cause: String,
    pub parameter: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Threads {
    Spread,
    Ordered,
    Pinned,
}

#[derive(Debug)]
pub struct SystemRecord {
    pub module: String,
    pub name: String,
    pub per_entity: bool,
    pub threads: Threads,
    pub limits: Vec<ThreadLimit>,
    pub components: Vec<u32>,
}

#[derive(Debug, Default)]
pub struct Facts {
    pub systems: Vec<SystemRecord>,
    /// The components by id. The instances of a generic component share an id.
    pub components: HashMap<u32, Vec<Component>>,
}

impl Facts {
    pub fn read(file: &[u8]) -> Result<Self, Unreadable> {
        let (mut facts, mut failure) = (Self::default(), Unreadable::Unrelated);
        for record in (0..file.len()).filter_map(|at| record_at(&file[at..])) {
            let mut fields = record.split(SEPARATOR);
            match (fields.next().unwrap_or_default(), fields.next()) {
                (VERSION, Some("debug")) => failure = Unreadable::Debug,
                (VERSION, Some("system")) => facts.systems.extend(system(&mut fields)),
                (VERSION, Some("component")) => {
                    if let Some((id, component)) = component(&mut fields) {
                        facts.components.entry(id).or_default().push(component);
                    }
                }
                (version, Some("system")) if version.parse::<u32>().is_ok() => {
                    failure = Unreadable::OtherVersion;
                }
                _ => {}
            }
        }
        if facts.systems.is_empty() { Err(failure) } else { Ok(facts) }
    }
}

fn record_at(bytes: &[u8]) -> Option<&str> {
    let rest = bytes.strip_prefix(MAGIC.as_bytes())?;
    std::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()
}

fn number(field: Option<&str>) -> Option<u32> {
    u32::from_str_radix(field?, 16).ok()
}

fn component<'a>(fields: &mut impl Iterator<Item = &'a str>) -> Option<(u32, Component)> {
    let (id, name, bytes) = (number(fields.next())?, fields.next()?, number(fields.next())?);
    let layout = match fields.next()? {
        "split" => Layout::Split,
        "sparse" => Layout::Sparse,
        "declared" => Layout::Declared,
        "enum" => Layout::Enum,
        "union" => Layout::Union,
        "generic" => Layout::Generic,
        "not-copy" => Layout::NotCopy,
        "one" => Layout::OneScalar,
        "many" => Layout::ManyScalars(number(fields.next())?),
        "field" => Layout::Field { name: fields.next()?.into(), ty: fields.next()?.into() },
        _ => return None,
    };
    Some((id, Component { name: name.into(), bytes, layout }))
}

fn system<'a>(fields: &mut impl Iterator<Item = &'a str>) -> Option<SystemRecord> {
    // A symbol spells a raw identifier without its prefix.
    let (module, name) = (fields.next()?.replace("r#", ""), fields.next()?.into());
    let per_entity = fields.next()? == "each";
    let threads = match fields.next()? {
        "spread" => Threads::Spread,
        "ordered" => Threads::Ordered,
        _ => Threads::Pinned,
    };
    let (mut limits, mut components) = (Vec::new(), Vec::new());
    while let (Some(entry), Some(value)) = (fields.next(), fields.next()) {
        match entry {
            "uses" => components.extend(number(Some(value))),
            _ => limits.push(ThreadLimit { cause: value.into(), parameter: fields.next()?.into() }),
        }
    }
    Some(SystemRecord { module, name, per_entity, threads, limits, components })
}

//! hecs: a clone by column batches, and its column serialisation through postcard.

use harness::copies::{checksum, save_or_load};
use harness::{Contender, Workload, build_and_drop, size};
use hecs::serialize::column::{
    self, DeserializeContext, SerializeContext, deserialize_column, try_serialize, try_serialize_id,
};
use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, Component, Entity, World};
use serde::de::SeqAccess;
use serde::ser::SerializeTuple;
use serde::{Deserialize, Serialize, Serializer};

use super::{Position, Velocity, samples};

const NAME: &str = "hecs";

/// A world, and the checksum for its copies.
fn filled(count: usize) -> (World, impl Fn(&mut World) -> u64) {
    let mut world = World::new();
    let handles = Vec::from_iter(world.spawn_batch(samples(count)));
    let of_copy = move |copy: &mut World| {
        let view = copy.view_mut::<(&Position, &Velocity)>();
        checksum(&handles, |entity| view.get(entity).map(|(pos, vel)| (*pos, *vel)).unwrap())
    };
    (world, of_copy)
}

pub fn snapshot() -> Contender {
    let (world, checksum) = filled(size::LARGE);
    build_and_drop(NAME, move || clone(&world), checksum)
}

fn clone(world: &World) -> World {
    fn copy_column<T: Component + Copy>(from: &Archetype, to: &ColumnBatchBuilder) {
        let mut writer = to.writer::<T>().unwrap();
        from.get::<&T>().unwrap().iter().for_each(|&value| _ = writer.push(value));
    }

    let mut copy = World::new();
    for table in world.archetypes().filter(|table| !table.is_empty()) {
        let mut columns = ColumnBatchType::new();
        columns.add::<Position>().add::<Velocity>();
        let batch = columns.into_batch(table.len());
        copy_column::<Position>(table, &batch);
        copy_column::<Velocity>(table, &batch);
        // SAFETY: the entities of a table are alive.
        let handle = |&id| unsafe { world.find_entity_from_id(id) };
        let handles: Vec<Entity> = table.ids().iter().map(handle).collect();
        copy.spawn_column_batch_at(&handles, batch.build().unwrap());
    }
    copy
}

pub fn save() -> Vec<Contender> {
    vec![
        contender(Workload::Save, |world| postcard::to_allocvec(&Saved(world)).unwrap()),
        contender(Workload::Save, into_presized).variant("presized"),
    ]
}

pub fn load() -> Contender {
    contender(Workload::Load, into_presized)
}

fn contender(workload: Workload, save: fn(&World) -> Vec<u8>) -> Contender {
    let (world, checksum) = filled(size::MILLION);
    let load = |bytes: &[u8]| {
        let mut decoder = postcard::Deserializer::from_bytes(bytes);
        column::deserialize(&mut Columns(Vec::new()), &mut decoder).unwrap()
    };
    save_or_load(NAME, workload, world, save, load, checksum)
}

fn into_presized(world: &World) -> Vec<u8> {
    const HEADERS: usize = 64;
    const LONGEST_HANDLE: usize = 10;
    let row = LONGEST_HANDLE + size_of::<(Position, Velocity)>();
    let mut bytes = vec![0; HEADERS + world.len() as usize * row];
    let used = postcard::to_slice(&Saved(world), &mut bytes).unwrap().len();
    bytes.truncate(used);
    bytes
}

struct Saved<'a>(&'a World);

impl Serialize for Saved<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        column::serialize(self.0, &mut Columns(Vec::new()), serializer)
    }
}

#[derive(Serialize, Deserialize)]
enum Kind {
    Position,
    Velocity,
}

/// The columns of the table that is being read.
struct Columns(Vec<Kind>);

impl SerializeContext for Columns {
    fn component_count(&self, table: &Archetype) -> usize {
        usize::from(table.has::<Position>()) + usize::from(table.has::<Velocity>())
    }

    fn serialize_component_ids<S: SerializeTuple>(
        &mut self,
        table: &Archetype,
        mut ids: S,
    ) -> Result<S::Ok, S::Error> {
        try_serialize_id::<Position, _, _>(table, &Kind::Position, &mut ids)?;
        try_serialize_id::<Velocity, _, _>(table, &Kind::Velocity, &mut ids)?;
        ids.end()
    }

    fn serialize_components<S: SerializeTuple>(
        &mut self,
        table: &Archetype,
        mut columns: S,
    ) -> Result<S::Ok, S::Error> {
        try_serialize::<Position, _>(table, &mut columns)?;
        try_serialize::<Velocity, _>(table, &mut columns)?;
        columns.end()
    }
}

impl DeserializeContext for Columns {
    fn deserialize_component_ids<'de, A: SeqAccess<'de>>(
        &mut self,
        mut ids: A,
    ) -> Result<ColumnBatchType, A::Error> {
        self.0 = std::iter::from_fn(|| ids.next_element().transpose()).collect::<Result<_, _>>()?;
        let mut types = ColumnBatchType::new();
        for kind in &self.0 {
            match kind {
                Kind::Position => types.add::<Position>(),
                Kind::Velocity => types.add::<Velocity>(),
            };
        }
        Ok(types)
    }

    fn deserialize_components<'de, A: SeqAccess<'de>>(
        &mut self,
        rows: u32,
        mut columns: A,
        batch: &mut ColumnBatchBuilder,
    ) -> Result<(), A::Error> {
        self.0.iter().try_for_each(|kind| match kind {
            Kind::Position => deserialize_column::<Position, _>(rows, &mut columns, batch),
            Kind::Velocity => deserialize_column::<Velocity, _>(rows, &mut columns, batch),
        })
    }
}

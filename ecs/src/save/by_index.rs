//! The codecs of single members, for a schema that may be unable to save as a whole.

use alloc::vec::Vec;

use super::catalogue::Catalogue;
use super::{Member, Queued, SaveError, Value};
use crate::encoding::Guard;
use crate::entity::Entity;
use crate::error::Error;
use crate::raw::{ColumnSlice, ComponentInfo, Schema, World};

/// A value of a resource or an event is lent with the queue or the timer that holds it.
type Lend<'a, T> = &'a mut dyn FnMut(&dyn Fn() -> Option<T>, Option<Queued>);

/// A method that reads values gives `None` if the member has no codec, or if its `Serialize` fails.
impl<S: Schema> Member<S> {
    /// Every member, saved or not. Only one that [has a codec](Self::has_codec) may be parsed.
    pub(crate) fn every() -> impl Iterator<Item = Self> {
        (0..Catalogue::unchecked::<S>().entries.len()).map(Self::at)
    }

    /// The member's index among the schema's components, or among its resources.
    pub(crate) fn index(self) -> usize {
        self.entry.index
    }

    /// It panics unless the member is a component or a relation.
    pub(crate) fn info(self) -> &'static ComponentInfo {
        self.entry.info.expect("it is a component or a relation")
    }

    pub(crate) fn is_saved(self) -> bool {
        self.entry.is_saved
    }

    /// A member that isn't saved counts as being at version 1, so its codec must agree.
    pub(crate) fn has_codec(self) -> bool {
        let has_one = self.entry.component.is_some()
            || self.entry.link.is_some()
            || self.entry.resource.is_some();
        has_one && self.entry.codec().version == self.entry.version()
    }

    /// The one value in `row`.
    pub(crate) fn encode_row(self, row: ColumnSlice<'_>) -> Option<Value<S>> {
        let codec = self.entry.component.filter(|_| self.has_codec())?;
        Value::encoded(self, |to| (codec.encode)(row, to)).ok()
    }

    /// The digest of the one value in `row`.
    pub(crate) fn digest_row(self, row: ColumnSlice<'_>) -> Option<u64> {
        let mut found = None;
        (self.entry.component?.digest)(row, &mut |digest| found = Some(digest)).ok()?;
        found
    }

    /// The data of the link with this id.
    pub(crate) fn encode_link(self, world: &World<S>, id: u32) -> Option<Value<S>> {
        let codec = self.entry.link.filter(|_| self.has_codec())?;
        Value::encoded(self, |to| (codec.value)(world.idle(), self.index(), id).encode(to)).ok()
    }

    pub(crate) fn digest_link(self, world: &World<S>, id: u32) -> Option<u64> {
        (self.entry.link?.value)(world.idle(), self.index(), id).digest().ok()
    }

    /// Lends a way to encode the resource, or each event that waits. The resource isn't external.
    pub(crate) fn encode_cell(self, world: &World<S>, lend: Lend<'_, Value<S>>) -> Option<()> {
        let codec = self.entry.resource.filter(|_| self.has_codec())?;
        let visited = (codec.visit)(world.cell_at(self.index()), &mut |data, queued| {
            lend(&|| Value::encoded(self, |to| data.encode(to)).ok(), queued);
            Ok(())
        });
        visited.ok()
    }

    /// The digest of the resource, or of each event that waits. The resource isn't external.
    pub(crate) fn digest_cell(self, world: &World<S>) -> Option<Vec<(u64, Option<Queued>)>> {
        let mut found = Vec::new();
        let visited =
            (self.entry.resource?.visit)(world.cell_at(self.index()), &mut |data, queued| {
                data.digest().map(|digest| found.push((digest, queued)))
            });
        visited.ok().map(|()| found)
    }
}

impl<S: Schema> Value<S> {
    /// Makes the value of a relation the data of a link that exists.
    pub(crate) fn replace_link_data(
        &self,
        world: &mut World<S>,
        ends: [Entity; 2],
    ) -> Result<(), Error> {
        let entry = self.member().entry;
        world.storage().find_link(entry.index, ends)?;
        let codec = entry.link.expect("a relation with a value has a codec");
        let value = self.read(&Guard::new(self.as_bytes().len()), codec.decode_one)?;
        world.add_erased_link((entry.index, world.storage().linking(entry.index)), ends, value)
    }

    /// Makes the value of a resource the world's own.
    pub(crate) fn replace_resource(&self, world: &mut World<S>) -> Result<(), SaveError> {
        let entry = self.member().entry;
        let guard = Guard::new(self.as_bytes().len());
        let mut value = self.read(&guard, |from| (entry.resource_codec().decode)(from, &[], 0))?;
        value.swap(world.cell_at_mut(entry.index));
        world.cell_at_mut(entry.index).count_write();
        Ok(())
    }
}

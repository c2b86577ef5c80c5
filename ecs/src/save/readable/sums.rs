//! The checksums of the readable form. They cover the values and not the text, so the text may be
//! reformatted.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;

use super::document::{Document, SavedEntity};
use super::values::NamedValue;
use crate::encoding::{digest_of, hash_text, mix};
use crate::save::{SaveError, SaveErrorKind};

/// The key of the checksum that covers the handles, the links and the outline.
const STRUCTURE: &str = "(structure)";

impl<S> Document<S> {
    pub fn write_checksums(&mut self) {
        let sums = self.sums().into_iter().filter_map(|(name, sum)| Some((name.into(), hex(sum?))));
        self.checksums = sums.collect();
    }

    /// A checksum for each member's name, so that an error can name the member. It is `None` for a
    /// member whose values were skipped.
    fn sums(&self) -> BTreeMap<&str, Option<u64>> {
        fn add<'a, S>(
            sums: &mut BTreeMap<&'a str, Option<u64>>,
            whose: u64,
            values: &'a [NamedValue<S>],
        ) {
            for NamedValue { name, value, .. } in values {
                let sum = sums.entry(name).or_insert(Some(0));
                *sum = sum
                    .zip(value.as_ref())
                    .map(|(sum, value)| sum.wrapping_add(mix(whose, value.1)));
            }
        }

        const PLAIN: &str = "it is plain data";
        let mut sums = BTreeMap::new();
        let mut structure = mix(
            digest_of(&self.outline).expect(PLAIN),
            digest_of(&self.links.ends()).expect(PLAIN),
        );
        if let Some(boundary) = &self.boundary {
            structure = mix(structure, digest_of(boundary).expect(PLAIN));
        }
        for SavedEntity { id, components, disabled } in &self.entities {
            add(&mut sums, id.to_bits(), &components.0);
            structure =
                disabled.iter().map(|name| hash_text(name)).fold(mix(structure, id.to_bits()), mix);
        }
        for ((source, target), value) in self.links.values() {
            add(&mut sums, mix(source.to_bits(), target.to_bits()), core::slice::from_ref(value));
        }
        add(&mut sums, 0, &self.resources.0);
        let queued =
            self.events.iter().map(|one| &one.0).chain(self.removals.iter().map(|one| &one.0));
        let queued = queued.chain(self.cut_links.iter().map(|one| &one.0));
        queued.zip(1_u64..).for_each(|(values, position)| add(&mut sums, position << 32, values));
        sums.insert(STRUCTURE, Some(structure));
        sums
    }

    pub fn verify(&self) -> Result<(), SaveError> {
        if self.checksums.is_empty() {
            return Ok(());
        }
        let sums = self.sums();
        let is_wrong = |name: &&str| match sums.get(name) {
            Some(None) => false,
            sum => sum.copied().flatten().map(hex).as_ref() != self.checksums.get(*name),
        };
        let mut names = sums.keys().copied().chain(self.checksums.keys().map(|name| &**name));
        let advice = "to load a save that you have edited, delete its `checksums`";
        match names.find(is_wrong) {
            None => Ok(()),
            Some(STRUCTURE) => {
                let message = format_args!(
                    "the save is corrupt: its entities, links or outline don't match their checksum; {advice}"
                );
                Err(SaveError::new(SaveErrorKind::Corrupt, message))
            }
            Some(name) if let Some(field) = self.field_added_to(name) => {
                let message = format_args!(
                    "`{name}` has changed shape: the save lacks its field `{field}`; raise its `version` and migrate with `from(..)`, or delete the save's `checksums` to give the field its default"
                );
                Err(SaveError::new(SaveErrorKind::ChangedShape, message)
                    .about(name)
                    .at(field.into()))
            }
            Some(name) => {
                let message = format_args!(
                    "the values of `{name}` don't match their checksum: the save is corrupt, or the type has changed shape with no migration; {advice}"
                );
                Err(SaveError::new(SaveErrorKind::Corrupt, message).about(name))
            }
        }
    }

    /// A field that a member's type has now, and that one of the member's saved values lacks.
    fn field_added_to(&self, member: &str) -> Option<&'static str> {
        let components = self.entities.iter().map(|row| &row.components).chain(&self.removals);
        let events = self.events.iter().flat_map(|values| &values.0);
        let all = components.flat_map(|values| &values.0).chain(&self.resources.0).chain(events);
        let all = all.chain(self.links.values().map(|(_, value)| value));
        all.filter(|named| named.name == member && !named.unwritten.is_empty()).find_map(|named| {
            // The input lacks an alias too, but an alias isn't among the fields that the value
            // writes now.
            let (value, _) = named.value.as_ref()?;
            let text = serde_json::to_string(value).or_else(|_| ron::to_string(value)).ok()?;
            let is_written = |field: &&str| {
                let keys = [format!("\"{field}\":"), format!("({field}:"), format!(",{field}:")];
                keys.iter().any(|key| text.contains(key))
            };
            named.unwritten.iter().copied().find(is_written)
        })
    }
}

fn hex(sum: u64) -> String {
    format!("{sum:016x}")
}

//! The checksums of the readable form. They cover the values and not the text, so the text may be
//! reformatted.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;

use super::document::{Document, SavedEntity};
use super::values::NamedValue;
use crate::encoding::{
    FieldSums, Mismatch, MismatchCause, ReadingNotes, ValuePart, digest_of, for_each_part,
    hash_text, mix,
};
use crate::save::column::is_tagged;
use crate::save::{SaveError, SaveErrorKind};

/// The key of the checksum that covers the handles, the links and the outline.
const STRUCTURE: &str = "(structure)";

const ADVICE: &str = "to load a save that you have edited, delete its `checksums`";

impl<S> Document<S> {
    pub fn write_checksums(&mut self) -> Result<(), SaveError> {
        let sums = self.sums().into_iter().filter_map(|(name, sum)| Some((name.into(), hex(sum?))));
        self.checksums = sums.collect();
        let fields = self.field_sums(|_| true)?.into_iter();
        self.field_checksums =
            fields.map(|(name, (sums, _))| (name.into(), sums.store())).collect();
        Ok(())
    }

    /// Each value, with the number that tells it from the other values of its member.
    fn values(&self) -> impl Iterator<Item = (u64, &NamedValue<S>)> {
        let components = self.entities.iter().map(|row| (row.id.to_bits(), &*row.components.0));
        let links = self.links.values().map(|((source, target), value)| {
            (mix(source.to_bits(), target.to_bits()), core::slice::from_ref(value))
        });
        let queued =
            self.events.iter().map(|one| &*one.0).chain(self.removals.iter().map(|one| &*one.0));
        let queued = queued.chain(self.cut_links.iter().map(|one| &*one.0));
        let queued = (1_u64..).map(|position| position << 32).zip(queued);
        let all = components.chain(links).chain([(0, &*self.resources.0)]).chain(queued);
        all.flat_map(|(whose, values)| values.iter().map(move |value| (whose, value)))
    }

    /// A checksum for each member's name, so that an error can name the member. It is `None` for a
    /// member whose values were skipped.
    fn sums(&self) -> BTreeMap<&str, Option<u64>> {
        const PLAIN: &str = "it is plain data";
        let mut sums = BTreeMap::new();
        for (whose, NamedValue { name, value, .. }) in self.values() {
            let sum = sums.entry(&**name).or_insert(Some(0_u64));
            *sum =
                sum.zip(value.as_ref()).map(|(sum, value)| sum.wrapping_add(mix(whose, value.1)));
        }
        let mut structure = mix(
            digest_of(&self.outline).expect(PLAIN),
            digest_of(&self.links.ends()).expect(PLAIN),
        );
        if let Some(boundary) = &self.boundary {
            structure = mix(structure, digest_of(boundary).expect(PLAIN));
        }
        for SavedEntity { id, disabled, .. } in &self.entities {
            structure =
                disabled.iter().map(|name| hash_text(name)).fold(mix(structure, id.to_bits()), mix);
        }
        sums.insert(STRUCTURE, Some(structure));
        sums
    }

    /// The checksums of the fields of each member that is `wanted`, and how its values were read.
    fn field_sums(
        &self,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<BTreeMap<&str, (FieldSums, ReadingNotes)>, SaveError> {
        let mut all = BTreeMap::<_, (FieldSums, ReadingNotes)>::new();
        for (whose, named) in self.values().filter(|(_, named)| wanted(&named.name)) {
            let Some((value, _)) = &named.value else { continue };
            let (sums, reading) = all.entry(&*named.name).or_default();
            reading.extend(&named.reading);
            reading.is_tagged |= is_tagged(value.as_bytes());
            let add = &mut |part: ValuePart<'_>| sums.add(whose, part);
            match &named.older {
                Some(parts) => ValuePart::all(parts).for_each(add),
                // A value that fails here is refused by the format, with a better message.
                None => _ = value.lend(|value| for_each_part(value, add))?,
            }
        }
        Ok(all)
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
        let names = sums.keys().copied().chain(self.checksums.keys().map(|name| &**name));
        let wrong: BTreeSet<_> = names.filter(is_wrong).collect();
        if wrong.contains(STRUCTURE) {
            let message = format_args!(
                "the save is corrupt: its entities, links or outline don't match their checksum; {ADVICE}"
            );
            return Err(SaveError::new(SaveErrorKind::Corrupt, message));
        }
        let fields = self.field_sums(|name| wrong.contains(name))?;
        wrong.iter().try_for_each(|name| self.verify_fields(name, fields.get(name)))
    }

    /// Accepts values that don't match their checksum if a change to their type explains that.
    fn verify_fields(
        &self,
        name: &str,
        read: Option<&(FieldSums, ReadingNotes)>,
    ) -> Result<(), SaveError> {
        let corrupt = |place: &str, or_else: &str| {
            let message = format_args!(
                "the values of `{name}` don't match their checksum{place}: the save is corrupt{or_else}; {ADVICE}"
            );
            SaveError::new(SaveErrorKind::Corrupt, message).about(name)
        };
        let saved = self.field_checksums.get(name).and_then(FieldSums::restore);
        let (Some(saved), Some((sums, reading))) = (saved, read) else {
            if !self.field_checksums.is_empty() {
                return Err(corrupt("", ", and so are their `field_checksums`"));
            }
            let Some(field) = self.field_added_to(name) else {
                return Err(corrupt("", ", or the type has changed shape with no migration"));
            };
            let message = format_args!(
                "`{name}` has changed shape: the save lacks its field `{field}`; raise its `version` and migrate with `from(..)`, or delete the save's `checksums` to give the field its default"
            );
            let error = SaveError::new(SaveErrorKind::ChangedShape, message);
            return Err(error.about(name).at(field.into()));
        };
        match saved.check(sums, reading) {
            Ok(()) if saved.has_order_of(sums) && !reading.has_buffered_alias => {
                Err(corrupt("", ", or the type has changed with no migration"))
            }
            Ok(()) => Ok(()),
            Err(mismatch @ Mismatch { cause: MismatchCause::Retyped(..), .. }) => {
                Err(SaveError::mismatch(name, mismatch))
            }
            Err(Mismatch { path, .. }) => {
                let place = if path.is_empty() { String::new() } else { format!(" at `{path}`") };
                Err(corrupt(&place, ", or that part of the type has changed with no migration")
                    .at(path))
            }
        }
    }

    /// A field that a member's type has now, and that one of the member's saved values lacks.
    fn field_added_to(&self, member: &str) -> Option<&'static str> {
        let all = self.values().map(|(_, named)| named);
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

//! Reading the compact form after a type has changed with no migration.
//!
//! A load first reads each section as postcard of the current type, which is fast. Only if that
//! fails are the values read by the names in the section's type tree, and encoded again.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::catalogue::Catalogue;
use super::column::{Encoder, Inspect};
use super::image::{Directory, Image};
use super::part::Part;
use super::{SaveError, Unknown};
use crate::encoding::{
    FieldSums, Guard, ReadingNotes, TaggedReader, TypeTree, ValuePart, for_each_part,
};

/// How many bytes of the tagged encoding a saved byte or value may stand for, and how many any
/// section may. Each part has its field's name there.
const MOST_GROWTH: usize = 128;
const FREE_BYTES: usize = 1 << 16;

impl Image<'_> {
    /// Calls `read` with the [parts](Self::parts). If that fails because of types that have changed,
    /// it converts their values and calls `read` again.
    pub fn read_parts<T, E: From<SaveError>>(
        &self,
        catalogue: &Catalogue,
        unknown: Unknown,
        read: impl Fn(&[Part<'_>]) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut parts = self.parts(catalogue, unknown)?;
        read(&parts).or_else(|error| {
            let has_converted = convert_changed(&mut parts, &self.directory, unknown)?;
            if has_converted { read(&parts) } else { Err(error) }
        })
    }
}

#[cold]
fn convert_changed(
    parts: &mut [Part<'_>],
    directory: &Directory,
    unknown: Unknown,
) -> Result<bool, SaveError> {
    let mut has_converted = false;
    for part in parts {
        let Some(tree) = part.tree.take() else { continue };
        if part.check_values(directory).is_err() {
            convert(part, &tree, part.count_values(directory), unknown)?;
            has_converted = true;
        }
    }
    Ok(has_converted)
}

fn convert(
    part: &mut Part<'_>,
    tree: &TypeTree,
    count: usize,
    unknown: Unknown,
) -> Result<(), SaveError> {
    let (entry, version) = (part.entry, part.version);
    let misfit =
        || SaveError::invalid(format_args!("the values of `{}` don't fit its fields", entry.name));
    let (mut postcard, mut tagged) = part.values.split_at(part.values.len() - part.tagged_bytes);
    let mut room = MOST_GROWTH.saturating_mul(postcard.len() + count).saturating_add(FREE_BYTES);
    let (mut bytes, mut scratch) = (Vec::new(), Vec::new());
    let mut encoder = Encoder::new(&mut bytes);
    let [mut saved_sums, mut read_sums] = [FieldSums::default(), FieldSums::default()];
    let mut reading = ReadingNotes { is_tagged: true, ..ReadingNotes::default() };

    let mut parse = |from: &mut &[u8], is_tagged, inspect: Inspect<'_>| {
        let guard = Guard::new(from.len()).noting_input(unknown == Unknown::Drop);
        let from = TaggedReader::new(from, is_tagged).map_err(|_| misfit())?;
        let from = &mut <dyn erased_serde::Deserializer<'_>>::erase(from);
        match entry.codec().parse(version, from, &guard, inspect, &mut encoder) {
            Ok(_) => Ok(guard.take_reading()),
            Err(why) => Err(changed(&entry.name, guard.take_path(), &why)),
        }
    };
    for whose in 0..count as u64 {
        if postcard.is_empty() && part.tagged_bytes > 0 {
            // The reader can't hold what serde buffers to its kinds, so the sums do that.
            let before = tagged;
            let inspect = &mut |value: &dyn erased_serde::Serialize| {
                _ = for_each_part(value, &mut |part| read_sums.add(whose, part));
            };
            reading.extend(&parse(&mut tagged, true, inspect)?);
            ValuePart::all(&before[..before.len() - tagged.len()])
                .for_each(|part| saved_sums.add(whose, part));
        } else {
            scratch.clear();
            tree.tag(&mut postcard, &mut scratch, room).ok_or_else(misfit)?;
            room -= scratch.len();
            parse(&mut &*scratch, false, &mut |_| {})?;
        }
    }
    if !(postcard.is_empty() && tagged.is_empty()) {
        return Err(misfit());
    }
    saved_sums.check(&read_sums, &reading).map_err(|it| SaveError::mismatch(&entry.name, it))?;
    (part.version, part.shape, part.tagged_bytes) = (entry.version(), None, encoder.tagged_bytes());
    part.values = bytes.into();
    Ok(())
}

/// The error for a value that the type refuses at `path`.
fn changed(member: &str, mut path: String, why: &str) -> SaveError {
    // serde reports a field that is missing or unknown at the struct.
    let field = why.strip_prefix("missing field `").or(why.strip_prefix("unknown field `"));
    if let Some((field, _)) = field.and_then(|rest| rest.split_once('`')) {
        path = if path.is_empty() { field.to_string() } else { [&path, ".", field].concat() };
    }
    SaveError::changed_field(member, path, why)
}

//! The compact form: a header, the values, the directory and a checksum.

use alloc::vec::Vec;

use xxhash_rust::xxh3::xxh3_64;

use super::catalogue::Catalogue;
use super::column::append;
use super::image::{Directory, Image};
use super::{MemberKind, SaveError, SaveErrorKind, Unknown};
use crate::error::Error;
use crate::raw::{Schema, Storage, World, bulk_vec};

/// The version of the format that is written. A release reads that and all earlier ones.
pub const FORMAT: u32 = 2;

/// The last three bytes reveal a transfer that changed line ends or stopped at a control-Z.
const MAGIC: [u8; 8] = *b"\x89ECSW\r\n\x1a";
/// The header holds the magic bytes, the format, the length of the whole save, and the length of
/// the values.
pub const HEADER: usize = 8 + 4 + 8 + 8;
const CHECKSUM: usize = 8;

impl<S: Schema> World<S> {
    /// A save of the world in the compact form. See the module [`save`](crate::save).
    ///
    /// # Errors
    ///
    /// [`Error::Save`], for a value that couldn't be read back.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(self.encode(Catalogue::of::<S>())?)
    }

    pub(super) fn encode(&self, catalogue: &Catalogue) -> Result<Vec<u8>, SaveError> {
        let mut bytes = bulk_vec(estimate_size(self.storage(), catalogue));
        bytes.resize(HEADER, 0);
        let directory = self.capture(catalogue, &mut bytes)?;
        let generations =
            |first, list: &mut _| self.storage().slots().read_generations(first, list);
        Ok(finish(bytes, &directory, generations))
    }

    /// The world in a save. It has the handles, the order of iteration and the next handles of the
    /// world that was saved. A resource that the save lacks has its default.
    ///
    /// # Errors
    ///
    /// [`Error::Save`], or the error for a broken rule, a duplicate key or a cycle.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_image(&parse(bytes)?, Catalogue::of::<S>())
    }

    /// Replaces the world's contents with those of a save. The world keeps its external and
    /// transient resources, any resource that the save lacks, its inboxes, its clock and its
    /// settings.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes). The world is then unchanged.
    pub fn load(&mut self, bytes: &[u8], unknown: Unknown) -> Result<(), Error> {
        self.load_image(&parse(bytes)?, Catalogue::of::<S>(), unknown)
    }
}

/// Completes a save from `bytes`, which has room for the header and then the values.
pub fn finish(
    mut bytes: Vec<u8>,
    directory: &Directory,
    generations: impl Fn(usize, &mut [u32]),
) -> Vec<u8> {
    let values = (bytes.len() - HEADER) as u64;
    write_directory(&mut bytes, directory, generations).expect("the directory is plain data");
    let whole = (bytes.len() + CHECKSUM) as u64;
    let header = [&MAGIC[..], &FORMAT.to_le_bytes(), &whole.to_le_bytes(), &values.to_le_bytes()];
    bytes[..HEADER].copy_from_slice(&header.concat());
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

/// A capacity that is enough for most saves of plain values, so that the buffer never moves.
fn estimate_size(storage: &Storage, catalogue: &Catalogue) -> usize {
    const NAMES: usize = 1024;
    let values = catalogue.saved(MemberKind::Component).map(|entry| {
        let holders: usize = storage.columns_of(entry.index).map(|(_, rows)| rows.len()).sum();
        holders * storage.store(entry.index).info().row_bytes.min(256)
    });
    let least = NAMES + values.sum::<usize>() + storage.slots().count();
    least + least / 8
}

/// How many generations are converted at once, if each generation of the batch takes one byte.
const BATCH: usize = 64;
/// Numbers below this take one byte in postcard.
const ONE_BYTE: u32 = 0x80;

/// Writes the directory as postcard would, but takes the generations from `read`, which fills a
/// slice from a given index on. They are converted in batches, as there is one for each entity.
fn write_directory(
    bytes: &mut Vec<u8>,
    directory: &Directory,
    read: impl Fn(usize, &mut [u32]),
) -> postcard::Result<()> {
    let Directory { outline, rows, sections, .. } = directory;
    let (count, mut batch) = (outline.slots as usize, [0; BATCH]);
    append(bytes, &(outline, count))?;
    for first in (0..count).step_by(BATCH) {
        let batch = &mut batch[..BATCH.min(count - first)];
        read(first, batch);
        if batch.iter().fold(0, |all, generation| all | generation) < ONE_BYTE {
            bytes.extend(batch.iter().map(|&generation| generation as u8));
        } else {
            batch.iter().try_for_each(|generation| append(bytes, generation))?;
        }
    }
    append(bytes, &(rows, sections))?;
    directory.partial.iter().try_for_each(|partial| append(bytes, partial))
}

/// The reverse of [`write_directory`]. It gives `None` unless the directory takes all the bytes.
fn read_directory(bytes: &[u8]) -> Option<Directory> {
    let ((outline, count), mut rest) = postcard::take_from_bytes::<(_, usize)>(bytes).ok()?;
    let mut generations = (count <= rest.len()).then(|| bulk_vec(count))?;
    while generations.len() < count {
        let (batch, after) = rest.split_at_checked(BATCH.min(count - generations.len()))?;
        if u32::from(batch.iter().fold(0, |all, byte| all | byte)) < ONE_BYTE {
            generations.extend(batch.iter().copied().map(u32::from));
            rest = after;
        } else {
            for _ in batch {
                let (generation, after) = postcard::take_from_bytes(rest).ok()?;
                generations.push(generation);
                rest = after;
            }
        }
    }
    let ((rows, sections), rest) = postcard::take_from_bytes(rest).ok()?;
    let (partial, rest) = match rest {
        [] => (None, rest),
        _ => postcard::take_from_bytes(rest).ok().map(|(partial, rest)| (Some(partial), rest))?,
    };
    rest.is_empty().then_some(Directory { outline, generations, rows, sections, partial })
}

pub fn check_format(format: u32) -> Result<(), SaveError> {
    match format {
        0 => {
            Err(SaveError::new(SaveErrorKind::Corrupt, "the save is corrupt: there is no format 0"))
        }
        1..=FORMAT => Ok(()),
        _ => Err(SaveError::new(
            SaveErrorKind::Newer,
            format_args!(
                "the save is in format {format}, which is newer than this program's {FORMAT}"
            ),
        )),
    }
}

pub fn parse(bytes: &[u8]) -> Result<Image<'_>, SaveError> {
    let len = bytes.len();
    let refuse = |kind, message: core::fmt::Arguments<'_>| Err(SaveError::new(kind, message));
    if !MAGIC.starts_with(&bytes[..len.min(MAGIC.len())]) {
        let advice = match bytes.trim_ascii_start().first() {
            Some(b'{' | b'(') => "; read a save that is text through serde",
            _ if bytes.starts_with(&MAGIC[..5]) => ", or it was copied as text",
            _ => "",
        };
        return refuse(
            SaveErrorKind::NotASave,
            format_args!("this is not a save in the compact form{advice}"),
        );
    }
    let Some((checked, checksum)) =
        bytes.split_last_chunk().filter(|(rest, _)| rest.len() >= HEADER)
    else {
        return refuse(
            SaveErrorKind::Truncated,
            format_args!("the save is truncated: it has only {len} bytes"),
        );
    };
    let number = |at: usize, len: usize| {
        bytes[at..at + len].iter().rfold(0, |n, &byte| n << 8 | u64::from(byte))
    };
    let (format, whole, values) = (number(8, 4) as u32, number(12, 8), number(20, 8));
    let is_intact = whole == len as u64 && xxh3_64(checked) == u64::from_le_bytes(*checksum);
    if !is_intact && only_header_is_damaged(checked, *checksum) {
        return refuse(
            SaveErrorKind::Corrupt,
            format_args!("the save is corrupt: its header is damaged"),
        );
    }
    check_format(format)?;
    if whole > len as u64 {
        return refuse(
            SaveErrorKind::Truncated,
            format_args!("the save is truncated: it has {len} of its {whole} bytes"),
        );
    } else if whole < len as u64 {
        return refuse(
            SaveErrorKind::Corrupt,
            format_args!("the save is corrupt: it has {len} bytes, but should have {whole}"),
        );
    } else if !is_intact {
        return refuse(
            SaveErrorKind::Corrupt,
            format_args!("the save is corrupt: it doesn't match its checksum"),
        );
    }
    let parts =
        usize::try_from(values).ok().and_then(|values| checked[HEADER..].split_at_checked(values));
    let (values, directory) =
        parts.ok_or_else(|| SaveError::invalid("its values run past the end"))?;
    let directory = read_directory(directory)
        .ok_or_else(|| SaveError::invalid("its directory can't be read"))?;
    Ok(Image { directory, values, has_shapes: true })
}

/// Whether the checksum matches once the header has a known format and the save's true
/// length.
#[cold]
fn only_header_is_damaged(checked: &[u8], checksum: [u8; CHECKSUM]) -> bool {
    let whole = (checked.len() + CHECKSUM) as u64;
    (1..=FORMAT).any(|format| {
        let mut hash = xxhash_rust::xxh3::Xxh3Default::new();
        for part in [&MAGIC, &format.to_le_bytes()[..], &whole.to_le_bytes(), &checked[20..]] {
            hash.update(part);
        }
        hash.digest() == u64::from_le_bytes(checksum)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_directory_is_in_plain_postcard_whatever_its_generations() {
        let mixed = |index| [0, 127, 128, u32::MAX][index % 4];
        for count in [0, 1, BATCH, 5 * BATCH + 3] {
            let generation =
                |index: usize| if (index / BATCH).is_multiple_of(2) { 127 } else { mixed(index) };
            let generations = (0..count).map(generation).collect();
            let rows = alloc::vec![alloc::vec![(3, 200)]];
            let mut directory = Directory { generations, rows, ..Directory::default() };
            directory.outline.slots = count as u32;
            let read = |first: usize, list: &mut [u32]| {
                list.copy_from_slice(&directory.generations[first..][..list.len()]);
            };
            let mut bytes = Vec::new();
            write_directory(&mut bytes, &directory, read).unwrap();
            assert_eq!(bytes, postcard::to_stdvec(&directory).unwrap());

            assert_eq!(postcard::to_stdvec(&read_directory(&bytes).unwrap()).unwrap(), bytes);
            assert!((0..bytes.len()).all(|len| read_directory(&bytes[..len]).is_none()));
            bytes.push(0);
            assert!(read_directory(&bytes).is_none());
        }
    }
}

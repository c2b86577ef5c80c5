//! Writing a scene in the compact form.

use alloc::vec::Vec;

use crate::error::Error;
use crate::raw::Schema;
use crate::save::binary::{HEADER, finish};
use crate::save::catalogue::Catalogue;
use crate::save::column::Encoder;
use crate::save::image::{Description, Directory};
use crate::save::{Scene, Unknown};

impl<S: Schema> Scene<S> {
    /// The scene in the compact form, for [`from_bytes`](Self::from_bytes) to read.
    ///
    /// # Errors
    ///
    /// As for [`World::from_scene`](crate::World::from_scene), if an edit has left the scene
    /// contradicting itself. Rules, keys and cycles aren't checked.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let (catalogue, mut values) = (Catalogue::of::<S>(), Vec::new());
        catalogue.check_names()?;
        let image = self.to_image(catalogue, &mut values)?;
        let mut bytes = Vec::with_capacity(HEADER + image.values.len());
        bytes.resize(HEADER, 0);
        // A scene's values don't keep their shapes, so each goes through its type again.
        let (mut sections, mut descriptions) = (Vec::new(), Vec::new());
        for part in image.parts(catalogue, Unknown::Refuse)? {
            let (mut section, mut encoder) =
                (part.section.clone(), Encoder::for_section(&mut bytes));
            part.decode(|decoder| {
                (0..part.count_values(&image.directory))
                    .try_for_each(|_| (part.entry.codec().recode)(decoder, &mut encoder).map(drop))
            })?;
            descriptions.push(section.finish(encoder));
            sections.push(section);
        }
        Description::append_all(&descriptions, &mut bytes);
        let directory = Directory { sections, ..image.directory };
        let generations = |first: usize, list: &mut [u32]| {
            list.copy_from_slice(&directory.generations[first..][..list.len()]);
        };
        Ok(finish(bytes, &directory, generations))
    }
}

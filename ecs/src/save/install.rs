//! Putting a save into a new world or a live one. All that can fail comes before any change.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::catalogue::Catalogue;
use super::codec::Install;
use super::column::Decoder;
use super::image::{Image, Outline};
use super::load::read_storage;
use super::part::Part;
use super::{MemberKind, SaveError, SaveErrorKind, Unknown};
use crate::encoding::Guard;
use crate::error::Error;
use crate::raw::{LoadedStorage, Schema, World};
use crate::time::Time;

/// For each resource by index, what a save has for it.
type Installs = Vec<Option<Box<dyn Install>>>;

impl<S: Schema> World<S> {
    /// `catalogue` is that of `S`, here and below.
    pub(super) fn from_image(image: &Image<'_>, catalogue: &Catalogue) -> Result<Self, Error> {
        let (loaded, mut installs) = read::<S>(image, catalogue, Unknown::Refuse)?;
        let mut entries = (0..installs.len()).map(|index| catalogue.entry(true, index));
        if let Some(entry) =
            entries.find(|entry| !entry.is_optional && installs[entry.index].is_none())
        {
            let message = format_args!(
                "the save has no resource `{}`, which has no `Default`; derive one, or call `load` on a world that has it",
                entry.name
            );
            return Err(SaveError::new(SaveErrorKind::MissingResource, message)
                .about(&entry.name)
                .into());
        }
        let mut world = Self::assemble(Some(loaded), |world| {
            for (index, install) in installs.iter_mut().enumerate() {
                if let Some(install) = install {
                    install.swap(world.cell(index));
                }
            }
        });
        world.resume(&image.directory.outline, catalogue);
        Ok(world)
    }

    pub(super) fn load_image(
        &mut self,
        image: &Image<'_>,
        catalogue: &Catalogue,
        unknown: Unknown,
    ) -> Result<(), Error> {
        let (mut loaded, mut installs) = read::<S>(image, catalogue, unknown)?;
        self.swap_storage(&mut loaded);
        for (index, install) in installs.iter_mut().enumerate() {
            if let Some(install) = install {
                install.swap(self.cell_at_mut(index));
            }
        }
        self.resume(&image.directory.outline, catalogue);
        // The old contents are dropped only now, when the world is whole.
        Ok(())
    }

    fn resume(&mut self, outline: &Outline, catalogue: &Catalogue) {
        self.state_mut().epoch.restore();
        self.state_mut().observer_error = None;
        self.keep_bookmarks(outline.progress.clone(), &catalogue.for_bookmarks());
        let Outline { ticks, elapsed, .. } = *outline;
        self.state_mut().timeline.resume_at(Time { ticks, elapsed, ..Time::default() });
    }
}

fn read<S: Schema>(
    image: &Image<'_>,
    catalogue: &Catalogue,
    unknown: Unknown,
) -> Result<(LoadedStorage, Installs), Error> {
    if image.directory.partial.is_some() {
        let message = "the save holds only part of a world, so it can't replace one; read it as a `Scene`, and call `merge_with`";
        return Err(SaveError::new(SaveErrorKind::Partial, message).into());
    }
    image.read_parts(catalogue, unknown, |parts| {
        Ok((read_storage::<S>(image, parts)?, read_resources::<S>(parts, catalogue)?))
    })
}

fn read_resources<S: Schema>(parts: &[Part<'_>], catalogue: &Catalogue) -> Result<Installs, Error> {
    let resources = S::MODULES.iter().flat_map(|module| module.resources);
    let mut installs: Installs = resources.map(|_| None).collect();
    // An event that the save lacks had none waiting.
    for entry in catalogue.saved(MemberKind::Event) {
        let (guard, codec) = (Guard::new(0), entry.resource_codec());
        installs[entry.index] = (codec.decode)(&mut Decoder::new(&[], &guard, 0), &[], 0).ok();
    }
    for part in parts {
        let Some(codec) = part.entry.resource else { continue };
        let install =
            part.decode(|decoder| (codec.decode)(decoder, &part.notes.queue, part.notes.count))?;
        installs[part.entry.index] = Some(install);
    }
    Ok(installs)
}

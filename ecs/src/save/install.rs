//! Putting a save into a new world or a live one. All that can fail comes before any change.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::catalogue::Catalogue;
use super::column::Decoder;
use super::image::{Image, Outline};
use super::load::fill;
use super::{MemberKind, SaveError, SaveErrorKind, Unknown};
use crate::encoding::Guard;
use crate::error::Error;
use crate::events::{Event, Events, Restocking};
use crate::schema::{Resource, Schema};
use crate::time::Time;
use crate::world::{Core, World};

/// The new contents of a resource's cell.
pub trait Install {
    /// Swaps them with the old ones. It runs no user code.
    ///
    /// # Safety
    ///
    /// The cell is that of its resource, and the caller has it to itself.
    unsafe fn swap(&mut self, cell: *mut u8);
}

impl<R: Resource> Install for Option<R> {
    unsafe fn swap(&mut self, cell: *mut u8) {
        // SAFETY: the caller's promise.
        core::mem::swap(self, unsafe { &mut *cell.cast() });
    }
}

impl<E: Event> Install for Restocking<E> {
    unsafe fn swap(&mut self, cell: *mut u8) {
        // SAFETY: the caller's promise.
        self.swap_with(unsafe { &mut *cell.cast::<Option<Events<E>>>() }.get_or_insert_default());
    }
}

/// For each resource by index, what a save has for it.
type Installs = Vec<Option<Box<dyn Install>>>;

impl<S: Schema> World<S> {
    /// `catalogue` is that of `S`, here and below.
    pub(super) fn from_image(image: &Image<'_>, catalogue: &Catalogue) -> Result<Self, Error> {
        let (core, mut installs) = read::<S>(image, catalogue, Unknown::Refuse)?;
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
        // SAFETY: each resource that has no default is given a value.
        let mut world = unsafe { Self::assemble(core, |world| world.install(&mut installs)) };
        world.resume(&image.directory.outline, catalogue);
        Ok(world)
    }

    pub(super) fn load_image(
        &mut self,
        image: &Image<'_>,
        catalogue: &Catalogue,
        unknown: Unknown,
    ) -> Result<(), Error> {
        let (mut core, mut installs) = read::<S>(image, catalogue, unknown)?;
        core::mem::swap(&mut self.core.storage, &mut core.storage);
        self.install(&mut installs);
        self.resume(&image.directory.outline, catalogue);
        // The old contents are dropped only now, when the world is whole.
        Ok(())
    }

    fn install(&mut self, installs: &mut Installs) {
        for (install, cell) in installs.iter_mut().zip(self.cells()) {
            // SAFETY: both are by index, and the world is borrowed mutably.
            install.iter_mut().for_each(|install| unsafe { install.swap(cell) });
        }
    }

    fn resume(&mut self, outline: &Outline, catalogue: &Catalogue) {
        self.core.visits.restore();
        self.keep_bookmarks(outline.progress.clone(), catalogue);
        let Outline { ticks, elapsed, .. } = *outline;
        self.core.timeline.resume_at(Time { ticks, elapsed, ..Time::default() });
    }
}

fn read<S: Schema>(
    image: &Image<'_>,
    catalogue: &Catalogue,
    unknown: Unknown,
) -> Result<(Core, Installs), Error> {
    let parts = image.parts(catalogue, unknown)?;
    let mut core = Core::new::<S>();
    // SAFETY: both are of `S`.
    unsafe { fill(&mut core, image, &parts, catalogue) }?;
    let resources = S::MODULES.iter().flat_map(|module| module.resources);
    let mut installs: Installs = resources.map(|_| None).collect();
    // An event that the save lacks had none waiting.
    for entry in catalogue.saved(MemberKind::Event) {
        let (guard, codec) = (Guard::new(0), entry.resource.expect("it is saved"));
        installs[entry.index] = (codec.decode)(&mut Decoder::new(&[], &guard, 0), &[], 0).ok();
    }
    for part in &parts {
        let Some(codec) = part.entry.resource else { continue };
        let install =
            part.decode(|decoder| (codec.decode)(decoder, &part.notes.queue, part.notes.count))?;
        installs[part.entry.index] = Some(install);
    }
    Ok((core, installs))
}

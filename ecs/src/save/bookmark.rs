//! How far a schedule had got, kept in its world so that a save carries it.
//!
//! In a world a member is known by its index, and a reader by its subscription. In a save they
//! are a name and a count.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::MemberKind;
use super::catalogue::{Catalogue, Entry};
use crate::collections::Subscription;
use crate::entity::Entity;
use crate::progress::StageTimer;
use crate::raw::{Schema, World};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bookmark {
    pub schedule: String,
    pub stages: Vec<(String, StageTimer)>,
    /// Of the systems that keep a place, in the order of the list.
    pub steps: Vec<StepMark>,
    /// Whether it came from a save, and so is news to the schedule.
    #[serde(skip)]
    pub is_loaded: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StepMark {
    pub system: String,
    /// The last stamp that it saw of each component that it watches.
    pub watched: Vec<(MemberRef, u64)>,
    /// The entities that its budget has yet to reach.
    pub backlog: Vec<Entity>,
    pub readers: Vec<ReaderMark>,
}

/// The state of an `EventReader` or a `Changes`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReaderMark {
    pub of: MemberRef,
    /// How many of the saved events or removals it has read.
    pub read: u64,
    #[serde(skip)]
    pub subscription: Option<Subscription>,
    pub queued_until: u64,
    /// The writes that it has yet to be given, by index and stamp of addition; `None` is a removal.
    pub queue: Vec<Option<(u32, u64)>>,
    /// The additions that it has been given.
    pub told: Vec<(u32, u64)>,
}

/// A tracked component, or an event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MemberRef {
    is_event: bool,
    name: String,
    #[serde(skip)]
    pub index: usize,
}

impl MemberRef {
    pub fn new(is_event: bool, index: usize) -> Self {
        Self { is_event, name: String::new(), index }
    }

    fn give_name<'c>(&mut self, catalogue: &'c Catalogue) -> Option<&'c Entry> {
        let entry = catalogue.entry(self.is_event, self.index);
        self.name.clone_from(&entry.name);
        entry.is_saved.then_some(entry)
    }

    fn resolve<'c>(&mut self, catalogue: &'c Catalogue) -> Option<&'c Entry> {
        let kind = if self.is_event { MemberKind::Event } else { MemberKind::Component };
        let entry = catalogue.get(kind, &self.name)?;
        *self = Self::new(self.is_event, entry.index);
        Some(entry)
    }
}

impl<S: Schema> World<S> {
    /// Drops the [recorded progress](crate::Schedule::record_progress) that no schedule has taken
    /// up. Until then the world keeps events for it, and puts it in each save. So after loading a
    /// save from a schedule that has since been renamed or removed, call this once the rest have run.
    pub fn forget_progress(&mut self) {
        self.core.state.bookmarks.clear();
    }

    /// Its bookmarks as a save has them, less what concerns a member that isn't saved.
    pub(super) fn saved_bookmarks(&self, catalogue: &Catalogue) -> Vec<Bookmark> {
        let mut bookmarks = self.core.state.bookmarks.clone();
        let read = |mark: &mut ReaderMark| {
            let entry = mark.of.give_name(catalogue)?;
            let readers = match entry.resource {
                Some(codec) => (codec.events.as_ref()?.readers)(self.cell_at(entry.index)),
                None => self.idle().journal(entry.index).readers(),
            };
            readers.read_of_wanted(&mark.subscription.take()?)
        };
        for step in bookmarks.iter_mut().flat_map(|bookmark| &mut bookmark.steps) {
            step.watched.retain_mut(|(member, _)| member.give_name(catalogue).is_some());
            step.readers
                .retain_mut(|mark| read(mark).map(|read| mark.read = read as u64).is_some());
        }
        bookmarks
    }

    /// Takes the bookmarks of the save that has just been loaded, and gives their readers places.
    pub(super) fn keep_bookmarks(&mut self, mut bookmarks: Vec<Bookmark>, catalogue: &Catalogue) {
        let mut subscribe = |mark: &mut ReaderMark| {
            let entry = mark.of.resolve(catalogue)?;
            let readers = match entry.resource {
                Some(codec) => (codec.events.as_ref()?.readers_mut)(self.cell_at_mut(entry.index)),
                None => {
                    let tracker = self.core.storage.stores[entry.index].tracker.as_mut()?;
                    tracker.journal.get_mut().readers_mut()
                }
            };
            mark.subscription = Some(readers.subscribe_after(mark.read));
            Some(())
        };
        for bookmark in &mut bookmarks {
            bookmark.is_loaded = true;
            for step in &mut bookmark.steps {
                step.watched.retain_mut(|(member, _)| member.resolve(catalogue).is_some());
                step.readers.retain_mut(|mark| subscribe(mark).is_some());
            }
        }
        self.core.state.bookmarks = bookmarks;
    }
}

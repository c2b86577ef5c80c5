//! Noticing that a set's files have changed.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;
use core::fmt;
use core::time::Duration;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::folder::{file_error, is_hidden, is_template_file};
use super::{TemplateError, TemplateErrorKind, Templates};

/// How long the files must be left alone before a change is reported. A save takes several steps.
const QUIET: Duration = Duration::from_millis(100);

/// Watches the files and the folders that a set was loaded from. Feature `watch`.
///
/// It only says when to reload, so the game chooses the tick at which a change takes effect.
///
/// ```no_run
/// # use ecs::prelude::*;
/// use ecs::template::{TemplateWatcher, Templates};
/// # #[derive(Schema)] #[schema()] struct Game;
/// # let mut world = World::<Game>::new();
///
/// let mut templates = Templates::new();
/// templates.load_folder("content")?;
/// let mut watcher = TemplateWatcher::new(&templates)?;
/// loop {
///     if watcher.has_changed() && let Err(error) = world.reload_templates(&mut templates) {
///         eprintln!("{error}");
///     }
///     // Run a tick.
/// }
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct TemplateWatcher {
    watcher: RecommendedWatcher,
    paths: Arc<WatchedPaths>,
    /// Whether every folder has its watch.
    is_watching: bool,
    /// When the last change happened, unless it has been reported.
    last_change: Arc<Mutex<Option<Instant>>>,
}

/// These paths are canonical, as those of events are on some systems.
#[derive(Debug, Default)]
struct WatchedPaths {
    folders: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
}

impl WatchedPaths {
    fn of<S>(templates: &Templates<S>) -> Result<Self, TemplateError> {
        let canonical = |path: &Path| path.canonicalize().map_err(|why| file_error(path, why));
        let mut paths = Self::default();
        for loaded in templates.loaded_files() {
            paths.folders.extend(loaded.folder.as_deref().map(canonical).transpose()?);
            for file in &loaded.paths {
                // A link changes when it is replaced, and when the file that it leads to does.
                let folder = Path::new(".").join(file).parent().map(canonical).transpose()?;
                paths.files.extend(folder.zip(file.file_name()).map(|(it, name)| it.join(name)));
                paths.files.extend(file.canonicalize());
            }
        }
        Ok(paths)
    }

    /// What to watch. A file is watched through its folder, since a save may replace the file.
    fn watches(&self) -> BTreeMap<&Path, RecursiveMode> {
        let is_covered = |path: &Path| self.folders.iter().any(|folder| path.starts_with(folder));
        let around =
            self.files.iter().filter_map(|file| file.parent()).filter(|it| !is_covered(it));
        let within = self.folders.iter().map(|folder| (&**folder, RecursiveMode::Recursive));
        around.map(|folder| (folder, RecursiveMode::NonRecursive)).chain(within).collect()
    }

    fn concerns(&self, path: &Path) -> bool {
        let is_wanted = |within: &Path| {
            // A folder that has gone is known only by its name.
            let may_be_folder = within.extension().is_none() || path.is_dir();
            !within.iter().any(is_hidden)
                && (may_be_folder || within.file_name().is_some_and(is_template_file))
        };
        self.files.iter().any(|file| file.starts_with(path))
            || self.folders.iter().any(|folder| path.strip_prefix(folder).is_ok_and(is_wanted))
    }
}

impl TemplateWatcher {
    /// Starts to watch all that the set has loaded so far.
    ///
    /// # Errors
    ///
    /// [`TemplateErrorKind::File`], if a folder is gone or the system refuses to watch it.
    pub fn new<S>(templates: &Templates<S>) -> Result<Self, TemplateError> {
        let (paths, last_change) = (Arc::new(WatchedPaths::of(templates)?), Arc::default());
        let (watched, changed) = (Arc::clone(&paths), Arc::clone(&last_change));
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // After an error, changes may have been missed.
            let matters = event.map_or(true, |event| {
                event.need_rescan()
                    || !event.kind.is_access() && event.paths.iter().any(|it| watched.concerns(it))
            });
            if matters {
                note_change(&changed);
            }
        });
        let watcher = watcher.map_err(|why| TemplateError::new(TemplateErrorKind::File, why))?;
        let mut this = Self { watcher, paths, is_watching: true, last_change };
        this.watch()?;
        if templates.loaded_files().any(|old| !old.read_again().is_ok_and(|(new, _)| new == *old)) {
            note_change(&this.last_change);
        }
        Ok(this)
    }

    /// Whether the files have changed since this last returned true, and have then been left alone
    /// for 100 ms. It doesn't wait.
    pub fn has_changed(&mut self) -> bool {
        let mut last = self.last_change.lock().unwrap_or_else(PoisonError::into_inner);
        let has_settled = last.take_if(|last| last.elapsed() >= QUIET).is_some();
        drop(last);
        // A folder that was replaced has lost its watch, and one that is gone may come back.
        if has_settled {
            self.is_watching = self.watch().is_ok();
        } else if !self.is_watching && self.watch().is_ok() {
            self.is_watching = true;
            note_change(&self.last_change);
        }
        has_settled
    }

    fn watch(&mut self) -> Result<(), TemplateError> {
        self.paths.watches().into_iter().try_for_each(|(folder, mode)| {
            self.watcher.watch(folder, mode).map_err(|why| file_error(folder, why))
        })
    }
}

fn note_change(last_change: &Mutex<Option<Instant>>) {
    *last_change.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
}

impl fmt::Debug for TemplateWatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TemplateWatcher").field("paths", &self.paths).finish_non_exhaustive()
    }
}

//! The calls on a database.

use core::fmt;
use std::path::Path;

use super::baseline::Baseline;
use super::error::{DatabaseError, DatabaseErrorKind, Result};
use super::file::DatabaseFile;
use super::locate::{locate, locate_in_row};
use super::read::{self, StoredWorld};
use super::sql::pragma;
use super::{saving, templates};
use crate::save::{Record, Scene, Unknown};
use crate::template::{Template, Templates};
use crate::{Entity, Schema, World};

/// A SQLite database that holds one world of the schema `S`, and any number of templates. See the
/// [module](super) for an example.
///
/// Each call is one transaction. A `Database` keeps a copy of the world that it last loaded or
/// saved, and a save writes only the rows that differ from the copy. So what others have written
/// meanwhile stays.
pub struct Database<S> {
    file: DatabaseFile<S>,
    baseline: Baseline<S>,
}

impl<S: Schema> Database<S> {
    /// Opens a database, or creates it. `":memory:"` gives one that has no file. Any other path
    /// names a file, and is never taken for a URI.
    ///
    /// Opening adds a table for each member that has none, alters the tables of types that have changed,
    /// and migrates the rows of older versions.
    ///
    /// # Errors
    ///
    /// If the file is damaged, newer or no database, or has rows that the schema can't take.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, DatabaseError> {
        Self::open_with(path, Unknown::Refuse)
    }

    /// As [`open`](Self::open). With [`Unknown::Drop`], it deletes for good the tables of members
    /// that the schema lacks, and the data of fields that a type has lost.
    ///
    /// # Errors
    ///
    /// As for `open`.
    pub fn open_with(path: impl AsRef<Path>, unknown: Unknown) -> Result<Self, DatabaseError> {
        let file = DatabaseFile::open(path.as_ref(), unknown)?;
        Ok(Self { file, baseline: Baseline::default() })
    }

    /// The world as it was saved, with the same handles and order, and with what was written by
    /// hand since. A new database gives an empty world.
    ///
    /// # Errors
    ///
    /// For a bad row, or a row that breaks a rule, a key or a relation. The error names the row.
    pub fn load(&mut self) -> Result<World<S>, DatabaseError> {
        self.load_by(World::from_scene)
    }

    /// As [`load`](Self::load), in place of a live world's contents: see [`World::load`].
    ///
    /// # Errors
    ///
    /// As for `load`. The world is then unchanged.
    pub fn load_into(&mut self, world: &mut World<S>) -> Result<(), DatabaseError> {
        self.load_by(|scene| world.load_scene(scene))
    }

    fn load_by<T>(
        &mut self,
        build: impl FnOnce(&Scene<S>) -> Result<T, crate::Error>,
    ) -> Result<T> {
        let (stored, data_version) = self.file.read(|connection, layout| {
            Ok((StoredWorld::read(connection, layout)?, pragma(connection, "data_version")?))
        })?;
        let built =
            build(&stored.scene).map_err(|error| locate(error, &self.file.layout, &stored))?;
        self.baseline = stored.into_baseline(data_version);
        Ok(built)
    }

    /// Writes what differs from the last load or save, and returns how many rows were inserted,
    /// updated or deleted.
    ///
    /// # Errors
    ///
    /// [`DatabaseErrorKind::Conflict`] if saving would undo someone else's edit, or the database
    /// has a save that this connection hasn't loaded; or if a value can't be saved.
    pub fn save(&mut self, world: &World<S>) -> Result<u64, DatabaseError> {
        self.save_with_slugs(world, &[])
    }

    /// As [`save`](Self::save), and gives these entities slugs, which they keep from then on.
    ///
    /// # Errors
    ///
    /// As for `save`, or if a slug is taken or its entity is dead.
    pub fn save_with_slugs(
        &mut self,
        world: &World<S>,
        slugs: &[(Entity, &str)],
    ) -> Result<u64, DatabaseError> {
        let scene = world.to_scene()?;
        let (baseline, rows) = self.file.write(|connection, layout| {
            saving::save(connection, layout, &self.baseline, scene, slugs)
        })?;
        self.baseline = baseline;
        Ok(rows)
    }

    /// Replaces the stored world, whoever wrote it, and returns as [`save`](Self::save) does. The
    /// templates stay, and so do the slugs of entities that this connection has loaded or saved.
    ///
    /// # Errors
    ///
    /// If a value can't be saved.
    pub fn overwrite(&mut self, world: &World<S>) -> Result<u64, DatabaseError> {
        let scene = world.to_scene()?;
        let (baseline, rows) = self.file.write(|connection, layout| {
            saving::overwrite(connection, layout, &self.baseline, scene)
        })?;
        self.baseline = baseline;
        Ok(rows)
    }

    /// The handle of the entity with a slug, in the world that was last loaded or saved.
    ///
    /// # Errors
    ///
    /// [`DatabaseErrorKind::NoSuchSlug`], also for a template, or a row that is yet to be loaded.
    pub fn entity(&mut self, slug: &str) -> Result<Entity, DatabaseError> {
        let row = self.file.read(|connection, _| read::by_slug(connection, slug))?;
        self.baseline.entity(row.id, row.handle).ok_or_else(|| {
            let what =
                if row.is_template { "a template" } else { "an entity that is yet to be loaded" };
            DatabaseError::new(DatabaseErrorKind::NoSuchSlug, format_args!("`{slug}` is {what}"))
        })
    }

    /// The components of the entity or the template with a slug, shared ones too. It reads no
    /// other rows.
    ///
    /// # Errors
    ///
    /// [`DatabaseErrorKind::NoSuchSlug`], or for a bad row.
    pub fn record(&mut self, slug: &str) -> Result<Record<S>, DatabaseError> {
        let [mut record, shared] = self.file.read(|connection, layout| {
            read::records(connection, layout, &read::by_slug(connection, slug)?)
        })?;
        for (value, enabled) in shared.iter() {
            record.insert(value.clone());
            let is_set = enabled || record.disable(value.member());
            debug_assert!(is_set, "it could be disabled in the other record");
        }
        Ok(record)
    }

    /// Spawns an instance of the template with a slug, or a copy of the entity's components.
    ///
    /// # Errors
    ///
    /// As for [`record`](Self::record), or if the new entity would break a rule or a key.
    pub fn spawn(&mut self, slug: &str, world: &mut World<S>) -> Result<Entity, DatabaseError> {
        let (row, own, template) = self.file.read(|connection, layout| {
            let row = read::by_slug(connection, slug)?;
            let template = row.is_template.then(|| templates::read_one(connection, layout, &row));
            let [own, _] = read::records(connection, layout, &row)?;
            Ok((row, own, template.transpose()?))
        })?;
        let spawned = match &template {
            Some(template) => world.spawn_template(template, ()),
            None => world.spawn_record(&own),
        };
        spawned.map_err(|error| locate_in_row(error, &self.file.layout, &row, &own))
    }

    /// The template with a slug. It reads no other rows than the template's and its children's.
    ///
    /// # Errors
    ///
    /// As for [`record`](Self::record), or if the slug is an entity's, or the template breaks a
    /// rule.
    pub fn template(&mut self, slug: &str) -> Result<Template<S>, DatabaseError> {
        self.file.read(|connection, layout| {
            templates::read_one(connection, layout, &read::by_slug(connection, slug)?)
        })
    }

    /// All the templates, oldest first.
    ///
    /// # Errors
    ///
    /// For a bad row, or a template that breaks a rule.
    pub fn templates(&mut self) -> Result<Templates<S>, DatabaseError> {
        self.file.read(templates::read_all)
    }

    /// Stores each template, with its children and all that it inherits, under its name as the slug.
    /// A stored template of that name is replaced, and the other stored templates stay.
    ///
    /// # Errors
    ///
    /// [`DatabaseErrorKind::DuplicateSlug`] if an entity has the name; or if a value can't be saved,
    /// or a stored template refers to a child that would be gone.
    pub fn save_templates(&mut self, templates: &Templates<S>) -> Result<(), DatabaseError> {
        self.file.write(|connection, layout| templates::write_all(connection, layout, templates))
    }
}

impl<S> fmt::Debug for Database<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Database")
            .field("path", &self.file.connection.path())
            .finish_non_exhaustive()
    }
}

//! Every place where a world can be kept: the forms of a save, and SQLite.

use ecs::prelude::*;
use ecs::save::Unknown;
use ecs::sqlite::Database;

use super::forms::Form;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Store {
    File(Form),
    Sqlite,
}

pub const STORES: [Store; 4] =
    [Store::File(Form::Compact), Store::File(Form::Json), Store::File(Form::Ron), Store::Sqlite];

impl Store {
    /// Saves under one schema, and loads under another. An error is given as its message.
    pub fn carry_with<New: Schema, Old: Schema>(
        self,
        world: &World<Old>,
        unknown: Unknown,
    ) -> Result<World<New>, String> {
        let Self::File(form) = self else {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("game.db");
            Database::open(&path).unwrap().save(world).unwrap();
            let before = std::fs::read(&path).unwrap();
            let opened = Database::<New>::open_with(&path, unknown);
            assert!(opened.is_ok() || std::fs::read(&path).unwrap() == before);
            // The first opening has left nothing to drop.
            let loaded = opened.and_then(|_| Database::<New>::open(&path)?.load());
            return loaded.map_err(|error| error.to_string());
        };
        let file = form.save(world);
        let scene = form.scene::<New>(&file, unknown).map_err(ecs::Error::from);
        let loaded = scene.and_then(|scene| World::from_scene(&scene));
        if unknown == Unknown::Refuse {
            let checksum = |world: Result<&World<New>, &ecs::Error>| world.ok()?.checksum().ok();
            assert_eq!(checksum(form.open(&file).as_ref()), checksum(loaded.as_ref()));
        }
        loaded.map_err(|error| error.to_string())
    }

    pub fn carry<New: Schema>(self, world: &World<impl Schema>) -> Result<World<New>, String> {
        self.carry_with(world, Unknown::Refuse)
    }
}

/// Asserts that a load was refused, with a message that has all of these words.
#[track_caller]
pub fn assert_refused<S: Schema>(store: Store, loaded: Result<World<S>, String>, words: &[&str]) {
    let Err(message) = loaded else { panic!("{store:?} loaded it") };
    assert!(words.iter().all(|word| message.contains(word)), "{store:?}: {message}");
}

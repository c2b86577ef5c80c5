//! The three forms of a save, behind one interface.

use ecs::prelude::*;
use ecs::save::{SaveError, Scene, Unknown};

/// Declares types that can be cloned, compared and saved.
macro_rules! data {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)] $item)*
    };
}

/// Declares a schema.
macro_rules! schema {
    ($name:ident: $($lists:tt)*) => {
        #[derive(ecs::Schema)]
        #[schema($($lists)*)]
        struct $name;
    };
}

pub(crate) use {data, schema};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Compact,
    Json,
    Ron,
}

pub const FORMS: [Form; 3] = [Form::Compact, Form::Json, Form::Ron];

impl Form {
    pub fn save<S: Schema>(self, world: &World<S>) -> Vec<u8> {
        let ron = ron::Options::default().with_recursion_limit(300);
        match self {
            Self::Compact => world.to_bytes().unwrap(),
            Self::Json => serde_json::to_vec(world).unwrap(),
            Self::Ron => ron.to_string(world).unwrap().into(),
        }
    }

    pub fn write<S: Schema>(self, scene: &Scene<S>) -> Vec<u8> {
        match self {
            Self::Compact => scene.to_bytes().unwrap(),
            Self::Json => serde_json::to_vec(scene).unwrap(),
            Self::Ron => ron::to_string(scene).unwrap().into(),
        }
    }

    pub fn scene<S: Schema>(self, file: &[u8], unknown: Unknown) -> Result<Scene<S>, SaveError> {
        match self {
            Self::Compact => Scene::from_bytes(file, unknown),
            Self::Json => Scene::from_json(file, unknown),
            Self::Ron => Scene::from_ron(file, unknown),
        }
    }

    pub fn open<S: Schema>(self, file: &[u8]) -> Result<World<S>, ecs::Error> {
        match self {
            Self::Compact => World::from_bytes(file),
            _ => World::from_scene(&self.scene(file, Unknown::Refuse)?),
        }
    }

    pub fn load<S: Schema>(
        self,
        world: &mut World<S>,
        file: &[u8],
        unknown: Unknown,
    ) -> Result<(), ecs::Error> {
        match self {
            Self::Compact => world.load(file, unknown),
            _ => world.load_scene(&self.scene(file, unknown)?),
        }
    }

    /// Saves under one schema, and opens under another.
    pub fn carry<New: Schema>(self, world: &World<impl Schema>) -> Result<World<New>, ecs::Error> {
        self.open(&self.save(world))
    }
}

#[track_caller]
pub fn refusal<T: std::fmt::Debug>(result: Result<T, ecs::Error>) -> SaveError {
    match result {
        Err(ecs::Error::Save(error)) => error,
        other => panic!("expected an error about the save, not {other:?}"),
    }
}

//! A schema with one of everything, and a file to keep it in.

use std::path::PathBuf;

use ecs::prelude::*;
use ecs::sqlite::{Database, DatabaseError};
use ecs::template::Sharing;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde::{Deserialize, Serialize};

pub type Outcome = Result<(), Box<dyn std::error::Error>>;

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(track, toggle)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Armour {
    pub rating: u8,
    #[serde(default)]
    pub resist: Vec<Element>,
}
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Element {
    Fire,
    Acid { strength: u8 },
}
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse, requires(Armour))]
pub struct Polished;
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(excludes(Armour))]
pub struct Ghost;
#[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(key)]
pub struct Serial(pub u32);
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Foe(pub Entity);
#[derive(Relation)]
#[relation(acyclic)]
pub struct ChildOf;
#[derive(Resource, Default, Clone, Serialize, Deserialize)]
pub struct Score(pub u32);
#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Hit(pub u32);

#[derive(Schema)]
#[schema(components(Position, Armour, Polished, Ghost, Serial, Foe))]
#[schema(resources(Score), relations(ChildOf), events(Hit), include(Sharing))]
pub struct Game;

pub fn at(x: f32) -> Position {
    Position { x, y: 0.0 }
}

pub fn armour(rating: u8) -> Armour {
    Armour { rating, resist: Vec::new() }
}

pub struct File {
    pub path: PathBuf,
    _folder: tempfile::TempDir,
}

impl File {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().join("world.db"), _folder: folder }
    }

    pub fn open(&self) -> Database<Game> {
        Database::open(&self.path).unwrap()
    }

    /// Runs statements as the sqlite3 shell does, with foreign keys off.
    pub fn edit(&self, sql: &str) {
        let connection = Connection::open(&self.path).unwrap();
        connection.execute_batch(&format!("PRAGMA foreign_keys = OFF; {sql}")).unwrap();
    }

    /// The rows of a query, as the shell prints them.
    pub fn select(&self, sql: &str) -> String {
        let connection = Connection::open(&self.path).unwrap();
        let mut statement = connection.prepare(sql).unwrap();
        let width = statement.column_count();
        let show = |cell: ValueRef| match cell {
            ValueRef::Null => String::new(),
            ValueRef::Integer(number) => number.to_string(),
            ValueRef::Real(number) => format!("{number:?}"),
            ValueRef::Text(text) | ValueRef::Blob(text) => String::from_utf8_lossy(text).into(),
        };
        let rows = statement.query_map([], |row| {
            Ok((0..width).map(|at| show(row.get_ref_unwrap(at))).collect::<Vec<_>>().join("|"))
        });
        rows.unwrap().map(Result::unwrap).collect::<Vec<_>>().join("\n")
    }
}

/// A saved world of `ada`, with the id 1, and `bob`, with the id 2. Each has a position and armour.
pub fn saved_pair() -> (File, Database<Game>, World<Game>, [Entity; 2]) {
    let (file, mut world) = (File::new(), World::new());
    let [ada, bob] = [1, 2].map(|n| world.spawn((at(n.into()), armour(n))));
    let mut database = file.open();
    database.save_with_slugs(&world, &[(ada, "ada"), (bob, "bob")]).unwrap();
    (file, database, world, [ada, bob])
}

pub fn place(error: &DatabaseError) -> (Option<&str>, Option<i64>, Option<&str>) {
    (error.table(), error.row(), error.column())
}

/// Compares values, handles, orders and the next handles.
#[track_caller]
pub fn assert_same(loaded: &World<Game>, world: &World<Game>) {
    let describe = |world: &World<Game>| {
        let order: Vec<_> = world.view::<Entity>().iter().collect();
        let polished: Vec<_> = world.view::<(Entity, &Polished)>().iter().map(|it| it.0).collect();
        let links = world.links::<ChildOf>();
        let children: Vec<Vec<_>> = order.iter().map(|&it| links.sources(it).collect()).collect();
        let mut copy = world.clone();
        (world.checksum().unwrap(), order, polished, children, [(); 3].map(|()| copy.spawn(())))
    };
    assert_eq!(describe(loaded), describe(world));
}

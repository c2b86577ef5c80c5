//! Orcs who come with their axes, from files that are reloaded as you edit them:
//! `cargo run --example warband -- --watch`.
//!
//! Change the axe's `edge` in `content/arms.json`, and the axes that exist get it, since it is shared.
//! Change an orc's `Health` or children, and the next warband has them. Break a file, and the game
//! says where and plays on. `content/templates.schema.json` lets an editor complete the files.

#[path = "../common/cli.rs"]
mod cli;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use cli::{Flag, Outcome};
use ecs::prelude::*;
use ecs::template::{InstanceOf, Sharing, TemplateWatcher, Templates};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Name(String);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Health(u32);
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
enum Damage {
    Cut { edge: u8, bleed: u8 },
    Crush { weight: u8 },
}
#[derive(Relation)]
#[relation(acyclic, cascade)]
struct PartOf;
#[derive(Relation)]
struct Guards;

#[derive(Schema)]
#[schema(components(Name, Health, Damage), relations(PartOf, Guards), include(Sharing))]
struct Game;

const CONTENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/warband/content");

const FLAGS: [Flag; 2] = [
    Flag { name: "--watch", help: "keep running, and reload the files", default: 0, range: 0..=1 },
    Flag { name: "--schema", help: "print the files' JSON Schema", default: 0, range: 0..=1 },
];

fn main() -> ExitCode {
    cli::run("Spawns a warband from examples/warband/content.", &FLAGS, |[watch, schema]| {
        let (mut templates, mut out) = (Templates::new(), io::stdout());
        templates.load_folder(CONTENT)?;
        if schema == 1 {
            return Ok(write!(out, "{}", templates.json_schema())?);
        }
        let mut camp = Camp::new(templates)?;
        camp.show(&mut out, camp.warband, 0)?;
        if watch == 0 {
            return Ok(());
        }
        let mut watcher = TemplateWatcher::new(&camp.templates)?;
        writeln!(out, "\nEdit the files in {CONTENT}, or press Ctrl-C.")?;
        loop {
            // A game would run a tick here, so that a reload falls between two ticks.
            std::thread::sleep(Duration::from_millis(50));
            if watcher.has_changed() {
                camp.reload(&mut out)?;
            }
        }
    })
}

struct Camp {
    templates: Templates<Game>,
    world: World<Game>,
    /// The first warband, which stays through every reload.
    warband: Entity,
}

impl Camp {
    fn new(templates: Templates<Game>) -> Result<Self, ecs::Error> {
        let mut world = World::new();
        let warband = world.spawn_template(templates.get("warband")?, ())?;
        Ok(Self { templates, world, warband })
    }

    fn reload(&mut self, out: &mut impl Write) -> Outcome {
        match self.world.reload_templates(&mut self.templates) {
            Ok(true) => writeln!(out, "\nReloaded. The first warband:")?,
            Ok(false) => return Ok(()),
            Err(error) => return Ok(writeln!(out, "\n{error}\nThe old templates stay.")?),
        }
        self.show(out, self.warband, 0)?;
        if self.templates.contains("warband") {
            let new = self.world.spawn_template(self.templates.get("warband")?, ())?;
            writeln!(out, "A new one:")?;
            self.show(out, new, 0)?;
            self.world.despawn(new)?;
        }
        Ok(())
    }

    /// Prints an entity, with its parts below it.
    fn show(&self, out: &mut impl Write, entity: Entity, depth: usize) -> io::Result<()> {
        let world = &self.world;
        let name = |entity| world.get::<Name>(entity).map_or("?".into(), |name| name.0.clone());
        write!(out, "{}{}", "  ".repeat(depth), name(entity))?;
        if let Some(health) = world.get::<Health>(entity) {
            write!(out, ", health {}", health.0)?;
        }
        if let Some(damage) = world.view::<Related<InstanceOf, &Damage>>().get(entity) {
            write!(out, ", {:?}", *damage)?;
        }
        if let Some(ward) = world.links::<Guards>().target(entity) {
            write!(out, ", guards the {}", name(ward))?;
        }
        writeln!(out)?;
        world.links::<PartOf>().sources(entity).try_for_each(|part| self.show(out, part, depth + 1))
    }
}

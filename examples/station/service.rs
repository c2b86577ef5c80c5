//! Each request loads the world, runs a handler, and saves the rows that changed.

use std::error::Error;
use std::path::Path;

use ecs::prelude::*;
use ecs::sqlite::Database;
use ecs::template::{InstanceOf, Prototype, Templates};

use crate::items::{self, Station};

pub type Reply = Result<String, Box<dyn Error>>;

/// Each slug of a new station, and its template.
const STOCK: [(&str, &str); 5] = [
    ("ada", "crew"),
    ("suit-1", "combat-suit"),
    ("suit-2", "combat-suit"),
    ("vest-1", "flak-vest"),
    ("pistol-1", "laser-pistol"),
];

pub struct Service {
    database: Database<Station>,
    world: World<Station>,
}

impl Service {
    pub fn seed(path: &Path) -> Reply {
        if path.exists() {
            return Err(format!("{} exists already", path.display()).into());
        }
        let (mut templates, mut world) = (Templates::<Station>::new(), World::new());
        templates.load_bytes("catalogue.json", include_str!("catalogue.json"))?;
        let mut slugs = Vec::new();
        for (slug, template) in STOCK {
            slugs.push((world.spawn_template(templates.get(template)?, ())?, slug));
        }
        let mut database = Database::open(path)?;
        database.save_templates(&templates)?;
        database.save_with_slugs(&world, &slugs)?;
        Ok(format!("seeded {}", STOCK.map(|(slug, _)| slug).join(", ")))
    }

    pub fn open(path: &Path) -> Result<Self, Box<dyn Error>> {
        if !path.exists() {
            return Err(format!("there is no {}; run `seed` first", path.display()).into());
        }
        let mut database = Database::open(path)?;
        let mut world = database.load()?;
        follow_edits(&mut world, &database.templates()?)?;
        Ok(Self { database, world })
    }

    pub fn import(&mut self, file: &Path) -> Reply {
        let mut templates = self.database.templates()?;
        let known = templates.iter().len();
        templates.load_files([file])?;
        let mut added = Templates::new();
        for template in templates.iter().skip(known) {
            added.add(template.name(), template.own().clone(), template.shared().clone())?;
        }
        self.database.save_templates(&added)?;
        let names: Vec<_> = added.iter().map(|template| template.name()).collect();
        Ok(format!(
            "imported {}",
            if names.is_empty() { "nothing".into() } else { names.join(", ") }
        ))
    }

    pub fn make(&mut self, template: &str, slug: &str) -> Reply {
        let item = self.world.spawn_template(&self.database.template(template)?, ())?;
        self.database.save_with_slugs(&self.world, &[(item, slug)])?;
        self.show(slug)
    }

    pub fn show(&mut self, slug: &str) -> Reply {
        // A template is shown by way of an instance, which is never saved.
        let item =
            self.database.entity(slug).or_else(|_| self.database.spawn(slug, &mut self.world))?;
        let lines = self.world.run_on::<items::describe>(item)?;
        let kind = self.world.run_with::<items::kind>(item);
        let kind = kind.map(|kind| format!(" ({kind})")).unwrap_or_default();
        Ok(lines.iter().fold(format!("{slug}{kind}"), |all, line| all + "\n  " + line))
    }

    pub fn equip(&mut self, slug: &str, wearer: &str) -> Reply {
        let (item, crew) = (self.database.entity(slug)?, self.database.entity(wearer)?);
        let rating = self.world.run_on_with::<items::equip>(item, crew)?;
        let rating = rating.map_err(|why| format!("{wearer} can't wear {slug}: {why}"))?;
        self.database.save(&self.world)?;
        Ok(format!("{wearer} wears {slug}, rating {rating}"))
    }

    pub fn damage(&mut self, slug: &str, percent: u8) -> Reply {
        let wear = self.world.run_on_with::<items::damage>(self.database.entity(slug)?, percent);
        let wear = wear.map_err(|why| format!("{slug} can't be damaged: {why}"))?;
        self.database.save(&self.world)?;
        Ok(format!("{slug} is {wear}% worn"))
    }
}

/// A world keeps its prototypes as they were when spawned. This replaces each one whose template
/// has been edited since, so that all its instances change with it.
fn follow_edits(
    world: &mut World<Station>,
    templates: &Templates<Station>,
) -> Result<(), ecs::Error> {
    for template in templates.iter() {
        let Some(old) = world.lookup::<Prototype>().get(template.name()) else { continue };
        let (has, wanted) = (world.record(old)?, template.shared());
        // A prototype has its key too.
        if has.iter().len() == wanted.iter().len() + 1
            && wanted.iter().all(|part| has.iter().any(|it| it == part))
        {
            continue;
        }
        let key = world.remove::<Prototype>(old)?;
        let new = world.spawn_record(wanted)?;
        world.insert(new, key)?;
        let instances: Vec<_> = world.links::<InstanceOf>().sources(old).collect();
        instances.into_iter().try_for_each(|instance| world.link::<InstanceOf>(instance, new))?;
        world.despawn(old)?;
    }
    Ok(())
}

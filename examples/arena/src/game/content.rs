//! The templates: loading them, checking them, and telling whether two peers have the same.

use std::path::Path;
use std::sync::Arc;

use ecs::prelude::*;
use ecs::template::{Template, TemplateError, Templates};

use super::components::*;
use super::{Arena, empty_world};
use crate::Result;

/// They are part of the program, so it runs from any folder. A file can extend the earlier ones.
const FILES: [(&str, &str); 4] = [
    ("effects.ron", include_str!("../../content/effects.ron")),
    ("weapons.ron", include_str!("../../content/weapons.ron")),
    ("units.ron", include_str!("../../content/units.ron")),
    ("maps.ron", include_str!("../../content/maps.ron")),
];

/// How many times a thing may give off things that give off more.
const LONGEST_CHAIN: usize = 8;

/// It never changes, so snapshots share it and checksums leave it out.
#[derive(Resource, Clone, Default)]
#[resource(transient)]
pub struct Content(Arc<Templates<Arena>>);

impl Content {
    pub fn built_in() -> Result<Self> {
        let mut templates = Templates::new();
        for (name, text) in FILES {
            templates.load_bytes(name, text)?;
        }
        Self::checked(templates)
    }

    pub fn from_folder(folder: &Path) -> Result<Self> {
        let mut templates = Templates::new();
        templates.load_folder(folder)?;
        Self::checked(templates)
    }

    pub fn get(&self, name: &str) -> std::result::Result<&Template<Arena>, TemplateError> {
        self.0.get(name)
    }

    pub fn maps(&self) -> Vec<Map> {
        self.by_name().iter().filter_map(|template| template.component()).collect()
    }

    /// The checksum of a world with one of everything, which comments and line ends don't affect.
    pub fn checksum(&self) -> Result<u64> {
        Ok(self.one_of_everything()?.checksum()?)
    }

    /// The order of the files must not matter, since a folder is read in another than `FILES`.
    fn by_name(&self) -> Vec<&Template<Arena>> {
        let mut templates: Vec<_> = self.0.iter().collect();
        templates.sort_by_key(|template| template.name());
        templates
    }

    fn one_of_everything(&self) -> Result<World<Arena>> {
        let mut world = empty_world(self.clone(), 0);
        for template in self.by_name() {
            world.spawn_template(template, ())?;
        }
        Ok(world)
    }

    /// The library has checked the components. This checks the names within them, so that a
    /// mistake shows at the start and not in the middle of a match.
    fn checked(templates: Templates<Arena>) -> Result<Self> {
        let content = Self(Arc::new(templates));
        let maps = content.maps();
        if maps.is_empty() {
            return Err("the content has no template with a `Map`".into());
        }
        maps.iter().try_for_each(|map| content.check_map(map))?;

        let world = content.one_of_everything()?;
        let mut sprays = Vec::new();
        world.view::<&Weapon>().for_each(|weapon| sprays.extend(weapon.sprays.clone()));
        world.view::<&Burst>().for_each(|burst| sprays.extend(burst.0.clone()));
        world.view::<&Trail>().for_each(|trail| sprays.push(trail.0.clone()));
        sprays.iter().try_for_each(|spray| content.check_spray(spray, 0))?;
        Ok(content)
    }

    fn check_map(&self, map: &Map) -> Result {
        let is_whole = |row: &String| row.chars().count() == COLUMNS as usize;
        if map.rows.len() != ROWS as usize || !map.rows.iter().all(is_whole) {
            return Err(format!("a map must have {ROWS} rows of {COLUMNS} characters").into());
        }
        let mut tanks = Vec::new();
        for symbol in map.rows.iter().flat_map(|row| row.chars()).filter(|&symbol| symbol != '.') {
            let name = map.legend.get(&symbol).ok_or(format!("a map's legend lacks `{symbol}`"))?;
            let template = self.get(name)?;
            if template.component::<Tank>().is_some() {
                tanks.push(template.component::<Team>());
            }
        }
        if tanks.len() != 2 || !Team::PLAYERS.iter().all(|&team| tanks.contains(&Some(team))) {
            return Err("a map must have one blue tank and one orange tank".into());
        }
        Ok(())
    }

    fn check_spray(&self, spray: &Spray, depth: usize) -> Result {
        if depth > LONGEST_CHAIN {
            return Err(format!("the bursts and trails of `{}` never end", spray.of).into());
        }
        let template = self.get(&spray.of)?;
        let burst = template.component::<Burst>().into_iter().flat_map(|burst| burst.0);
        let trail = template.component::<Trail>().map(|trail| trail.0);
        burst.chain(trail).try_for_each(|next| self.check_spray(&next, depth + 1))
    }
}

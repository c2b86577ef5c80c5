//! Keys that mean one thing in a level and another in a menu: `cargo run --example pause_menu`.
//!
//! `Key` expires, so each state reads only the keys that were pressed in it. Without that option the
//! menu would open to every key so far, and the Escape that opened it would close it again.

use ecs::prelude::*;

#[derive(Event, Clone, Copy, Debug)]
#[event(expire)]
enum Key {
    Escape,
    Down,
    Enter,
}

#[derive(Resource, Default)]
enum Screen {
    #[default]
    Playing,
    Paused,
}

#[derive(Resource, PartialEq, Eq, Hash)]
enum Dungeon {
    Level(u32),
}

/// What has happened in this tick.
#[derive(Resource, Default)]
struct News(Vec<String>);

#[derive(Schema)]
#[schema(resources(Screen, Dungeon, News), events(Key))]
struct Game;

#[system]
fn furnish(dungeon: Res<Dungeon>, mut news: ResMut<News>) {
    let Dungeon::Level(depth) = *dungeon;
    news.0.push(format!("level {depth} is built"));
}

#[system]
fn play(
    mut keys: EventReader<Key>,
    mut screen: ResMut<Screen>,
    mut dungeon: ResMut<Dungeon>,
    mut news: ResMut<News>,
) {
    for key in keys.read() {
        let Dungeon::Level(depth) = &mut *dungeon;
        match key {
            Key::Escape => *screen = Screen::Paused,
            Key::Down => *depth += 1,
            Key::Enter => news.0.push("the hero swings".into()),
        }
    }
}

#[system]
fn open_menu(mut news: ResMut<News>) {
    news.0.push("the menu opens".into());
}

#[system]
fn browse(
    mut keys: EventReader<Key>,
    mut item: Local<usize>,
    mut screen: ResMut<Screen>,
    mut news: ResMut<News>,
) {
    const ITEMS: [&str; 2] = ["map", "inventory"];
    for key in keys.read() {
        match key {
            Key::Escape => *screen = Screen::Playing,
            Key::Down => *item = (*item + 1) % ITEMS.len(),
            Key::Enter => news.0.push(format!("the menu shows the {}", ITEMS[*item])),
        }
    }
}

schedule! {
    Tick for Game {
        #[on_enter(Dungeon::Level(_), each_value)] arrive: [furnish],
        #[on_enter(Screen::Paused)] pause: [open_menu],
        #[in_state(Screen::Playing)] level: [play],
        #[in_state(Screen::Paused)] menu: [browse],
    }
}

fn main() -> Result<(), ecs::Error> {
    use Key::{Down, Enter, Escape};
    let (mut world, mut tick) = (World::<Game>::with_resources(Dungeon::Level(1)), Tick::new());
    for key in [Enter, Down, Escape, Down, Enter, Escape, Enter] {
        world.send(key)?;
        tick.run(&mut world)?;
        let news = std::mem::take(&mut world.resource_mut::<News>().0);
        println!("{key:?}: {}", news.join(", and "));
    }
    Ok(())
}

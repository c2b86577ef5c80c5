//! Random states, conditions, switches, events and rollbacks, compared after each tick with a
//! plain model of who runs and what each reader gets.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use ecs::inspect::Stepper;
use ecs::prelude::*;
use ecs::{Received, Threading, on_event, resource_changed};
use serde::{Deserialize, Serialize};

use crate::support::{Dice, in_pool};

#[derive(Resource, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Mode {
    #[default]
    Menu,
    Level(u32),
}
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(track)]
struct Gate(bool);
/// The keys that are sent in the middle of the next tick.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Typed(Vec<u32>);
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Log(Vec<String>);
#[derive(Event, Clone, Serialize, Deserialize)]
#[event(expire)]
struct Key(u32);
#[derive(Event, Clone, Serialize, Deserialize)]
#[event(target = 0)]
struct Hit(Entity, u32);
#[derive(Event, Clone, Serialize, Deserialize)]
struct Census(usize);
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(track, expire)]
struct Mood(u32);

#[derive(Schema)]
#[schema(components(Mood), resources(Mode, Gate, Typed, Log), events(Key, Hit, Census))]
struct Game;

#[system]
fn keys<const WHO: char>(mut keys: EventReader<Key>, mut log: ResMut<Log>) {
    log.0.extend(keys.read().map(|key| format!("{WHO}{}", key.0)));
}

#[system]
fn type_keys(mut typed: ResMut<Typed>, mut keys: EventWriter<Key>) {
    typed.0.drain(..).for_each(|key| keys.send(Key(key)));
}

#[system]
fn say<const WORD: char>(mut log: ResMut<Log>) {
    log.0.push(WORD.into());
}

#[system]
fn suffer(me: Entity, _: With<Mood>, hits: Received<Hit>, mut log: ResMut<Log>) {
    log.0.push(format!("{me} hit {:?}", Vec::from_iter(hits.map(|hit| hit.1))));
}

#[system]
fn moods(mut changes: Changes<Mood>, mut log: ResMut<Log>) {
    let describe = |change: Change<Mood>| match change {
        Change::Added { entity, .. } => format!("+{entity}"),
        Change::Updated { entity, current, .. } => format!("~{entity}={}", current.0),
        Change::Removed { entity, .. } => format!("-{entity}"),
    };
    log.0.extend(crate::support::sorted(changes.read().map(describe)));
}

#[system]
fn count(world: &World<Game>, mut census: EventWriter<Census>) {
    census.send(Census(world.view::<&Mood>().count()));
}

#[system]
fn simulate(time: Time, mut log: ResMut<Log>) {
    log.0.push(format!("{}ms", time.fixed_elapsed().as_millis()));
}

#[system]
fn publish(mut census: EventReader<Census>, mut log: ResMut<Log>) {
    log.0.extend(census.read().map(|it| format!("{} moods", it.0)));
}

#[system]
fn flip(mut gate: ResMut<Gate>) {
    gate.0 = !gate.0;
}

#[condition]
fn is_open(gate: Res<Gate>) -> bool {
    gate.0
}

schedule! { Tick for Game {
    #[in_state(Mode::Menu)] menu: [keys<'t'>, keys<'m'>],
    input: [#[run_if(is_open)] keys<'g'>, type_keys, #[in_state(Mode::Level(_))] keys<'t'>],
    #[on_exit(Mode::Level(_), each_value)] unload: [say<'x'>],
    #[on_enter(Mode::Level(_), each_value)] load: [say<'e'>],
    switched: [keys<'s'>, moods],
    #[every(3)] rare: [keys<'r'>],
    #[run_if(resource_changed<Gate> || on_event<Hit>)] react: [say<'!'>, suffer],
    #[fixed(hz = 100, catch_up = 2)] #[run_if(!is_open)] physics: [simulate],
    report: [count, publish],
} }

#[derive(Clone, Default)]
struct Model {
    ticks: u32,
    mode: Mode,
    last_mode: Mode,
    is_open: bool,
    is_gate_seen: bool,
    is_off: bool,
    typed: Vec<u32>,
    /// The keys that each of `READERS` has yet to read.
    unread: BTreeMap<char, Vec<u32>>,
    hits: Vec<(Entity, u32)>,
    moods: BTreeMap<Entity, u32>,
    /// What has become of each mood since the last tick: whether it is new, and whether it is gone.
    changes: BTreeMap<Entity, (bool, bool)>,
    /// In milliseconds.
    owed: u64,
    simulated: u64,
    log: Vec<String>,
}

/// `t` is listed in both states, and so is one reader.
const READERS: [char; 5] = ['t', 'm', 'g', 's', 'r'];

impl Model {
    fn send(&mut self, key: u32) {
        READERS.into_iter().for_each(|who| self.unread.entry(who).or_default().push(key));
    }

    fn turn(&mut self, who: char, runs: bool) {
        let keys = self.unread.remove(&who).into_iter().flatten().filter(|_| runs);
        self.log.extend(keys.map(|key| format!("{who}{key}")));
    }

    fn tick(&mut self) -> Vec<String> {
        let in_menu = self.mode == Mode::Menu;
        if in_menu {
            self.turn('t', true);
        }
        self.turn('m', in_menu);
        self.turn('g', self.is_open);
        std::mem::take(&mut self.typed).into_iter().for_each(|key| self.send(key));
        if !in_menu {
            self.turn('t', true);
            // What a level has read is not for the menu.
            self.turn('m', false);
        }
        if self.mode != self.last_mode {
            self.log.extend((self.last_mode != Mode::Menu).then(|| "x".into()));
            self.log.extend((!in_menu).then(|| "e".into()));
        }
        self.turn('s', !self.is_off);
        self.read_moods();
        if self.ticks.is_multiple_of(3) {
            self.turn('r', true);
        }
        self.react();
        for _ in 0..if self.is_open || self.ticks == 0 { 0 } else { (self.owed / 10).min(2) } {
            self.simulated += 10;
            self.log.push(format!("{}ms", self.simulated));
        }
        self.log.push(format!("{} moods", self.moods.len()));
        (self.owed, self.last_mode, self.ticks) = (self.owed % 10, self.mode, self.ticks + 1);
        std::mem::take(&mut self.log)
    }

    fn read_moods(&mut self) {
        let mut lines = Vec::new();
        for (entity, (is_new, is_gone)) in std::mem::take(&mut self.changes) {
            lines.extend(is_new.then(|| format!("+{entity}")));
            lines.extend(is_gone.then(|| format!("-{entity}")));
            lines.extend(
                (!is_new && !is_gone).then(|| format!("~{entity}={}", self.moods[&entity])),
            );
        }
        lines.sort();
        self.log.extend(lines.into_iter().filter(|_| !self.is_off));
    }

    fn react(&mut self) {
        if !std::mem::replace(&mut self.is_gate_seen, true) || !self.hits.is_empty() {
            self.log.push("!".into());
        }
        while let Some(&(target, _)) = self.hits.first() {
            let own = Vec::from_iter(self.hits.extract_if(.., |it| it.0 == target).map(|it| it.1));
            self.log
                .extend(self.moods.contains_key(&target).then(|| format!("{target} hit {own:?}")));
        }
    }
}

fn run_sequence(seed: u64, threading: Threading) -> Vec<String> {
    let (mut dice, mut everything) = (Dice(seed), Vec::new());
    let (mut world, mut tick, mut model) = (World::<Game>::new(), Tick::new(), Model::default());
    let millis = Arc::new(AtomicU64::new(0));
    let reader = Arc::clone(&millis);
    world.set_clock(move || Duration::from_millis(reader.load(Relaxed)));
    world.set_threading(threading);
    assert_eq!(tick.run(&mut world).map(|()| take_log(&mut world)), Ok(model.tick()));
    let mut handles = vec![world.spawn(())];
    let mut snapshot = (world.clone(), tick.clone(), model.clone(), 0);
    for number in 0..400 {
        let recent = handles.len().min(6) as u32;
        let entity = handles[handles.len() - 1 - dice.below(recent) as usize];
        match dice.below(19) {
            0 => {
                model.mode = [Mode::Menu, Mode::Level(1), Mode::Level(2)][dice.below(3) as usize];
                world.insert_resource(model.mode);
            }
            1 => {
                (model.is_open, model.is_gate_seen) = (!model.is_open, false);
                world.run::<flip>().unwrap();
            }
            2 => {
                model.is_off = !model.is_off;
                tick.set_enabled(Tick::SWITCHED, !model.is_off);
            }
            3 => {
                model.send(number);
                world.send(Key(number)).unwrap();
            }
            4 | 5 => {
                model.typed.push(number);
                world.resource_mut::<Typed>().0.push(number);
            }
            6 | 7 => {
                model.hits.push((entity, number));
                world.send(Hit(entity, number)).unwrap();
            }
            8 => {
                let entity = world.spawn(Mood(number));
                model.moods.insert(entity, number);
                model.changes.insert(entity, (true, false));
                handles.push(entity);
            }
            9 if model.moods.contains_key(&entity) => {
                model.moods.insert(entity, number);
                model.changes.entry(entity).or_default();
                world.get_mut::<Mood>(entity).unwrap().0 = number;
            }
            10 if model.moods.remove(&entity).is_some() => {
                model.changes.entry(entity).or_default().1 = true;
                world.despawn(entity).unwrap();
            }
            11 => snapshot = (world.clone(), tick.clone(), model.clone(), millis.load(Relaxed)),
            12 if number % 3 == 0 => {
                world.clone_from(&snapshot.0);
                tick.clone_from(&snapshot.1);
                model.clone_from(&snapshot.2);
                millis.store(snapshot.3, Relaxed);
            }
            13 => {
                tick.record_progress(&mut world).unwrap();
                let save = world.to_bytes().unwrap();
                world.load(&save, ecs::save::Unknown::Refuse).unwrap();
                tick = Tick::new();
                // The switch is set by hand before the new schedule's first run, so resume now.
                tick.record_progress(&mut world).unwrap();
            }
            choice => {
                let span = dice.below(35).into();
                millis.fetch_add(span, Relaxed);
                model.owed += span;
                let mut stepper = Stepper::new(tick, world);
                while choice == 14 && stepper.step().unwrap().is_some() {}
                if choice != 14 {
                    stepper.run().unwrap();
                }
                (tick, world) = stepper.into_parts();
                let log = take_log(&mut world);
                assert_eq!(log, model.tick(), "seed {seed}, operation {number}, {threading:?}");
                everything.extend(log);
            }
        }
    }
    everything
}

fn take_log(world: &mut World<Game>) -> Vec<String> {
    std::mem::take(&mut world.resource_mut::<Log>().0)
}

#[test]
fn who_runs_and_what_each_reader_gets_agree_with_the_model() {
    let mut lines = Vec::new();
    for seed in 0..20 {
        lines.extend(run_sequence(seed, Threading::Single));
        in_pool(3, || run_sequence(seed, Threading::Always));
    }
    for start in ["t", "m", "g", "s", "r", "x", "e", "!", "+", "-", "~"] {
        assert!(lines.iter().any(|line| line.starts_with(start)), "no line starts with {start}");
    }
    assert!(lines.iter().any(|line| line.contains("hit") && line.contains(',')));
    assert!(lines.iter().any(|line| line.ends_with("ms")));
}

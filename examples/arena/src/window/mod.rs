//! The macroquad window: the title, the loop that runs the ticks, and the menus over a match.

mod controls;
mod hud;
mod menu;
mod scene;
mod style;

use std::cell::Cell;
use std::rc::Rc;

use macroquad::prelude::*;

use crate::game::{Game, Mode, Phase, Request, TICK};
use crate::net::Peer;
use crate::{Result, bot};
use controls::Controls;
use menu::Menu;
use scene::Scene;

/// After a slow frame, the game gives up the time beyond this many ticks.
const MOST_TICKS_IN_A_FRAME: f32 = 5.0;

/// Opens the window, and returns when it closes. With a peer, the match starts at once.
pub fn run(game: Game, peer: Option<Peer>) -> Result {
    // macroquad would panic.
    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none() {
        return Err("there is no display to open a window on: DISPLAY isn't set".into());
    }
    let settings = Conf {
        window_title: "Arena".into(),
        window_width: style::WIDTH as i32,
        window_height: style::HEIGHT as i32,
        ..Conf::default()
    };
    // macroquad's future can't return anything.
    let outcome = Rc::new(Cell::new(Ok(())));
    let report = outcome.clone();
    macroquad::Window::from_config(settings, async move { report.set(show(game, peer).await) });
    outcome.replace(Ok(()))
}

async fn show(start: Game, peer: Option<Peer>) -> Result {
    // Closing the window then ends the loops below, so that the peer says goodbye.
    prevent_quit();
    let scene = Scene::new()?;
    if peer.is_some() {
        return play(&scene, start, peer).await;
    }
    while title(&scene, &start).await? {
        play(&scene, start.clone(), None).await?;
        if is_quit_requested() {
            break;
        }
        next_frame().await;
    }
    Ok(())
}

/// Shows the title over a match between two bots, and returns whether the player wants to play.
async fn title(scene: &Scene, start: &Game) -> Result<bool> {
    let (mut game, mut clock, mut menu) = (start.clone(), Clock::default(), Menu::default());
    while !is_quit_requested() {
        for tick in clock.due_ticks() {
            let mut inputs = [0, 1].map(|player| bot::input(game.world(), player, tick));
            inputs[0].request = Request::Continue;
            game.advance(inputs)?;
        }
        scene.draw(game.world());
        let choice = menu.show("ARENA", WHITE, &["Play against the bot", "Quit"]);
        hud::draw_keys();
        next_frame().await;
        if let Some(choice) = choice {
            return Ok(choice == 0);
        }
    }
    Ok(false)
}

/// Plays against the peer, or else against the bot, until the player leaves.
async fn play(scene: &Scene, mut game: Game, mut peer: Option<Peer>) -> Result {
    let player = peer.as_ref().map_or(0, Peer::player);
    let (mut clock, mut menu) = (Clock::default(), Menu::default());
    let mut controls = Controls::new(player);
    while !is_quit_requested() {
        controls.read(game.world());
        for tick in clock.due_ticks() {
            let input = controls.input(game.world());
            let Some(peer) = &mut peer else {
                game.advance([input, bot::input(game.world(), 1, tick)])?;
                continue;
            };
            if let Err(error) = peer.advance(&mut game, input) {
                notice(scene, &game, &error.to_string()).await;
                return Err(error);
            }
        }

        scene.draw(game.world());
        hud::draw(&game, player, peer.as_ref());
        let choice = match (*game.world().resource(), *game.world().resource()) {
            (_, Phase::MatchOver { winner }) => {
                let heading = format!("{winner:?} wins the match");
                menu.show(&heading, style::team_colour(winner), &["Play again", "Leave"])
            }
            (Mode::Paused, _) => menu.show("Paused", WHITE, &["Continue", "Leave"]),
            (Mode::Playing, _) => {
                menu = Menu::default();
                hud::draw_banner(game.world());
                None
            }
        };
        match choice {
            Some(0) => controls.ask(Request::Continue),
            Some(_) => break,
            None => {}
        }
        next_frame().await;
    }
    Ok(())
}

/// Says why a networked match has ended, until the player has read it.
async fn notice(scene: &Scene, game: &Game, reason: &str) {
    let mut menu = Menu::default();
    while !is_quit_requested() {
        scene.draw(game.world());
        if menu.show("The match is over", WHITE, &["Quit"]).is_some() {
            break;
        }
        style::centred(reason, 310.0, 24, style::TEXT);
        next_frame().await;
    }
}

/// Turns the frames, which come at the display's rate, into ticks at the game's.
#[derive(Default)]
struct Clock {
    ticks: i32,
    /// The time that no tick has used yet, in ticks.
    spare: f32,
}

impl Clock {
    fn due_ticks(&mut self) -> std::ops::Range<i32> {
        let due = (self.spare + get_frame_time() / TICK.as_secs_f32()).min(MOST_TICKS_IN_A_FRAME);
        let first = self.ticks;
        self.ticks += due as i32;
        self.spare = due.fract();
        first..self.ticks
    }
}

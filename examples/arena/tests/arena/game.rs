//! The rules, and the bot.

use arena::bot;
use arena::game::components::{Position, Team};
use arena::game::{Content, Game, Input, Phase, ROUNDS_TO_WIN, Request, Score};

fn bots(game: &Game, tick: i32) -> [Input; 2] {
    [0, 1].map(|player| bot::input(game.world(), player, tick))
}

fn asking(request: Request) -> [Input; 2] {
    [Input::default(), Input { request, ..Input::default() }]
}

#[test]
fn the_bot_beats_a_tank_that_stands_still_on_every_map() {
    let mut game = Game::new(Content::built_in().unwrap(), 0);
    let (mut shells, mut particles) = (0, 0);
    let winner = (0..6000).find_map(|tick| {
        game.advance([Input::default(), bots(&game, tick)[1]]).unwrap();
        (shells, particles) = (shells.max(game.shells()), particles.max(game.particles()));
        match *game.world().resource() {
            Phase::MatchOver { winner } => Some(winner),
            _ => None,
        }
    });
    assert_eq!(winner, Some(Team::Orange));
    assert_eq!(game.world().resource::<Score>().wins, [0, ROUNDS_TO_WIN]);
    assert!(shells > 1000 && particles > 2000, "{shells} shells, {particles} particles");

    game.advance(asking(Request::Continue)).unwrap();
    game.advance(asking(Request::Nothing)).unwrap();
    assert_eq!((game.world().resource::<Score>().wins, game.shells()), ([0, 0], 0));
}

#[test]
fn a_pause_changes_nothing() {
    let mut game = Game::new(Content::built_in().unwrap(), 0);
    (0..130).for_each(|tick| game.advance(bots(&game, tick)).unwrap());
    let places =
        |game: &Game| Vec::from_iter(game.world().view::<&Position>().iter().map(|at| at.0));

    game.advance(asking(Request::Pause)).unwrap();
    let paused = places(&game);
    (0..20).for_each(|tick| game.advance(bots(&game, tick)).unwrap());
    game.advance(asking(Request::Continue)).unwrap();
    assert_eq!(places(&game), paused);
    game.advance(asking(Request::Nothing)).unwrap();
    assert_ne!(places(&game), paused);
}

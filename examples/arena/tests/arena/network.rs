//! Matches on loopback. Their timeouts are long, so that a busy machine only makes them slow.

use std::thread;
use std::time::Duration;

use arena::game::{Content, Game, Input, Mode, Request, TICK};
use arena::net::{Link, Peer, Settings, Terms, lobby};

use crate::process::Process;

#[test]
fn two_processes_on_a_bad_network_end_on_one_checksum() {
    // With no input delay, one peer or the other must guess in every tick, however slow they are.
    let flags = "--ticks 300 --delay 40 --loss 20 --input-delay 0 --timeout 600";
    let (mut host, join) = Process::host(flags);
    let outcomes = [Process::start(&format!("{join} {flags}")).finish(), host.finish()];
    println!("{outcomes:#?}");

    let counts = |name| outcomes.each_ref().map(|it| it.value(name).parse::<u32>().unwrap());
    assert!(outcomes.iter().all(|outcome| outcome.code == Some(0)));
    assert!(counts("rollbacks").iter().sum::<u32>() >= 10);
    assert!(counts("lost packets").iter().all(|&lost| lost >= 10));
    assert_eq!(outcomes[0].value("checksum"), outcomes[1].value("checksum"));
}

const END: i32 = 60;

fn new_game() -> Game {
    Game::new(Content::built_in().unwrap(), 1)
}

/// Runs `play` for each player, on two threads that are connected as two processes would be.
fn on_both_peers<T: Send>(play: impl Fn(Peer) -> T + Sync) -> [T; 2] {
    let (patience, delay) = (Duration::from_secs(600), Duration::from_millis(40));
    let settings = Settings { input_delay: 0, wait: patience, timeout: patience, delay, loss: 0.1 };
    let terms = Terms { content: 0, seed: 1, ticks: Some(END) };
    let host = Link::listen("127.0.0.1:0".parse().unwrap(), terms, settings).unwrap();
    let guest = Link::dial(host.local_address().unwrap(), terms, settings).unwrap();
    let play = |link, player| play(Peer::new(lobby::meet(link).unwrap(), player).unwrap());
    thread::scope(|scope| {
        [scope.spawn(|| play(host, 0)), scope.spawn(|| play(guest, 1))].map(|it| it.join().unwrap())
    })
}

fn play_to_the_end(
    peer: &mut Peer,
    game: &mut Game,
    input: impl Fn(usize, i32) -> Input,
) -> arena::Result<u64> {
    loop {
        peer.advance(game, input(peer.player(), peer.tick()))?;
        if let Some(checksum) = peer.final_checksum() {
            return peer.finish(checksum).map(|()| checksum);
        }
        thread::sleep(TICK);
    }
}

#[test]
fn a_pause_stops_both_peers_in_the_same_tick() {
    let input = |player, tick| {
        let request = match (player, tick) {
            (1, 10) | (0, 45) => Request::Pause,
            (0, 30) => Request::Continue,
            _ => Request::Nothing,
        };
        Input { request, ..Input::default() }
    };
    let mut offline = new_game();
    (0..END).for_each(|tick| offline.advance([input(0, tick), input(1, tick)]).unwrap());

    let outcomes = on_both_peers(|mut peer| {
        let mut game = new_game();
        let checksum = play_to_the_end(&mut peer, &mut game, input).unwrap();
        (checksum, *game.world().resource::<Mode>())
    });
    assert_eq!(outcomes, [(offline.world().fast_checksum().unwrap(), Mode::Paused); 2]);
}

#[test]
fn worlds_that_differ_end_the_match() {
    let errors = on_both_peers(|mut peer| {
        let mut game = Game::new(Content::built_in().unwrap(), peer.player() as u64);
        play_to_the_end(&mut peer, &mut game, |_, _| Input::default()).unwrap_err().to_string()
    });
    // The first to notice leaves, and that may be all that the other learns.
    assert!(errors.iter().any(|error| error.contains("the two worlds differ")), "{errors:?}");
}

#[test]
fn a_peer_that_quits_says_goodbye() {
    let [error, _] = on_both_peers(|mut peer| match peer.player() {
        0 => play_to_the_end(&mut peer, &mut new_game(), |_, _| Input::default())
            .map_err(|error| error.to_string()),
        _ => Ok(0),
    });
    assert!(error.unwrap_err().starts_with("the other player left the match"));
}

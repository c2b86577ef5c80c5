//! One side of a networked match: a ggrs session, and what its events mean to the player.

use std::cell::RefCell;
use std::net::SocketAddr;
use std::rc::Rc;
use std::thread::sleep;
use std::time::Instant;

use ggrs::{
    DesyncDetection, Frame, GgrsEvent, GgrsRequest, Message, NonBlockingSocket, P2PSession,
    PlayerType, SessionBuilder, SessionState,
};

use super::link::{Link, Packet};
use super::rollback::{Config, MAX_PREDICTION, Simulation, Snapshots};
use crate::Result;
use crate::game::{Game, Input, TICK};

/// How often the peers compare checksums, in ticks.
const CHECKSUM_INTERVAL: u16 = 30;

/// ggrs owns its socket, and we need it too.
struct SharedLink(Rc<RefCell<Link>>);

impl NonBlockingSocket<SocketAddr> for SharedLink {
    fn send_to(&mut self, message: &Message, _: &SocketAddr) {
        self.0.borrow().send(&Packet::Ggrs(message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut link = self.0.borrow_mut();
        link.receive();
        let remote = link.remote;
        link.heard.messages.drain(..).filter_map(|message| Some((remote?, message))).collect()
    }
}

pub struct Peer {
    session: P2PSession<Config>,
    link: Rc<RefCell<Link>>,
    snapshots: Snapshots<Game>,
    player: usize,
    met_at: Instant,
    /// Ticks to sit out, so that a slower peer can catch up.
    ticks_to_skip: u32,
    is_interrupted: bool,
    /// In a match of a fixed length, the latest checksum for its end. A rollback may replace it.
    end_checksum: Option<u64>,
    end_is_confirmed: bool,
}

impl Peer {
    /// Takes the link that `lobby::meet` returned.
    pub fn new(link: Link, player: usize) -> Result<Self> {
        let remote = link.remote.ok_or("nobody has joined yet")?;
        let builder = SessionBuilder::new()
            .with_max_prediction_window(MAX_PREDICTION)
            .with_input_delay(link.settings.input_delay)
            .with_disconnect_timeout(link.settings.timeout)
            .with_desync_detection_mode(DesyncDetection::On { interval: CHECKSUM_INTERVAL.into() })
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(remote), 1 - player)?;
        let link = Rc::new(RefCell::new(link));
        Ok(Self {
            session: builder.start_p2p_session(SharedLink(link.clone()))?,
            link,
            snapshots: Snapshots::new(CHECKSUM_INTERVAL.into()),
            player,
            met_at: Instant::now(),
            ticks_to_skip: 0,
            is_interrupted: false,
            end_checksum: None,
            end_is_confirmed: false,
        })
    }

    /// Sends and receives. An error means that the match is over, and says why.
    pub fn poll(&mut self) -> Result {
        self.session.poll_remote_clients();
        let (link, tick) = (self.link.borrow(), self.tick());
        for event in self.session.events() {
            match event {
                GgrsEvent::WaitRecommendation { skip_frames } => self.ticks_to_skip = skip_frames,
                GgrsEvent::NetworkInterrupted { .. } => self.is_interrupted = true,
                GgrsEvent::NetworkResumed { .. } => self.is_interrupted = false,
                GgrsEvent::Disconnected { addr } => {
                    let seconds = link.settings.timeout.as_secs();
                    let reason = format!("nothing has come from {addr} for {seconds} s");
                    return Err(format!("the other player dropped out: {reason}").into());
                }
                GgrsEvent::DesyncDetected { frame, .. } => return Err(desync(frame).into()),
                GgrsEvent::Synchronizing { .. } | GgrsEvent::Synchronized { .. } => {}
            }
        }
        if link.heard.goodbye && link.heard.checksum.is_none() {
            return Err(format!("the other player left the match at tick {tick}").into());
        }
        // ggrs's own timeout starts only once the session runs.
        if !self.is_running() && self.met_at.elapsed() > link.settings.wait {
            return Err("the other player dropped out before the match began".into());
        }
        Ok(())
    }

    /// Takes back the ticks that were played on a wrong guess, and plays one more. It plays none
    /// while the other peer is too far behind.
    pub fn advance(&mut self, game: &mut Game, input: Input) -> Result {
        self.poll()?;
        if !self.is_running() || self.ticks_to_skip > 0 {
            self.ticks_to_skip = self.ticks_to_skip.saturating_sub(1);
            return Ok(());
        }
        let end = self.link.borrow().terms.ticks;
        self.session.add_local_input(self.player, input)?;
        for request in self.session.advance_frame()? {
            if matches!(request, GgrsRequest::SaveGameState { frame, .. } if Some(frame) == end) {
                self.end_checksum = Some(game.checksum()?);
            }
            self.snapshots.fulfil(game, request)?;
        }
        // Only here has every input that ggrs counts as confirmed also been played. When a peer
        // drops out, ggrs counts the rest as confirmed, so that must be ruled out first.
        let confirmed = self.session.confirmed_frame();
        self.poll()?;
        self.end_is_confirmed = end.is_some_and(|end| confirmed >= end);
        Ok(())
    }

    /// The checksum at the end of a match of a fixed length, once no rollback can change it.
    pub fn final_checksum(&self) -> Option<u64> {
        self.end_checksum.filter(|_| self.end_is_confirmed)
    }

    /// Stays until the other peer has reached the end too, and compares the final checksums.
    pub fn finish(&mut self, checksum: u64) -> Result {
        loop {
            self.poll()?;
            let link = self.link.borrow();
            if let Some(theirs) = link.heard.checksum {
                link.send_last_word(&Packet::Finished(checksum));
                let end = link.terms.ticks.unwrap_or_default();
                return if theirs == checksum { Ok(()) } else { Err(desync(end).into()) };
            }
            link.send(&Packet::Finished(checksum));
            sleep(TICK);
        }
    }

    pub fn player(&self) -> usize {
        self.player
    }

    pub fn tick(&self) -> Frame {
        self.session.current_frame()
    }

    pub fn is_running(&self) -> bool {
        self.session.current_state() == SessionState::Running
    }

    /// Whether the game stands still for want of the other peer.
    pub fn is_waiting(&self) -> bool {
        !self.is_running() || self.is_interrupted
    }

    /// The round trip in milliseconds, once it has been measured.
    pub fn ping(&self) -> Option<u128> {
        self.session.network_stats(1 - self.player).ok().map(|stats| stats.ping)
    }

    pub fn rollbacks(&self) -> u32 {
        self.snapshots.rollbacks
    }

    /// How many packets `Settings::loss` has thrown away.
    pub fn lost_packets(&self) -> u32 {
        self.link.borrow().lost_packets
    }
}

fn desync(tick: Frame) -> String {
    format!("the two worlds differ at tick {tick}; do both players run the same version?")
}

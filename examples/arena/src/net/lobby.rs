//! Before a match: the peers find each other, and make sure that they would play the same game.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::link::{Link, Packet};
use crate::Result;

const RETRY: Duration = Duration::from_millis(50);

/// What the peers must agree on.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Terms {
    /// The checksum of the templates.
    pub content: u64,
    pub seed: u64,
    /// The length of a match that has no window.
    pub ticks: Option<i32>,
}

impl Terms {
    fn difference(self, other: Self) -> Option<String> {
        if self.content != other.content {
            Some("the other player has different content; both need the same templates".into())
        } else if self.seed != other.seed {
            let (ours, theirs) = (self.seed, other.seed);
            Some(format!("the other player has --seed {theirs} and you have --seed {ours}"))
        } else if self.ticks != other.ticks {
            Some("the other player has different --ticks; both need the same, or none".into())
        } else {
            None
        }
    }
}

/// Waits until the other player has appeared, with the same terms.
pub fn meet(mut link: Link) -> Result<Link> {
    let (start, host) = (Instant::now(), link.remote);
    let theirs = loop {
        if host.is_some() {
            link.send(&Packet::Hello(link.terms));
        }
        link.receive();
        if let Some(terms) = link.heard.terms {
            break terms;
        }
        if start.elapsed() > link.settings.wait {
            let seconds = link.settings.wait.as_secs();
            return Err(match host {
                Some(host) => format!("no host answered at {host} within {seconds} s").into(),
                None => format!("nobody joined within {seconds} s").into(),
            });
        }
        sleep(RETRY);
    };
    match link.terms.difference(theirs) {
        None => Ok(link),
        Some(difference) => {
            // The other player should learn the reason too.
            link.send_last_word(&Packet::Welcome(link.terms));
            Err(difference.into())
        }
    }
}

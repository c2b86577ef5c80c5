//! The worker thread, which stands in for a network.

use std::thread::sleep;
use std::time::Duration;

use ecs::{Entity, Inbox, InboxError, Random};

use crate::dashboard::Message;

const RETIREMENT_CHANCE: f32 = 0.05;
const BURST: u64 = 50;
const PAUSE: Duration = Duration::from_millis(2);

/// Messages about random sensors, until all have been retired.
pub fn messages(mut sensors: Vec<Entity>, seed: u64) -> impl Iterator<Item = Message> {
    let mut random = Random::new(seed);
    std::iter::from_fn(move || {
        let at = random.range(0..=sensors.len().checked_sub(1)?);
        Some(if random.chance(RETIREMENT_CHANCE) {
            Message::Retire(sensors.swap_remove(at))
        } else {
            Message::Reading(sensors[at], random.f32())
        })
    })
}

/// Sends them in bursts, and returns how many went before they or the world ended.
pub fn send_all(messages: impl Iterator<Item = Message>, inbox: &Inbox<Message>) -> u64 {
    let mut sent = 0_u64;
    for mut message in messages {
        while let Err(refusal) = inbox.send(message) {
            let InboxError::Full(returned) = refusal else { return sent };
            message = returned;
            sleep(PAUSE);
        }
        sent += 1;
        if sent.is_multiple_of(BURST) {
            sleep(PAUSE);
        }
    }
    sent
}

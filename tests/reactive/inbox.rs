//! Events from other threads.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use ecs::prelude::*;
use ecs::{Inbox, InboxError};

use super::app::*;

schedule! { Read for App { read: [pings, scarce] } }

#[test]
fn a_full_or_closed_inbox_hands_the_event_back() {
    let ((mut world, _), mut tick) = (app(), Read::new());
    let inbox = world.inbox::<Ping>(2);
    inbox.send(Ping(1)).unwrap();
    inbox.clone().send(Ping(2)).unwrap();
    assert!(matches!(inbox.send(Ping(3)), Err(InboxError::Full(Ping(3)))));
    assert_eq!(step!(tick, world), "1 2");
    inbox.send(Ping(4)).unwrap();
    drop(world);
    assert!(matches!(inbox.send(Ping(5)), Err(InboxError::Closed(Ping(5)))));
}

#[test]
fn what_the_queue_has_no_room_for_waits_even_if_the_sender_has_gone() {
    let ((mut world, _), mut tick) = (app(), Read::new());
    let inbox = world.inbox(9);
    (0..6).for_each(|n| inbox.send(Scarce(n)).unwrap());
    drop(inbox);
    assert_eq!([(); 3].map(|()| step!(tick, world)), ["0 1 2 3", "4 5", ""]);
}

#[test]
fn the_events_of_each_thread_arrive_once_and_in_order() {
    let ((mut world, _), mut tick) = (app(), Read::new());
    let inbox = world.inbox::<Ping>(16);
    let senders = [0, 1, 2].map(|sender| {
        let inbox = inbox.clone();
        thread::spawn(move || {
            for n in 0..200 {
                while let Err(InboxError::Full(_)) = inbox.send(Ping(1000 * sender + n)) {
                    thread::yield_now();
                }
            }
        })
    });
    while !senders.iter().all(thread::JoinHandle::is_finished) {
        tick.run(&mut world).unwrap();
        thread::yield_now();
    }
    let mut seen: Vec<u32> = step!(tick, world).split(' ').map(|n| n.parse().unwrap()).collect();
    seen.sort_by_key(|n| n / 1000);
    assert!(seen.into_iter().eq((0..200).chain(1000..1200).chain(2000..2200)));
}

#[test]
fn a_busy_inbox_does_not_starve_another() {
    let ((mut world, _), mut tick) = (app(), Read::new());
    let (busy, quiet) = (world.inbox(8), world.inbox(8));
    quiet.send(Scarce(7)).unwrap();
    for _ in 0..2 {
        while busy.send(Scarce(0)).is_ok() {}
        tick.run(&mut world).unwrap();
    }
    assert_eq!(logged(&mut world), "0 0 0 0 7 0 0 0");
}

/// It sends another when it is dropped.
#[derive(Event)]
#[event(capacity = 1)]
struct Echo(Option<Inbox<Echo>>);

impl Drop for Echo {
    fn drop(&mut self) {
        self.0.iter().for_each(|inbox| inbox.send(Echo(None)).unwrap());
    }
}

#[derive(Schema)]
#[schema(events(Echo))]
struct Cave;

#[test]
fn an_event_may_send_as_it_is_dropped_to_make_room() {
    schedule! { Tick for Cave {} }
    let (done, wait) = mpsc::channel();
    thread::spawn(move || {
        let (mut world, mut tick) = (World::<Cave>::new(), Tick::new());
        let (inbox, _stalled) = (world.inbox(4), world.subscribe::<Echo>());
        let mut cursor = world.subscribe::<Echo>();
        inbox.send(Echo(Some(inbox.clone()))).unwrap();
        inbox.send(Echo(None)).unwrap();
        let counts = [(); 4].map(|()| {
            tick.run(&mut world).unwrap();
            world.read(&mut cursor).unwrap().count()
        });
        done.send(counts).unwrap();
    });
    assert_eq!(wait.recv_timeout(Duration::from_secs(60)), Ok([1, 1, 1, 0]));
}

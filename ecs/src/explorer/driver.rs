//! [`Explorer`]: running ticks, and answering calls between them.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::net::{Ipv4Addr, SocketAddr};
use core::ops::DerefMut;
use core::panic::AssertUnwindSafe;
use core::time::Duration;
use std::io::{self, Write};
use std::time::Instant;

use hyper::StatusCode;
use tokio::sync::oneshot;

use super::call::{Answer, ApiCall, ApiError};
use super::control::RunMode;
use super::history::History;
use super::routes::{CallReach, Session};
use super::server::HttpServer;
use crate::template::Templates;
use crate::{Error, Plan, Schedule, World};

/// Once calls have taken this long, the rest wait for the next tick to end.
const SERVING_TIME: Duration = Duration::from_millis(10);
/// How often a paused program looks whether its client has gone.
const PATIENCE: Duration = Duration::from_secs(1);

/// Serves a page for a world and its schedule `P`, until it is dropped.
///
/// Call [`run`](Self::run) in place of [`Schedule::run`]. The page's requests are answered inside that
/// call, on its thread and between ticks, so the world need not be `Send`.
///
/// ```no_run
/// # use ecs::prelude::*;
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Schema)] #[schema(components(Health))] struct Game;
/// # #[system] fn heal(hp: &mut Health) { hp.0 += 1 }
/// # schedule! { Tick for Game { update: [heal] } }
/// # let (mut tick, mut world) = (Tick::new(), World::<Game>::new());
/// let mut explorer = ecs::explorer::Explorer::listen(8080)?;
/// loop {
///     explorer.run(&mut tick, &mut world)?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Explorer<P: Plan> {
    server: HttpServer,
    session: Session<P>,
    /// The clients that have asked for a step, and are answered when it has been taken.
    stepping: Vec<oneshot::Sender<Answer>>,
}

impl<P: Plan + DerefMut<Target = Schedule<P>>> Explorer<P> {
    /// Listens on this port of the loopback address, or on any free port for 0. It prints the page's
    /// address to standard error.
    ///
    /// # Errors
    ///
    /// As for [`bind`](Self::bind).
    pub fn listen(port: u16) -> io::Result<Self> {
        let explorer = Self::bind((Ipv4Addr::LOCALHOST, port))?;
        let _ = writeln!(io::stderr(), "The explorer is at {}", explorer.url());
        Ok(explorer)
    }

    /// Listens on any address, and prints nothing. The traffic isn't encrypted, and whoever has the
    /// [address](Self::url) can change the world.
    ///
    /// # Errors
    ///
    /// If the port is in use or forbidden, or `ECS_EXPLORER_TOKEN` is set to a weak token.
    pub fn bind(address: impl Into<SocketAddr>) -> io::Result<Self> {
        Ok(Self {
            server: HttpServer::start(address.into())?,
            session: Session::new(),
            stepping: Vec::new(),
        })
    }

    /// Turns time travel on. While a page is open, the explorer keeps snapshots of the latest ticks in
    /// about this many bytes. It doesn't compile unless the world and the schedule can be cloned.
    #[must_use]
    pub fn with_history(mut self, bytes: usize) -> Self
    where
        P: Clone,
    {
        self.session.history = Some(History::new(bytes));
        self
    }

    /// Gives the page templates to spawn.
    #[must_use]
    pub fn with_templates(mut self, templates: Templates<P::Schema>) -> Self {
        self.session.templates = Some(templates);
        self
    }

    /// The page's address, with its token.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Pauses before the next tick, until a client resumes. Call it at the start, or as a breakpoint.
    pub fn pause(&mut self) {
        (self.session.control.mode, self.session.control.is_breakpoint) = (RunMode::Paused, true);
    }

    /// Answers the requests that wait, and runs one tick. While the page has paused the program, this
    /// call doesn't return.
    ///
    /// # Errors
    ///
    /// As for [`Schedule::run`].
    #[inline]
    pub fn run(&mut self, schedule: &mut P, world: &mut World<P::Schema>) -> Result<(), Error> {
        let first = self.server.calls.try_recv().ok();
        if first.is_none() && self.session.control.is_idle() {
            return schedule.run(world);
        }
        self.run_watched(first, schedule, world)
    }

    /// Answers the requests that wait, runs no tick, and returns whether the page would let one run.
    /// It is for a program that has no tick to run, or that must keep drawing while it is paused.
    pub fn poll(&mut self, schedule: &mut P, world: &mut World<P::Schema>) -> bool {
        self.session.scans.note_change();
        self.serve(None, &mut CallReach::BetweenTicks(schedule, world));
        self.session.follow_watchers(schedule);
        self.session.control.mode != RunMode::Paused
    }

    #[cold]
    fn run_watched(
        &mut self,
        first: Option<ApiCall>,
        schedule: &mut P,
        world: &mut World<P::Schema>,
    ) -> Result<(), Error> {
        // A system that panicked may have left a tick half stepped.
        self.session.control.stepped = None;
        self.serve_while_paused(first, &mut CallReach::BetweenTicks(schedule, world));
        self.session.follow_watchers(schedule);
        if !self.session.control.is_watched() {
            return schedule.run(world);
        }
        if let Some(history) = &mut self.session.history {
            history.record(schedule, world);
        }
        let (start, mut stopped) = (Instant::now(), Duration::ZERO);
        let result = if self.session.control.mode == RunMode::StepSystem {
            schedule.run_stepwise(world, |stepped, world| {
                if self.session.control.mode == RunMode::StepSystem {
                    let stop = Instant::now();
                    self.session.control.stepped = Some(stepped);
                    self.end_step(world);
                    self.serve_while_paused(None, &mut CallReach::WithinTick(world));
                    stopped += stop.elapsed();
                }
            })
        } else {
            schedule.run(world)
        };
        self.session.control.stepped = None;
        self.session.timings.record(
            schedule,
            world.time().ticks(),
            start.elapsed() - stopped,
            &result,
        );
        if let Some(history) = &mut self.session.history {
            history.note_end(world);
        }
        self.end_step(world);
        // The client may have gone while the tick stood still.
        self.session.follow_watchers(schedule);
        result
    }

    fn end_step(&mut self, world: &World<P::Schema>) {
        if self.session.control.mode != RunMode::Running {
            self.session.control.mode = RunMode::Paused;
        }
        for reply in self.stepping.drain(..) {
            let _ = reply.send(self.session.state(world));
        }
    }

    fn serve_while_paused(&mut self, first: Option<ApiCall>, reach: &mut CallReach<'_, P>) {
        self.session.scans.note_change();
        self.serve(first, reach);
        while self.session.control.mode == RunMode::Paused {
            self.serve(self.server.calls.recv_timeout(PATIENCE).ok(), reach);
        }
    }

    /// Answers `first` and the calls that wait, until one asks for a step or the time is up.
    fn serve(&mut self, mut first: Option<ApiCall>, reach: &mut CallReach<'_, P>) {
        let start = Instant::now();
        while let Some(call) = first.take().or_else(|| self.server.calls.try_recv().ok()) {
            // A client that has given up must not have its edit made after all.
            if call.reply.is_closed() {
                continue;
            }
            self.session.control.note_call(Instant::now());
            // A user's `Debug`, serde impl, observer or replayed system may panic, and the world survives that.
            let answer =
                std::panic::catch_unwind(AssertUnwindSafe(|| self.session.answer(&call, reach)));
            match answer.unwrap_or_else(|payload| Err(panicked(&*payload))).transpose() {
                Some(answer) => _ = call.reply.send(answer),
                None => return self.stepping.push(call.reply),
            }
            if start.elapsed() > SERVING_TIME {
                return;
            }
        }
        self.session.control.expire(Instant::now());
    }
}

fn panicked(payload: &(dyn core::any::Any + Send)) -> ApiError {
    let literal = payload.downcast_ref::<&str>().map(ToString::to_string);
    let message = literal.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap_or_default();
    ApiError::new(
        StatusCode::INTERNAL_SERVER_ERROR,
        format!("the program's own code panicked: {message}"),
    )
}

impl<P: Plan> fmt::Debug for Explorer<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Explorer").field("mode", &self.session.control.mode).finish_non_exhaustive()
    }
}

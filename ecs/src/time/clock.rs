use alloc::sync::Arc;
use core::time::Duration;

/// A parameter that tells the time. It stays the same throughout one run of a stage.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Time {
    pub(crate) ticks: u64,
    pub(crate) elapsed: Duration,
    pub(crate) delta: Duration,
    pub(crate) overstep: f32,
    /// In nanoseconds.
    pub(crate) fixed_elapsed: u64,
}

impl Time {
    /// A value to pass when a test calls a system as a plain function: a first tick that
    /// took `delta`.
    pub const fn new(delta: Duration) -> Self {
        let nanos = delta.as_nanos();
        let fixed_elapsed = if nanos < u64::MAX as u128 { nanos as u64 } else { u64::MAX };
        Self { ticks: 1, elapsed: delta, delta, overstep: 0.0, fixed_elapsed }
    }

    /// How many ticks have started on this world, by any schedule; 1 in the first.
    pub const fn ticks(&self) -> u64 {
        self.ticks
    }

    /// The world's age by its clock when this tick started. It never goes back.
    pub const fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The time that a `fixed` stage has simulated on this world: the sum of its steps, with the
    /// one that is running. Outside such a stage, it is that of the latest one.
    ///
    /// Unlike [`elapsed`](Self::elapsed), it advances between the steps of one tick, and leaves
    /// out the steps that were given up or held back.
    pub const fn fixed_elapsed(&self) -> Duration {
        Duration::from_nanos(self.fixed_elapsed)
    }

    /// The step, in a `fixed` stage. In any other, the time since the stage's last turn, or
    /// zero in its first.
    pub const fn delta(&self) -> Duration {
        self.delta
    }

    /// [`delta`](Self::delta) in seconds.
    pub const fn delta_secs(&self) -> f32 {
        self.delta.as_secs_f32()
    }

    /// The time that the latest `fixed` stage left over, as a fraction of its step from 0 up
    /// to 1: how far to interpolate between its last two states.
    pub const fn overstep(&self) -> f32 {
        self.overstep
    }
}

type Clock = Arc<dyn Fn() -> Duration + Send + Sync>;

/// A clock, and the time that it has counted.
#[derive(Default)]
pub struct Timeline {
    pub time: Time,
    /// The user's clock. `None` means the system's monotonic clock, or a stopped clock without
    /// `std` and in a browser.
    clock: Option<Clock>,
    /// What the clock said at `time.elapsed`. The system's clock isn't read until it is needed.
    last_reading: Option<Duration>,
}

impl Timeline {
    pub fn set_clock(&mut self, clock: Clock) {
        self.last_reading = Some(clock());
        self.clock = Some(clock);
    }

    /// A timeline with the same clock, and with nothing counted.
    pub fn sharing_clock(&self) -> Self {
        Self { clock: self.clock.clone(), ..Self::default() }
    }

    /// Goes back to the time of `source`. A user's clock is an input, which the user rewinds too.
    /// The system's clock can't be rewound, so the time since `source` was copied is left out.
    pub fn rewind_to(&mut self, source: &Self) {
        let shared = self.clock.as_ref().zip(source.clock.as_ref());
        if shared.is_some_and(|(own, theirs)| Arc::ptr_eq(own, theirs)) {
            (self.time, self.last_reading) = (source.time, source.last_reading);
        } else {
            self.time = source.time;
            self.resume_at(source.time);
        }
    }

    /// Goes on from `time`, as of this moment. The simulated time stays, as a load has set it already.
    pub fn resume_at(&mut self, time: Time) {
        let time = Time { fixed_elapsed: self.time.fixed_elapsed, ..time };
        (self.time, self.last_reading) = (time, self.clock.as_ref().map(|clock| clock()));
    }

    /// Starts counting, unless the clock has been read already.
    pub fn start(&mut self) {
        if self.last_reading.is_none() {
            self.advance();
        }
    }

    fn read(&self) -> Duration {
        self.clock.as_ref().map_or_else(system_clock, |clock| clock())
    }

    fn age_at(&self, reading: Duration) -> Duration {
        let passed = reading.saturating_sub(self.last_reading.unwrap_or(reading));
        self.time.elapsed.saturating_add(passed)
    }

    /// The world's age at this moment.
    pub fn now(&self) -> Duration {
        self.age_at(self.read())
    }

    /// Brings `time.elapsed` up to this moment. A clock that went back counts as having
    /// stood still, and goes on from where it now is.
    pub fn advance(&mut self) {
        let reading = self.read();
        self.time.elapsed = self.age_at(reading);
        self.last_reading = Some(reading);
    }
}

fn system_clock() -> Duration {
    cfg_select! {
        all(feature = "std", not(all(target_family = "wasm", target_os = "unknown"))) => {
            static ORIGIN: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
            ORIGIN.get_or_init(std::time::Instant::now).elapsed()
        }
        _ => Duration::ZERO,
    }
}

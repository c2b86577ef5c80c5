//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use arena::net::Settings;
use clap::{ArgGroup, Parser, value_parser};

/// A tank game for two. With no flags, you play against a bot.
#[derive(Parser)]
#[command(group = ArgGroup::new("network").args(["host", "join"]))]
#[command(group = ArgGroup::new("windowless").args(["sync_test", "headless"]).requires("ticks"))]
pub struct Flags {
    /// Wait for another player on this address, such as 0.0.0.0:7000
    #[arg(long, value_name = "IP:PORT")]
    pub host: Option<SocketAddr>,
    /// Join the player who hosts on this address
    #[arg(long, value_name = "IP:PORT")]
    pub join: Option<SocketAddr>,
    /// Choose the first map and every random number
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Read the templates from this folder, in place of the built-in ones
    #[arg(long, value_name = "FOLDER")]
    pub content: Option<PathBuf>,

    /// Run ggrs's sync test with no window, and fail on a mismatch
    #[arg(long, conflicts_with = "network")]
    pub sync_test: bool,
    /// Let a bot play this side of a networked match, with no window
    #[arg(long, requires = "network")]
    pub headless: bool,
    /// How long --sync-test or --headless runs, at 60 ticks to a second
    #[arg(long, value_name = "N", requires = "windowless")]
    #[arg(value_parser = value_parser!(i32).range(1..=1_000_000_000))]
    pub ticks: Option<i32>,

    /// Hold your own input back by this many ticks, which makes rollbacks shorter
    #[arg(long, value_name = "TICKS", default_value_t = 2, requires = "network")]
    #[arg(value_parser = value_parser!(u8).range(..=8))]
    input_delay: u8,
    /// Give up if the other player hasn't appeared after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 120, requires = "network")]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    wait: u16,
    /// Give up if the other player falls silent for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 5, requires = "network")]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    timeout: u16,
    /// Imitate a slow network: hold back each packet that arrives
    #[arg(long, value_name = "MILLISECONDS", default_value_t = 0, requires = "network")]
    #[arg(value_parser = value_parser!(u16).range(..=1000))]
    delay: u16,
    /// Imitate a bad network: lose this share of the packets that arrive
    #[arg(long, value_name = "PERCENT", default_value_t = 0, requires = "network")]
    #[arg(value_parser = value_parser!(u8).range(..=50))]
    loss: u8,
}

impl Flags {
    pub fn settings(&self) -> Settings {
        Settings {
            input_delay: self.input_delay.into(),
            wait: Duration::from_secs(self.wait.into()),
            timeout: Duration::from_secs(self.timeout.into()),
            delay: Duration::from_millis(self.delay.into()),
            loss: f32::from(self.loss) / 100.0,
        }
    }
}

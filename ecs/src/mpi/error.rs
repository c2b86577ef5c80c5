//! Why a call on the ranks failed.

use alloc::string::{String, ToString};
use core::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// Why a call failed. A collective call gives every rank the same error, wherever the error arose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    kind: ErrorKind,
    rank: Option<usize>,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// MPI can't be started, or a grid or a shard is declared wrongly.
    Setup,
    /// The ranks have different schemas, or declare their shards differently.
    Mismatch,
    /// The ranks made different calls, or one of them has left.
    OutOfStep,
    /// The partition named a rank that doesn't exist, or the ranks' partitions disagree.
    Partition,
    /// A tick failed, or [`Cluster::agree`](super::Cluster::agree) was given an error.
    Failed,
    /// An entity or a value can't be sent, or can't be taken in.
    Data,
    /// The folder holds no checkpoint.
    NoCheckpoint,
    /// A checkpoint can't be written, or can't be restored.
    Checkpoint,
    /// An earlier failure has left the worlds between two ticks, so they must be restored.
    Interrupted,
}

impl Error {
    #[cold]
    pub(super) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, rank: None, message: message.to_string() }
    }

    pub(super) fn on(self, rank: usize) -> Self {
        Self { rank: Some(rank), ..self }
    }

    pub(super) fn data(why: impl Display) -> Self {
        Self::new(ErrorKind::Data, why)
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The lowest rank on which the error arose, or `None` if no single rank is at fault.
    pub fn rank(&self) -> Option<usize> {
        self.rank
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(rank) = self.rank {
            write!(f, "on rank {rank}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl core::error::Error for Error {}

//! Every call into MPI.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;
use core::sync::atomic::{AtomicBool, Ordering};
use core::time::Duration;
use std::thread;
use std::time::Instant;

use ::mpi::collective::SystemOperation;
use ::mpi::datatype::PartitionMut;
use ::mpi::environment::{self, Universe};
use ::mpi::request::{self, LocalScope, Request};
use ::mpi::topology::SimpleCommunicator;
use ::mpi::traits::{
    Communicator, CommunicatorCollectives, Destination, MatchedReceiveVec, Source,
};
use ::mpi::{Count, Threading};

use super::{Error, ErrorKind};

/// MPI counts bytes in an `int`.
pub const LARGEST_MESSAGE: usize = Count::MAX as usize;

/// The rank that a message goes to or comes from, and the message's bytes.
pub type Message = (usize, Vec<u8>);

pub struct Transport {
    /// A copy of `MPI_COMM_WORLD`, so that the program's own messages can't meet ours.
    communicator: SimpleCommunicator,
    /// The tag of the next round of messages. It alternates, since a rank can be one round ahead of
    /// another rank, though never two.
    tag: Cell<i32>,
    /// This field is dropped last, which ends MPI. It is `None` if the program started MPI itself.
    _universe: Option<Universe>,
}

impl Transport {
    pub fn open() -> Result<Self, Error> {
        static OPENED: AtomicBool = AtomicBool::new(false);
        if OPENED.swap(true, Ordering::Relaxed) || environment::is_finalized() {
            let message = "a process can join MPI only once; keep the first `Cluster`";
            return Err(Error::new(ErrorKind::Setup, message));
        }
        let universe = ::mpi::initialize_with_threading(Threading::Funneled);
        Ok(Self {
            communicator: SimpleCommunicator::world().duplicate(),
            tag: Cell::new(0),
            _universe: universe.map(|(universe, _)| universe),
        })
    }

    /// Whether MPI lets this process run threads besides the thread that calls MPI. MPI may grant a
    /// lower level than we asked for, or the program may have started MPI with a lower level.
    pub fn allows_threads(&self) -> bool {
        environment::threading_support() >= Threading::Funneled
    }

    pub fn rank(&self) -> usize {
        self.communicator.rank() as usize
    }

    pub fn size(&self) -> usize {
        self.communicator.size() as usize
    }

    /// Sends messages, receives the messages for this rank, and sums `terms` over all ranks.
    ///
    /// No rank needs to know which ranks will write to it. A synchronous send ends only once it has
    /// been received, and a rank joins the sum only when its sends have ended. So when the sum is
    /// known, no message is on its way.
    pub fn send_and_sum<const N: usize>(
        &self,
        outgoing: &[Message],
        terms: [u64; N],
    ) -> (Vec<Message>, [u64; N]) {
        let (communicator, tag) = (&self.communicator, self.tag.replace(self.tag.get() ^ 1));
        let (mut incoming, mut sums) = (Vec::new(), [0; N]);
        let mut receive = || {
            while let Some(found) = communicator.any_process().immediate_matched_probe_with_tag(tag)
            {
                let (bytes, status) = found.matched_receive_vec();
                incoming.push((status.source_rank() as usize, bytes));
            }
        };
        request::scope(|scope| {
            let mut sends = Vec::new();
            for (rank, bytes) in outgoing {
                let to = communicator.process_at_rank(*rank as i32);
                sends.push(to.immediate_synchronous_send_with_tag(scope, &bytes[..], tag));
            }
            sends.into_iter().for_each(|send| finish(send, &mut receive));
            let add = SystemOperation::sum();
            let sum = communicator.immediate_all_reduce_into(scope, &terms[..], &mut sums[..], add);
            finish(sum, &mut receive);
        });
        incoming.sort_unstable_by_key(|(rank, _)| *rank);
        (incoming, sums)
    }

    /// Each rank's bytes, or `None` on every rank if all the bytes together are too long.
    pub fn gather(&self, bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
        let (communicator, length) = (&self.communicator, bytes.len() as u64);
        let mut lengths = vec![0_u64; self.size()];
        request::scope(|scope| {
            finish(communicator.immediate_all_gather_into(scope, &length, &mut lengths[..]), || {});
        });
        let total = Count::try_from(lengths.iter().sum::<u64>()).ok()?;
        let counts: Vec<_> = lengths.iter().map(|&length| length as Count).collect();
        let advance = |end: &mut Count, count| Some(core::mem::replace(end, *end + count));
        let starts: Vec<_> = counts.iter().scan(0, advance).collect();
        // An empty `Vec<u8>` has the address 1, which to Open MPI is `MPI_IN_PLACE`.
        let mut all = vec![0_u8; (total as usize).max(1)];
        let spare = [0_u8];
        let bytes = if bytes.is_empty() { &spare[..0] } else { bytes };
        let mut parts = PartitionMut::new(&mut all[..], &counts[..], &starts[..]);
        request::scope(|scope| {
            finish(
                communicator.immediate_all_gather_varcount_into(scope, bytes, &mut parts),
                || {},
            );
        });
        let part = |(&start, &count)| all[start as usize..][..count as usize].to_vec();
        Some(starts.iter().zip(&counts).map(part).collect())
    }
}

/// Waits for a request. MPI's own wait spins, which starves the rank that is being waited for
/// when there are more ranks than cores.
fn finish<'a, D: ?Sized>(
    mut request: Request<'a, D, &LocalScope<'a>>,
    mut meanwhile: impl FnMut(),
) {
    const ALERT_FOR: Duration = Duration::from_micros(300);
    const NAP: Duration = Duration::from_micros(50);
    let start = Instant::now();
    while let Err(unfinished) = request.test() {
        request = unfinished;
        meanwhile();
        if start.elapsed() < ALERT_FOR { thread::yield_now() } else { thread::sleep(NAP) }
    }
}

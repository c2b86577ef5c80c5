//! The ranks of a job, and the calls that they make together.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::encoding::{decode, encode, encode_portable};
use super::transport::{LARGEST_MESSAGE, Message, Transport};
use super::{Error, ErrorKind};
use crate::{Schema, Threading, World};

/// The ranks of a job, as one rank sees them. A cluster stays on the thread that made it.
///
/// A *collective* call must be made by every rank, in the same order. If the call fails on one rank
/// it fails on all, with the same [`Error`]. It also fails if the ranks make different calls, or if
/// a rank has dropped its cluster, as by returning early or panicking. Dropping a cluster waits
/// until the other ranks drop theirs.
pub struct Cluster {
    transport: Option<Transport>,
    rank: usize,
    size: usize,
    one_thread: PhantomData<*const ()>,
}

/// The collective call that a rank is in, by which the ranks tell that they are in step.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Collective {
    Leave,
    Build,
    Agree,
    Gather,
    Exchange,
    Checkpoint,
    Restore,
}

impl Collective {
    fn doing(self) -> &'static str {
        match self {
            Self::Leave => "has left the job",
            Self::Build => "is building a shard",
            Self::Agree => "is in `agree`",
            Self::Gather => "is in `gather` or `reduce`",
            Self::Exchange => "is in `step` or `exchange`",
            Self::Checkpoint => "is in `checkpoint`",
            Self::Restore => "is in `restore`",
        }
    }
}

impl Cluster {
    /// Joins the job that `mpiexec` started, or else is a job of one rank. Collective.
    ///
    /// Joining starts MPI, and dropping the cluster ends MPI. If the program has started MPI
    /// itself, call this on a thread that may use MPI, and drop the cluster before MPI ends.
    ///
    /// Where MPI's thread level is `MPI_THREAD_SINGLE`, a [`Shard`](super::Shard) sets its world
    /// to [`Threading::Single`].
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Setup`], if this process has joined before.
    pub fn join() -> Result<Self, Error> {
        let transport = Transport::open()?;
        let (rank, size) = (transport.rank(), transport.size());
        Ok(Self { transport: Some(transport), rank, size, one_thread: PhantomData })
    }

    /// A job of one rank that never starts MPI, as for a test. A process can have any number of
    /// such jobs.
    pub fn alone() -> Self {
        Self { transport: None, rank: 0, size: 1, one_thread: PhantomData }
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// How many ranks there are.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Makes one rank's failure every rank's. Collective.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Failed`], with the message of the lowest rank that gave an `Err`.
    pub fn agree<T>(&self, outcome: Result<T, impl Display>) -> Result<T, Error> {
        self.all_succeed(
            Collective::Agree,
            outcome.map_err(|why| Error::new(ErrorKind::Failed, why)),
        )
    }

    /// Gives every rank the values of all ranks, in the order of the ranks. Collective.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Data`], if a value holds an [`Entity`](crate::Entity), if a value's serde impls
    /// fail, or if the values together take 2 GiB.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<Vec<T>, Error> {
        self.all_gather(Collective::Gather, Ok(value))
    }

    /// Combines a value of every rank, such as a resource, from rank 0 up. Every rank gets the
    /// result. Collective.
    ///
    /// The result is the same on any number of ranks only if `combine` is associative and
    /// commutative. Adding floats is not associative, so sum integers.
    ///
    /// ```
    /// # use ecs::{mpi::Cluster, prelude::*};
    /// #[derive(Resource, Default, serde::Serialize, serde::Deserialize)]
    /// struct Births(u64);
    /// # #[derive(Schema)] #[schema(resources(Births))] struct Town;
    /// # let (cluster, world) = (Cluster::alone(), World::<Town>::new());
    ///
    /// let all = cluster.reduce(world.resource::<Births>(), |a, b| Births(a.0 + b.0))?;
    /// # Ok::<(), ecs::mpi::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`gather`](Self::gather).
    pub fn reduce<T: Serialize + DeserializeOwned>(
        &self,
        value: &T,
        combine: impl FnMut(T, T) -> T,
    ) -> Result<T, Error> {
        Ok(self.gather(value)?.into_iter().reduce(combine).expect("there is a rank"))
    }

    /// Keeps a world's systems on this thread, if MPI allows the process no other thread.
    pub(super) fn limit_threads<S: Schema>(&self, world: &mut World<S>) {
        if self.transport.as_ref().is_some_and(|transport| !transport.allows_threads()) {
            world.set_threading(Threading::Single);
        }
    }

    /// Returns `outcome` if every rank's outcome is `Ok`, and otherwise the same error on every
    /// rank.
    pub(super) fn all_succeed<T>(
        &self,
        call: Collective,
        outcome: Result<T, Error>,
    ) -> Result<T, Error> {
        self.send_and_sum(call, outcome.as_ref().map(|_| (&[][..], 0)).map_err(Error::clone))?;
        outcome
    }

    /// Returns every rank's value, unless a rank comes with an error.
    pub(super) fn all_gather<T: Serialize + DeserializeOwned>(
        &self,
        call: Collective,
        value: Result<&T, Error>,
    ) -> Result<Vec<T>, Error> {
        let bytes = value.and_then(|value| encode_portable(value, Vec::new()));
        let all = self.gather_bytes(self.all_succeed(call, bytes)?)?;
        self.all_succeed(call, all.iter().map(|bytes| decode(bytes)).collect())
    }

    /// Sends messages to other ranks. It returns the messages for this rank, in the order of their
    /// senders, and the sum of every rank's count.
    ///
    /// Every collective call starts with this function, so ranks that are in different calls get an
    /// error and don't hang.
    pub(super) fn send_and_sum(
        &self,
        call: Collective,
        offer: Result<(&[Message], u64), Error>,
    ) -> Result<(Vec<Message>, u64), Error> {
        let offer = offer.and_then(|offer| check_lengths(offer.0).map(|()| offer));
        let (outgoing, count) = offer.as_ref().copied().unwrap_or_default();
        let terms = [offer.is_err().into(), call as u64, (call as u64).pow(2), count];
        let (incoming, [failures, calls, squares, total]) = match &self.transport {
            Some(transport) => transport.send_and_sum(outgoing, terms),
            None => (Vec::new(), terms),
        };
        // The calls are all the same exactly when their variance is zero.
        if failures == 0 && calls * calls == squares * self.size as u64 {
            return Ok((incoming, total));
        }
        Err(self.explain(call, offer.err())?)
    }

    /// Finds out what went wrong, once every rank knows that something did.
    #[cold]
    fn explain(&self, call: Collective, own: Option<Error>) -> Result<Error, Error> {
        let all = self.gather_bytes(encode(&(call, own), Vec::new())?)?;
        let all = all.iter().map(|bytes| decode::<(Collective, Option<Error>)>(bytes));
        let (calls, errors): (Vec<_>, Vec<_>) = all.collect::<Result<_, _>>()?;
        let first = errors.into_iter().enumerate().find_map(|(rank, error)| Some(error?.on(rank)));
        Ok(first.unwrap_or_else(|| {
            let other = calls.iter().position(|call| *call != calls[0]).unwrap_or(0);
            let (first, then) = (calls[0].doing(), calls[other].doing());
            let message =
                format_args!("the ranks are out of step: rank 0 {first}, but rank {other} {then}");
            Error::new(ErrorKind::OutOfStep, message)
        }))
    }

    fn gather_bytes(&self, bytes: Vec<u8>) -> Result<Vec<Vec<u8>>, Error> {
        let Some(transport) = &self.transport else { return Ok(vec![bytes]) };
        transport
            .gather(&bytes)
            .ok_or_else(|| Error::data("the gathered values take 2 GiB or more"))
    }
}

fn check_lengths(messages: &[Message]) -> Result<(), Error> {
    match messages.iter().find(|(_, bytes)| bytes.len() > LARGEST_MESSAGE) {
        Some((rank, _)) => Err(Error::data(format_args!("2 GiB or more is to go to rank {rank}"))),
        None => Ok(()),
    }
}

impl Drop for Cluster {
    /// Answers each call of the other ranks with an error, until they leave too.
    fn drop(&mut self) {
        while self.all_succeed(Collective::Leave, Ok(())).is_err() {}
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster").field("rank", &self.rank).field("size", &self.size).finish()
    }
}

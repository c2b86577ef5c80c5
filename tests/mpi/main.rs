//! The feature `mpi`. Most of these tests start themselves again as the ranks of a job.

mod checkpoints;
mod exchange;
mod failures;
mod grids;
mod job;
mod line;
mod links;
mod pond;
mod threads;

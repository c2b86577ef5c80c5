//! One test program, since each would have to link the whole game. Every socket is on 127.0.0.1,
//! at a port that the system chooses.

mod game;
mod messages;
mod network;
mod process;
mod sync_test;

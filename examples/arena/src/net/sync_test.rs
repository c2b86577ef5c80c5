//! ggrs's sync test, which finds what would make two peers drift apart, and needs no network.

use ggrs::{Frame, GgrsError, SessionBuilder};

use super::rollback::{Config, MAX_PREDICTION, Simulation, Snapshots};
use crate::Result;
use crate::game::Input;

/// Plays `ticks` ticks. Before each, ggrs rolls back as far as it can and compares the checksums of
/// the replayed ticks with the ones from before.
pub fn sync_test<S: Simulation>(
    game: &mut S,
    ticks: Frame,
    mut inputs: impl FnMut(&S, Frame) -> [Input; 2],
) -> Result {
    let mut session = SessionBuilder::<Config>::new()
        .with_max_prediction_window(MAX_PREDICTION)
        .with_check_distance(MAX_PREDICTION - 1)
        .start_synctest_session()?;
    let mut snapshots = Snapshots::new(1);

    // ggrs compares a tick only after it has replayed it, so the last ones need a few more.
    for tick in 0..ticks + MAX_PREDICTION as Frame + 2 {
        for (player, input) in inputs(game, tick).into_iter().enumerate() {
            session.add_local_input(player, input)?;
        }
        let requests = session.advance_frame().map_err(|error| match error {
            GgrsError::MismatchedChecksum { mismatched_frames, .. } => format!(
                "the sync test failed: a replay gave other checksums for the ticks {mismatched_frames:?}"
            ),
            other => other.to_string(),
        })?;
        requests.into_iter().try_for_each(|request| snapshots.fulfil(game, request))?;
    }
    Ok(())
}

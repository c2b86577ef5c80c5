//! Loops for the peers that hand out their columns as slices.

/// Calls `$step` on each row of a written slice and, if there is one, a read slice.
macro_rules! over_slices {
    ($step:ident, $written:expr) => {
        <[_]>::iter_mut($written).for_each($step)
    };
    ($step:ident, $written:expr, $read:expr) => {
        $crate::slices::zip($written, $read, $step)
    };
}

/// As arguments of a function that isn't inlined, the slices are known not to overlap. That gives
/// the optimiser its best chance to vectorise across rows.
#[inline(never)]
pub fn zip<W, R>(written: &mut [W], read: &[R], step: impl Fn(&mut W, &R)) {
    for (written, read) in written.iter_mut().zip(read) {
        step(written, read);
    }
}

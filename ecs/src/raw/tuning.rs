//! Building a loop of the library's own for both kernels.

use super::schema::Schema;
use super::world::World;

/// Whether a world runs the tuned kernels, which it does only on a processor with AVX2 and FMA.
#[derive(Clone, Copy)]
pub struct Tuning(bool);

impl<S: Schema> World<S> {
    pub(crate) fn tuning(&self) -> Tuning {
        Tuning(self.core.tuned())
    }
}

impl Tuning {
    /// Runs `body` with the instructions of the world's kernel, if `body` is `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, body: impl FnOnce() -> R) -> R {
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
        unsafe fn tuned<R>(body: impl FnOnce() -> R) -> R {
            body()
        }

        if cfg!(target_arch = "x86_64") && self.0 {
            // SAFETY: the flag is the world's, which is true only if the processor has these features.
            return unsafe { tuned(body) };
        }
        body()
    }
}

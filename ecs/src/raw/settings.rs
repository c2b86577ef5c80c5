//! Choices that change how fast a world runs, and never its state.

use crate::threads::Threading;

/// The instructions that loops over entities run on. The world ends up the same with each, but for
/// the sign of a NaN, and of a zero from a float's `min` or `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kernel {
    /// AVX2 with FMA if this processor has both, else the portable kernel.
    #[default]
    Auto,
    /// Only what the program was compiled for.
    Portable,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub threading: Threading,
    /// Only ever true on a processor with AVX2 and FMA.
    avx2: bool,
}

impl Settings {
    pub fn new() -> Self {
        Self { threading: Threading::Auto, avx2: has_avx2() }
    }

    #[inline(always)]
    pub fn threading(&self) -> Threading {
        self.threading
    }

    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.avx2 = kernel == Kernel::Auto && has_avx2();
    }

    /// Whether to run the kernels that were built for AVX2.
    #[inline(always)]
    pub fn tuned(&self) -> bool {
        self.avx2
    }
}

fn has_avx2() -> bool {
    cfg_select! {
        all(target_arch = "x86_64", feature = "std") => {
            std::is_x86_feature_detected!("avx2") && std::is_x86_feature_detected!("fma")
        }
        _ => cfg!(all(target_feature = "avx2", target_feature = "fma")),
    }
}

//! What the core keeps in a release binary for `ecs-report`. `inspect/facts` writes the records.

/// `ecs-report` reads neither WebAssembly nor firmware, where bytes are also scarcer.
const HAS_READER: bool = cfg!(any(unix, windows)) && !cfg!(target_family = "wasm");

/// A function that refers to a record, and is never called.
pub type KeepAlive = fn();

/// The function that this build keeps in place of `facts`, if the target has records.
pub const fn in_release(facts: KeepAlive) -> Option<KeepAlive> {
    match (HAS_READER, cfg!(debug_assertions)) {
        (true, false) => Some(facts),
        (true, true) => Some(debug_build),
        (false, _) => None,
    }
}

/// Stands in for every record of a debug build.
fn debug_build() {
    core::hint::black_box(b"\x7fecs-facts/1\x1fdebug\0");
}

/// What the derive saw of a component, from which its layout follows.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Definition {
    /// The component names its layout, or has no fields.
    Declared,
    Enum,
    Union,
    Generic,
    /// `scalars` has the count for each field that can be split by default.
    Struct {
        copy: bool,
        scalars: &'static [Option<usize>],
    },
}

//! What the module asks of JavaScript.

use std::time::Duration;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    fn receive_frame(boids: *const f32, floats: usize, report: *const u8, bytes: usize);
    fn receive_panic(message: *const u8, bytes: usize);
}

/// WebAssembly has no clock of its own.
pub fn clock() -> Duration {
    Duration::from_secs_f64(milliseconds() / 1000.0)
}

pub fn show(boids: &[f32], report: &str) {
    // SAFETY: the host only copies the two slices, during the call.
    unsafe { receive_frame(boids.as_ptr(), boids.len(), report.as_ptr(), report.len()) }
}

/// Without this, all that JavaScript learns of a panic is "unreachable".
pub fn forward_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.to_string();
        // SAFETY: the host only copies the text, during the call.
        unsafe { receive_panic(message.as_ptr(), message.len()) }
    }));
}

//! Opens the saves of format 1, and runs the simulation kit, where pointers have 32 bits. Their checksums
//! must be those of every other platform.

#[path = "../saves/fixture.rs"]
mod fixture;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../saves/forms.rs"]
mod forms;
/// A system's module is part of what its draws depend on.
#[path = "../kit"]
mod kit {
    pub mod pond;
}

use kit::pond;

fn main() {
    assert_eq!(pond::after(pond::TICKS, &mut pond::new()), pond::CHECKSUM);
    fixture::every_release_opens_the_saves_of_format_1();
}

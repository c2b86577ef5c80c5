//! Opens the saves of format 1 and compares their checksums, where pointers have 32 bits.

#[path = "../saves/fixture.rs"]
mod fixture;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../saves/forms.rs"]
mod forms;

fn main() {
    fixture::every_release_opens_the_saves_of_format_1();
}

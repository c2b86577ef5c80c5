//! The exits by which a loop panics, with their locations in the source.

use crate::binary::Binary;
use crate::flow::{Call, FlowGraph};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Panic {
    /// The file and the line.
    pub location: Option<(String, u32)>,
    pub function: String,
}

impl Panic {
    /// The panic that follows an instruction, if control goes from there straight to a call that
    /// never returns.
    pub fn after(graph: &FlowGraph<'_>, mut at: usize) -> Option<Self> {
        let mut found = None;
        for _ in 0..graph.instructions.len() {
            let taken = graph.instructions[at].address_taken();
            found = taken.and_then(|address| location(graph.binary, address)).or(found);
            match (graph.calls.get(&at), &graph.successors[at][..]) {
                (Some(Call { callee, returns: false }), _) => {
                    return Some(Self { location: found, function: callee.name().into() });
                }
                (_, [next]) => at = *next,
                _ => break,
            }
        }
        None
    }

    /// Whether the panic is one of the library's own checks, which a user can't remove.
    pub fn is_in_library(&self) -> bool {
        let folders = ["/ecs/src/", concat!("/ecs-", env!("CARGO_PKG_VERSION"), "/src/")];
        let is_ours = |file| folders.iter().any(|folder| format!("/{file}").contains(folder));
        self.location.as_ref().is_some_and(|(file, _)| is_ours(file))
    }
}

/// Reads a `core::panic::Location`: a pointer to the file's name, its length, and the line. That
/// layout isn't promised, so anything that doesn't name a Rust file is passed over.
fn location(binary: &Binary<'_>, address: u64) -> Option<(String, u32)> {
    let word = |number: u64| binary.word_at(address.checked_add(8 * number)?);
    let file = str::from_utf8(binary.bytes_from(word(0)?).get(..word(1)? as usize)?).ok()?;
    let line = word(2)? as u32;
    file.ends_with(".rs").then(|| (file.to_owned(), line))
}

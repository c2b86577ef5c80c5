//! Compile errors with the user's own names in them.

const CAPACITY: usize = 640;

/// The text of a compile error, and which of several things it is about.
#[derive(Clone, Copy)]
pub struct Diagnostic {
    text: [u8; CAPACITY],
    len: usize,
    culprit: usize,
}

impl Diagnostic {
    /// Joins the pieces, leaving out any that don't fit.
    pub(crate) const fn new(pieces: &[&str]) -> Self {
        let mut fault = Self { text: [0; CAPACITY], len: 0, culprit: 0 };
        each!(piece in pieces => {
            let (_, free) = fault.text.split_at_mut(fault.len);
            if let Some((target, _)) = free.split_at_mut_checked(piece.len()) {
                target.copy_from_slice(piece.as_bytes());
                fault.len += piece.len();
            }
        });
        fault
    }

    pub(crate) const fn blaming(mut self, culprit: usize) -> Self {
        self.culprit = culprit;
        self
    }

    pub(super) const fn text(&self) -> &str {
        match str::from_utf8(self.text.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }
}

/// Fails the build with the fault's text. The panic is in this body, and tracks its caller,
/// so that the error is short and lands on the span of the call.
#[track_caller]
pub const fn refuse(verdict: &Option<Diagnostic>) {
    if let Some(fault) = verdict {
        panic!("{}", fault.text());
    }
}

/// As [`refuse`], but only for a fault that blames `culprit`.
#[track_caller]
pub const fn refuse_at(verdict: &Option<Diagnostic>, culprit: usize) {
    if let Some(fault) = verdict
        && fault.culprit == culprit
    {
        panic!("{}", fault.text());
    }
}

/// As [`refuse`], with a text that a macro wrote.
#[track_caller]
pub const fn refuse_unless(holds: bool, text: &str) {
    assert!(holds, "{}", text);
}

/// `==` on text, which a `const fn` lacks.
pub const fn equal(one: &str, other: &str) -> bool {
    let (mut one, mut other) = (one.as_bytes(), other.as_bytes());
    while let ([a, one_rest @ ..], [b, other_rest @ ..]) = (one, other)
        && *a == *b
    {
        (one, other) = (one_rest, other_rest);
    }
    matches!((one, other), ([], []))
}

/// `for` over a slice, which a `const fn` lacks.
macro_rules! each {
    ($item:pat in $slice:expr => $body:expr) => {
        let mut rest: &[_] = $slice;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body;
        }
    };
}

/// Returns from the function if the expression is `Some`.
macro_rules! propagate {
    ($found:expr) => {
        if let Some(found) = $found {
            return Some(found);
        }
    };
}

pub(crate) use {each, propagate};

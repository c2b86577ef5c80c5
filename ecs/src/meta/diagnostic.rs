//! Compile errors with the user's own names in them.

const CAPACITY: usize = 640;

/// The text of a compile error.
#[derive(Clone, Copy)]
pub struct Diagnostic {
    text: [u8; CAPACITY],
    len: usize,
    /// Which of the parameters, members or systems that were checked has the mistake.
    position: usize,
}

impl Diagnostic {
    pub(crate) const fn new(text: &str) -> Self {
        Self::format(text, &[])
    }

    /// Puts the values in place of the template's `{}`s, since a `const fn` can't use `format!`.
    /// The template has no other `{` before its last `{}`.
    pub(crate) const fn format(template: &str, values: &[&str]) -> Self {
        let mut error = Self { text: [0; CAPACITY], len: 0, position: 0 };
        let mut template = template.as_bytes();
        each!(value in values => {
            let mut brace = 0;
            while template[brace] != b'{' {
                brace += 1;
            }
            error.push(template.split_at(brace).0);
            error.push(value.as_bytes());
            template = template.split_at(brace + "{}".len()).1;
        });
        error.push(template);
        error
    }

    /// Appends a piece of text, unless the piece doesn't fit.
    const fn push(&mut self, piece: &[u8]) {
        let (_, free) = self.text.split_at_mut(self.len);
        if let Some((target, _)) = free.split_at_mut_checked(piece.len()) {
            target.copy_from_slice(piece);
            self.len += piece.len();
        }
    }

    pub(crate) const fn at(mut self, position: usize) -> Self {
        self.position = position;
        self
    }

    pub(crate) const fn text(&self) -> &str {
        match str::from_utf8(self.text.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }
}

/// Fails the build if there is a diagnostic. The panic is in this body and tracks its caller,
/// so that rustc's error is short and has the span of the call.
#[track_caller]
pub const fn emit_error(result: &Option<Diagnostic>) {
    if let Some(error) = result {
        panic!("{}", error.text());
    }
}

/// As [`emit_error`], but only for a diagnostic at `position`. A macro writes one call for each
/// position, with that position's span.
#[track_caller]
pub const fn emit_error_at(result: &Option<Diagnostic>, position: usize) {
    if let Some(error) = result
        && error.position == position
    {
        panic!("{}", error.text());
    }
}

/// As [`emit_error`], with a message that a macro wrote.
#[track_caller]
pub const fn emit_error_unless(holds: bool, text: &str) {
    assert!(holds, "{}", text);
}

/// Compares text, since a `const fn` can't use `==` on it.
pub const fn equal(one: &str, other: &str) -> bool {
    let (mut one, mut other) = (one.as_bytes(), other.as_bytes());
    while let ([a, one_rest @ ..], [b, other_rest @ ..]) = (one, other)
        && *a == *b
    {
        (one, other) = (one_rest, other_rest);
    }
    matches!((one, other), ([], []))
}

/// Loops over a slice, since a `const fn` can't use `for`.
macro_rules! each {
    ($item:pat in $slice:expr => $body:expr) => {
        let mut rest: &[_] = $slice;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body;
        }
    };
}

/// Whether an item of a slice passes a test, since a `const fn` can't use `Iterator::any`.
macro_rules! any {
    ($item:pat in $slice:expr => $test:expr) => {
        'search: {
            $crate::meta::each!($item in $slice => if $test {
                break 'search true;
            });
            false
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

pub(crate) use {any, each, propagate};

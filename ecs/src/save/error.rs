//! Making, reading and displaying the errors of saves and loads.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::{self, Display};

use crate::encoding::{Mismatch, MismatchCause};
use crate::entity::Entity;
use crate::error::{Error, SaveError, SaveErrorData, SaveErrorKind};

const MIGRATE: &str = "give it a higher `version` and a migration in `from(..)`";
const LOST: &str = "the type has no place for the saved values";

/// What to do if a type refuses a saved value for this reason.
fn advice_on(why: &str) -> Option<&'static str> {
    let says = |text| why.contains(text);
    if says("missing field `") {
        Some("if the field is new, give it `#[serde(default)]`")
    } else if says("unknown field `") || says(LOST) {
        Some(
            "if the field was renamed, give it a `#[serde(alias)]`; if it was removed, load with `Unknown::Drop`",
        )
    } else if says("unknown variant `") {
        Some("if the variant was renamed, give it a `#[serde(alias)]`")
    } else if says("invalid type: ") {
        Some("if the type has changed, give it a higher `version` and a migration in `from(..)`")
    } else {
        None
    }
}

fn advised(why: &str, advice: &str) -> String {
    match advice.strip_prefix("if").filter(|_| why.ends_with('?')) {
        Some(rest) => format!("{why} If{rest}"),
        None => format!("{why}; {advice}"),
    }
}

impl SaveError {
    /// What went wrong.
    pub fn kind(&self) -> SaveErrorKind {
        self.0.kind
    }

    /// The stable name of the member at fault, if one is.
    pub fn member(&self) -> Option<&str> {
        self.0.member.as_deref()
    }

    /// The field at fault within a value, such as `resist[2]`, if that is known.
    pub fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }

    /// The source and the target of the link at fault, if one is.
    pub fn link(&self) -> Option<(Entity, Entity)> {
        self.0.link
    }

    #[cold]
    pub(crate) fn new(kind: SaveErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        Self(Box::new(SaveErrorData { kind, member: None, field: None, link: None, message }))
    }

    #[cold]
    pub(super) fn invalid(what: impl Display) -> Self {
        Self::new(SaveErrorKind::Invalid, format_args!("the save is invalid: {what}"))
    }

    #[cold]
    pub(super) fn not_disabled(entity: Entity, name: &str) -> Self {
        let message = format_args!(
            "entity {entity} has `{name}` disabled, but lacks it, or that has no `toggle`"
        );
        Self::new(SaveErrorKind::ChangedShape, message).about(name)
    }

    #[cold]
    pub(super) fn unheld_values(count: usize, name: &str) -> Self {
        let what = format_args!(
            "it has {count} values of `{name}` that no entity holds, which doesn't fit its outline"
        );
        Self::invalid(what).about(name)
    }

    /// The error for saved values that a type has changed too much to read.
    #[cold]
    pub(super) fn changed_field(member: &str, field: String, why: &str) -> Self {
        let place = if field.is_empty() { String::new() } else { format!(" at `{field}`") };
        let why = advised(why, advice_on(why).unwrap_or(MIGRATE));
        let message = format_args!("`{member}` has changed{place} since the save: {why}");
        Self::new(SaveErrorKind::ChangedShape, message).about(member).at(field)
    }

    #[cold]
    pub(super) fn mismatch(member: &str, Mismatch { path, cause }: Mismatch) -> Self {
        let why = match cause {
            MismatchCause::Retyped(saved, now) => {
                format!("it was saved as `{saved}`, and is now `{now}`")
            }
            MismatchCause::Lost => format!("{LOST}, or has another type for it"),
            MismatchCause::OtherValues => "the saved values would read as others".into(),
        };
        Self::changed_field(member, path, &why)
    }

    /// Adds what to do if a change to the type has caused this error.
    #[cold]
    pub(super) fn with_advice(mut self) -> Self {
        if let Some(advice) = advice_on(&self.0.message) {
            // serde_json takes a position only from the end of a message.
            let message = &self.0.message;
            let (why, position) =
                message.split_at(message.rfind(" at line ").unwrap_or(message.len()));
            self.0.message = advised(why, advice) + position;
        }
        self
    }

    pub(super) fn about(mut self, member: &str) -> Self {
        self.0.member = Some(member.into());
        self
    }

    pub(super) fn worded(mut self, message: impl Display) -> Self {
        self.0.message = message.to_string();
        self
    }

    pub(super) fn at(mut self, field: String) -> Self {
        self.0.field = Some(field).filter(|field| !field.is_empty());
        self
    }

    pub(super) fn at_link(mut self, source: Entity, target: Entity) -> Self {
        self.0.link = Some((source, target));
        self
    }
}

impl From<SaveError> for Error {
    fn from(error: SaveError) -> Self {
        Self::Save(error)
    }
}

impl Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl core::error::Error for SaveError {}

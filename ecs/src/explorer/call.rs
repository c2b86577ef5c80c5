//! A call to the JSON API, on its way from the server's thread to the thread that ticks, and its answer.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;
use core::str::FromStr;

use hyper::StatusCode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use crate::{Entity, Error};

/// The JSON of a reply, or the reason for refusing the call.
pub type Answer = Result<String, ApiError>;

pub struct ApiCall {
    /// The path after `/api/`.
    pub route: String,
    pub is_post: bool,
    pub parameters: QueryString,
    pub body: Vec<u8>,
    pub reply: oneshot::Sender<Answer>,
}

#[derive(Debug)]
pub struct ApiError {
    pub status: StatusCode,
    pub reason: String,
}

impl ApiError {
    pub fn new(status: StatusCode, reason: impl Display) -> Self {
        Self { status, reason: reason.to_string() }
    }

    pub fn malformed(reason: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, reason)
    }

    pub fn not_found(reason: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, reason)
    }

    /// For a call that would do at another moment.
    pub fn untimely(reason: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, reason)
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::NoSuchEntity { .. } => StatusCode::NOT_FOUND,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        // The position is in JSON that the explorer put together, and that the user has never seen.
        let reason = error.to_string();
        Self::new(status, reason.rsplit_once(" at line ").map_or(&*reason, |(cause, _)| cause))
    }
}

pub fn json(value: impl Serialize) -> Answer {
    serde_json::to_string(&value)
        .map_err(|why| ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, why))
}

impl ApiCall {
    pub fn body<T: DeserializeOwned>(&self) -> Result<T, ApiError> {
        serde_json::from_slice(&self.body).map_err(|why| {
            ApiError::malformed(format_args!("the body isn't what this route takes: {why}"))
        })
    }
}

/// The parameters in an address, decoded.
pub struct QueryString(Vec<(String, String)>);

impl QueryString {
    pub fn parse(query: &str) -> Self {
        Self(form_urlencoded::parse(query.as_bytes()).into_owned().collect())
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| &**value)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn required(&self, name: &str) -> Result<&str, ApiError> {
        self.text(name)
            .ok_or_else(|| ApiError::malformed(format_args!("the parameter `{name}` is missing")))
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, ApiError> {
        let refuse =
            |text| ApiError::malformed(format_args!("`{name}` takes a whole number, not `{text}`"));
        self.text(name).map(|text| text.parse().map_err(|_| refuse(text))).transpose()
    }

    pub fn entity(&self, name: &str) -> Result<Option<Entity>, ApiError> {
        self.text(name).map(parse_handle).transpose()
    }

    /// The parameters with these names, as text that tells one choice of them from another.
    pub fn key(&self, names: &[&str]) -> String {
        format!("{:?}", Vec::from_iter(self.0.iter().filter(|(key, _)| names.contains(&&**key))))
    }
}

pub fn parse_handle(text: &str) -> Result<Entity, ApiError> {
    serde_json::from_value(text.into()).map_err(|_| {
        ApiError::malformed(format_args!("`{text}` is no handle; a handle looks like `3v1`"))
    })
}

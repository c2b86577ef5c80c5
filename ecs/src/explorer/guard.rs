//! Who may call: the token, and the checks on `Host` and `Origin`.

use alloc::format;
use alloc::string::String;
use core::net::IpAddr;
use std::{env, io};

use hyper::header::{AUTHORIZATION, HOST, ORIGIN};
use hyper::http::uri::Authority;
use hyper::{HeaderMap, StatusCode};
use subtle::ConstantTimeEq;

use super::call::{ApiError, QueryString};

const TOKEN_VARIABLE: &str = "ECS_EXPLORER_TOKEN";

/// The token from the environment, which lets a page outlive a restart, or else 128 random bits.
pub fn choose_token() -> io::Result<String> {
    let Some(given) = env::var_os(TOKEN_VARIABLE) else {
        let mut bits = [0; 16];
        getrandom::fill(&mut bits)?;
        return Ok(format!("{:032x}", u128::from_le_bytes(bits)));
    };
    let is_sound =
        |token: &String| token.len() >= 16 && token.bytes().all(|it| it.is_ascii_alphanumeric());
    given.into_string().ok().filter(is_sound).ok_or_else(|| {
        let reason = format!("{TOKEN_VARIABLE} must be 16 or more letters and digits");
        io::Error::new(io::ErrorKind::InvalidInput, reason)
    })
}

/// Refuses a request that another site has had a browser make. Any name but `localhost` could have
/// been pointed at this machine by its owner. The port may differ, as it does through a tunnel.
pub fn check_site(headers: &HeaderMap, own_address: IpAddr) -> Result<(), ApiError> {
    let refuse = |header| {
        let reason =
            format_args!("this `{header}` is foreign; use the address that the program printed");
        Err(ApiError::new(StatusCode::FORBIDDEN, reason))
    };
    let mut hosts = headers.get_all(HOST).iter().map(|it| Authority::try_from(it.as_bytes()));
    let (Some(Ok(host)), None) = (hosts.next(), hosts.next()) else { return refuse("Host") };
    let is_own = match host.host().trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address == own_address.to_canonical(),
        Err(_) => host.host().eq_ignore_ascii_case("localhost"),
    };
    if !is_own || host.as_str().contains('@') {
        return refuse("Host");
    }
    let own_origin = format!("http://{host}");
    if headers.get_all(ORIGIN).iter().any(|origin| *origin != own_origin) {
        return refuse("Origin");
    }
    Ok(())
}

pub fn check_token(
    headers: &HeaderMap,
    parameters: &QueryString,
    token: &str,
) -> Result<(), ApiError> {
    let bearer =
        headers.get(AUTHORIZATION).and_then(|it| it.to_str().ok()?.strip_prefix("Bearer "));
    let given = bearer.or(parameters.text("token")).unwrap_or_default();
    if given.as_bytes().ct_eq(token.as_bytes()).into() {
        return Ok(());
    }
    Err(ApiError::new(
        StatusCode::UNAUTHORIZED,
        "this needs the token in the address that the program printed",
    ))
}

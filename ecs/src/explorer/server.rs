//! The HTTP server. It has a thread of its own, which does all the waiting for clients.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::convert::Infallible;
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use core::time::Duration;
use std::io;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};

use super::call::{Answer, ApiCall, ApiError, QueryString};
use super::{assets, guard};

const LARGEST_HEAD: usize = 16 << 10;
const LARGEST_BODY: usize = 1 << 20;
const MOST_CONNECTIONS: usize = 256;
const MOST_WAITING_CALLS: usize = 64;
/// How long a client may take to send its head, and then its body.
const SENDING_TIME: Duration = Duration::from_secs(5);
/// How long a call waits for the program to come between two ticks.
const ANSWERING_TIME: Duration = Duration::from_secs(10);
/// The life of a connection, which carries one request.
const CONNECTION_TIME: Duration = Duration::from_secs(60);

const HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    (
        "content-security-policy",
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// A running server. Dropping it closes its port and its connections.
pub struct HttpServer {
    pub url: String,
    pub calls: Receiver<ApiCall>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

/// What all connections share.
struct Site {
    token: String,
    calls: SyncSender<ApiCall>,
}

impl HttpServer {
    pub fn start(address: SocketAddr) -> io::Result<Self> {
        let token = guard::choose_token()?;
        let listener = std::net::TcpListener::bind(address).map_err(|error| {
            let advice = match error.kind() {
                io::ErrorKind::AddrInUse => "; choose another port, or 0 for any free one",
                _ => "",
            };
            io::Error::new(
                error.kind(),
                format!("the explorer can't listen on {address}: {error}{advice}"),
            )
        })?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}/?token={token}", reachable(listener.local_addr()?));

        let (sender, calls) = mpsc::sync_channel(MOST_WAITING_CALLS);
        let (stop, stopped) = oneshot::channel();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _context = runtime.enter();
            TcpListener::from_std(listener)?
        };
        runtime.spawn(accept(listener, Arc::new(Site { token, calls: sender })));
        let thread = thread::Builder::new().name("ecs explorer".into());
        let thread = thread.spawn(move || _ = runtime.block_on(stopped))?;
        Ok(Self { url, calls, running: Some((stop, thread)) })
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

/// An address that a browser on this machine can open.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    address
}

async fn accept(listener: TcpListener, site: Arc<Site>) {
    let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(permit) = room.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            // The program may be out of file descriptors, so trying again at once would spin.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let site = site.clone();
        tokio::spawn(async move {
            let _ = timeout(CONNECTION_TIME, serve(stream, &site)).await;
            drop(permit);
        });
    }
}

async fn serve(stream: TcpStream, site: &Site) {
    let Ok(own) = stream.local_addr() else { return };
    let service = service_fn(|request| async move {
        let mut response =
            site.respond(request, own.ip()).await.unwrap_or_else(|error| refusal(&error));
        for (name, value) in HEADERS {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        Ok::<_, Infallible>(response)
    });
    // A client that has gone, or that sent no HTTP, is nothing to report.
    let _ = http1::Builder::new()
        .keep_alive(false)
        .max_buf_size(LARGEST_HEAD)
        .timer(TokioTimer::new())
        .header_read_timeout(SENDING_TIME)
        .serve_connection(TokioIo::new(stream), service)
        .await;
}

impl Site {
    async fn respond(
        &self,
        request: Request<Incoming>,
        own: IpAddr,
    ) -> Result<Response<Full<Bytes>>, ApiError> {
        let (head, body) = request.into_parts();
        guard::check_site(&head.headers, own)?;
        let Some(route) = head.uri.path().strip_prefix("/api/") else {
            let file = assets::find(head.uri.path())
                .filter(|_| matches!(head.method, Method::GET | Method::HEAD));
            let (media_type, text) =
                file.ok_or_else(|| ApiError::not_found("there is no such page"))?;
            return Ok(response(media_type, text));
        };
        let parameters = QueryString::parse(head.uri.query().unwrap_or_default());
        guard::check_token(&head.headers, &parameters, &self.token)?;
        if !matches!(head.method, Method::GET | Method::POST) {
            return Err(ApiError::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "the API takes GET and POST",
            ));
        }
        let body = read(body).await?;
        let (reply, answer) = oneshot::channel();
        let call = ApiCall {
            route: route.into(),
            is_post: head.method == Method::POST,
            parameters,
            body,
            reply,
        };
        match self.ask(call, answer).await {
            Ok(json) => Ok(response("application/json", json)),
            // A browser logs every other status as an error, and a refused edit is none.
            Err(error) if head.headers.contains_key("explorer-always-200") => {
                Ok(error_body(&error))
            }
            Err(error) => Err(error),
        }
    }

    async fn ask(&self, call: ApiCall, answer: oneshot::Receiver<Answer>) -> Answer {
        let busy = || {
            let reason =
                "the program isn't answering: it is in a long tick, or isn't calling the explorer";
            ApiError::new(StatusCode::SERVICE_UNAVAILABLE, reason)
        };
        self.calls.try_send(call).map_err(|_| busy())?;
        timeout(ANSWERING_TIME, answer).await.ok().and_then(Result::ok).ok_or_else(busy)?
    }
}

async fn read(body: Incoming) -> Result<Vec<u8>, ApiError> {
    let too_large =
        || ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "a body may have at most 1 MiB");
    if body.size_hint().lower() > LARGEST_BODY as u64 {
        return Err(too_large());
    }
    match timeout(SENDING_TIME, Limited::new(body, LARGEST_BODY).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes().into()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(error)) => Err(ApiError::malformed(error)),
        Err(_) => {
            Err(ApiError::new(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive"))
        }
    }
}

fn response(media_type: &'static str, body: impl Into<Bytes>) -> Response<Full<Bytes>> {
    let mut response = Response::new(Full::new(body.into()));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

fn error_body(error: &ApiError) -> Response<Full<Bytes>> {
    let body = serde_json::json!({ "error": error.reason, "status": error.status.as_u16() });
    response("application/json", body.to_string())
}

fn refusal(error: &ApiError) -> Response<Full<Bytes>> {
    let mut response = error_body(error);
    *response.status_mut() = error.status;
    if error.status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

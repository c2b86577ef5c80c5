//! Serving the page on the loopback address.

use std::fs::File;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use tiny_http::{Header, Response, ResponseBox, Server};

use crate::cli::Outcome;

const HEADERS: [(&str, &str); 3] = [
    ("Cache-Control", "no-store"),
    // A browser gives its finest clock, which the profile needs, only to an isolated page.
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Embedder-Policy", "require-corp"),
];

pub fn forever(port: u16, page: &Path, module: &Path) -> Outcome {
    let server = Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        format!("can't listen on port {port}: {error}; choose another with `--port`")
    })?;
    println!("Open http://{}/ and press Ctrl-C here when you are done.", server.server_addr());
    for request in server.incoming_requests() {
        let found = locate(request.url(), page, module).and_then(|path| contents(&path));
        let missing = || Response::from_string("Not found").with_status_code(404).boxed();
        // A browser that has gone away is no reason to stop.
        let _ = request.respond(found.unwrap_or_else(missing));
    }
    Ok(())
}

/// A name is only ever compared with those in the folder, so none can lead out of it.
fn locate(url: &str, page: &Path, module: &Path) -> Option<PathBuf> {
    let name = match url.split('?').next()?.strip_prefix('/')? {
        "simulation.wasm" => return Some(module.to_owned()),
        "" => "index.html",
        name => name,
    };
    page.read_dir().ok()?.flatten().find(|file| file.file_name() == name).map(|file| file.path())
}

fn contents(path: &Path) -> Option<ResponseBox> {
    let media_type = match path.extension()?.to_str()? {
        "css" => "text/css",
        "html" => "text/html",
        "js" => "text/javascript",
        "svg" => "image/svg+xml",
        "wasm" => "application/wasm",
        _ => return None,
    };
    let mut response = Response::from_file(File::open(path).ok()?);
    for (name, value) in HEADERS.into_iter().chain([("Content-Type", media_type)]) {
        response.add_header(Header::from_bytes(name, value).expect("these headers are ASCII"));
    }
    Some(response.boxed())
}

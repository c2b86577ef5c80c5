//! A program with an explorer, and a plain HTTP client for it.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::thread;

use ecs::World;
use ecs::explorer::Explorer;
use serde_json::{Value, json};

use crate::game::{Game, Tick};

#[derive(Clone)]
pub struct Client {
    pub host: String,
    pub token: String,
}

impl Client {
    pub fn of(url: &str) -> Self {
        let (host, token) = url.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { host: host.into(), token: token.into() }
    }

    pub fn connect(&self) -> TcpStream {
        TcpStream::connect(&self.host).unwrap()
    }

    /// The status and all the rest of the response.
    pub fn send(&self, request: &str) -> (u16, String) {
        let (mut stream, mut response) = (self.connect(), Vec::new());
        // The server may close the connection before it has read an oversized request.
        let _ = stream.write_all(request.as_bytes());
        let _ = stream.read_to_end(&mut response);
        let response = String::from_utf8(response).unwrap();
        (response[9..12].parse().unwrap(), response)
    }

    pub fn head(&self, method: &str, route: &str) -> String {
        format!(
            "{method} /api/{route} HTTP/1.1\r\nHost: {}\r\nAuthorization: Bearer {}\r\n",
            self.host, self.token
        )
    }

    pub fn call(&self, method: &str, route: &str, body: &str) -> (u16, Value) {
        let head = self.head(method, route);
        let (status, response) =
            self.send(&format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()));
        (status, serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap())
    }

    #[track_caller]
    pub fn get(&self, route: &str) -> Value {
        let (status, answer) = self.call("GET", route, "");
        assert_eq!(status, 200, "{answer}");
        answer
    }

    #[track_caller]
    pub fn post(&self, route: &str, body: Value) -> Value {
        let (status, answer) = self.call("POST", route, &body.to_string());
        assert_eq!(status, 200, "{answer}");
        answer
    }

    #[track_caller]
    pub fn control(&self, action: &str) -> Value {
        self.post("control", json!({ "action": action }))
    }
}

pub struct Program {
    pub explorer: Explorer<Tick>,
    pub tick: Tick,
    pub world: World<Game>,
    pub client: Client,
}

impl Program {
    pub fn new(world: World<Game>) -> Self {
        Self::with(world, |explorer| explorer)
    }

    pub fn with(world: World<Game>, set_up: impl FnOnce(Explorer<Tick>) -> Explorer<Tick>) -> Self {
        let explorer = set_up(Explorer::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
        let client = Client::of(explorer.url());
        Self { explorer, tick: Tick::new(), world, client }
    }

    pub fn run(&mut self) {
        self.explorer.run(&mut self.tick, &mut self.world).unwrap();
    }

    /// Answers the client's calls, and runs no tick.
    pub fn serve<R: Send>(&mut self, act: impl FnOnce(&Client) -> R + Send) -> R {
        self.beside(act, |program| {
            program.explorer.poll(&mut program.tick, &mut program.world);
            thread::yield_now();
        })
    }

    /// Starts paused, and runs the ticks that the client asks for. More run once the client is done.
    pub fn play(&mut self, act: impl FnOnce(&Client) + Send) {
        struct Resume<'a>(&'a Client);

        impl Drop for Resume<'_> {
            fn drop(&mut self) {
                self.0.control("resume");
            }
        }

        self.explorer.pause();
        self.beside(|client| act(Resume(client).0), Self::run);
    }

    fn beside<R: Send>(
        &mut self,
        act: impl FnOnce(&Client) -> R + Send,
        turn: impl Fn(&mut Self),
    ) -> R {
        let client = self.client.clone();
        thread::scope(|scope| {
            let acting = scope.spawn(move || act(&client));
            while !acting.is_finished() {
                turn(self);
            }
            acting.join().unwrap()
        })
    }
}

//! Who may call, and what a bad or a slow client can't do.

use std::fmt;
use std::io::{ErrorKind, Write};
use std::net::SocketAddr;

use ecs::explorer::Explorer;
use ecs::prelude::*;

use crate::client::{Client, Program};
use crate::game::{Tick, world};

#[test]
fn it_listens_on_loopback_with_a_new_token_each_time() {
    let [first, second] = [(); 2].map(|()| Client::of(Explorer::<Tick>::listen(0).unwrap().url()));
    assert!(first.host.starts_with("127.0.0.1:"));
    assert!(first.token.len() == 32 && first.token != second.token);
}

#[test]
fn every_route_needs_the_token() {
    let mut program = Program::new(world().0);
    program.serve(|client| {
        let Client { host, token } = client;
        for start in [
            "GET /api/entities",
            "GET /api/",
            "GET /api/nothing",
            "POST /api/edit",
            "DELETE /api/state",
            "GET /api/state?token=",
        ] {
            assert_eq!(
                client.send(&format!("{start} HTTP/1.1\r\nHost: {host}\r\n\r\n")).0,
                401,
                "{start}"
            );
        }
        for token in ["0".repeat(32), token[..31].into(), format!("{token}0")] {
            assert_eq!(
                Client { token, ..client.clone() }
                    .call("POST", "edit", r#"{ "action": "spawn" }"#)
                    .0,
                401
            );
        }
        assert_eq!(
            client
                .send(&format!("GET /api/state?token={token} HTTP/1.1\r\nHost: {host}\r\n\r\n"))
                .0,
            200
        );
    });
    assert_eq!(program.world.len(), 2);
}

#[test]
fn the_page_is_embedded_and_holds_no_secret() {
    let program = Program::new(world().0);
    let Client { host, token } = &program.client;
    let get = |path| program.client.send(&format!("GET {path} HTTP/1.1\r\nHost: {host}\r\n\r\n"));
    let (status, page) = get("/");
    assert!(
        status == 200
            && page.contains("content-security-policy: default-src 'self'")
            && !page.contains(token)
    );
    assert_eq!([get("/main.js").0, get("/../Cargo.toml").0], [200, 404]);
}

#[test]
fn a_foreign_host_or_origin_is_refused() {
    Program::new(world().0).serve(|client| {
        let Client { host, token } = client;
        let status = |path, headers: &str| {
            client.send(&format!("GET {path}?token={token} HTTP/1.1\r\n{headers}\r\n")).0
        };
        for path in ["/", "/api/state"] {
            for foreign in [
                "evil.example",
                "localhost.evil.example",
                "127.0.0.1.evil.example",
                "evil@localhost",
                "192.0.2.1",
                "",
            ] {
                assert_eq!(status(path, &format!("Host: {foreign}\r\n")), 403, "{foreign}");
            }
            for foreign in [
                "http://evil.example",
                "null",
                "http://127.0.0.1:1",
                &format!("http://{host}.evil.example"),
            ] {
                assert_eq!(
                    status(path, &format!("Host: {host}\r\nOrigin: {foreign}\r\n")),
                    403,
                    "{foreign}"
                );
            }
            assert_eq!(status(path, &format!("Host: {host}\r\nOrigin: http://{host}\r\n")), 200);
            assert_eq!(status(path, "Host: localhost:9\r\n"), 200);
        }
    });
}

/// The program never polls, so these answers come from the server's thread alone.
#[test]
fn an_oversized_request_is_refused_without_being_read() {
    let program = Program::new(world().0);
    let (client, head) = (&program.client, program.client.head("POST", "edit"));
    assert_eq!(client.send(&format!("{head}Content-Length: 99999999999\r\n\r\n")).0, 413);
    let endless =
        format!("{head}Transfer-Encoding: chunked\r\n\r\nfffffff\r\n{}", " ".repeat((1 << 20) + 1));
    assert_eq!(client.send(&endless).0, 413);
    assert_eq!(client.send(&format!("{head}Padding: {}", "x".repeat(40_000))).0, 431);
}

#[test]
fn a_malformed_call_gets_its_reason() {
    Program::new(world().0).serve(|client| {
        let nested = format!(
            r#"{{"action":"set","member":"Score","value":{}{}}}"#,
            "[".repeat(9999),
            "]".repeat(9999)
        );
        for (method, route, body, status, reason) in [
            ("GET", "entities?limit=-1", "", 400, "`limit` takes a whole number"),
            ("GET", "entities?limit=1001", "", 400, "at most 1000"),
            ("GET", "entities?with=Nothing", "", 404, "no component `Nothing`"),
            ("GET", "entity", "", 400, "`entity` is missing"),
            ("GET", "entity?entity=0v0", "", 400, "is no handle"),
            ("GET", "nothing", "", 404, "no route"),
            ("GET", "edit", "", 405, "takes POST"),
            ("POST", "state", "", 405, "takes GET"),
            ("POST", "edit", "{", 400, "EOF"),
            ("POST", "edit", &nested, 422, "in `Score`"),
            ("POST", "control", r#"{ "action": "rewind" }"#, 400, "needs a `tick`"),
        ] {
            let (actual, answer) = client.call(method, route, body);
            assert!(
                actual == status && answer["error"].as_str().unwrap().contains(reason),
                "{route} gave {answer}"
            );
        }
    });
}

#[test]
fn clients_that_stall_or_vanish_hold_up_neither_ticks_nor_others() {
    let mut program = Program::new(world().0);
    let client = program.client.clone();
    let (get, post) = (client.head("GET", "entities"), client.head("POST", "edit"));
    let starts = [
        "".into(),
        "GET /ap".into(),
        format!("{post}Content-Length: 9\r\n\r\n{{"),
        format!("{get}\r\n"),
    ];
    let open = |start: &String| {
        let mut stream = client.connect();
        stream.write_all(start.as_bytes()).unwrap();
        stream
    };
    let _stalled = starts.each_ref().map(open);
    drop(starts.each_ref().map(open));
    (0..50).for_each(|_| program.run());
    assert_eq!(program.serve(|client| client.get("state"))["tick"], 50);
}

#[test]
fn a_port_in_use_is_a_clear_error() {
    let program = Program::new(world().0);
    let address: SocketAddr = program.client.host.parse().unwrap();
    let error = Explorer::<Tick>::listen(address.port()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::AddrInUse);
    let message = error.to_string();
    assert!(message.starts_with(&format!("the explorer can't listen on {address}: ")), "{message}");
    assert!(message.ends_with("choose another port, or 0 for any free one"), "{message}");
}

#[test]
fn a_panic_in_a_users_debug_fails_the_call_and_not_the_program() {
    #[derive(Component)]
    struct Cursed;
    impl fmt::Debug for Cursed {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            panic!("don't look")
        }
    }
    #[derive(Schema)]
    #[schema(components(Cursed))]
    struct Crypt;
    #[system]
    fn rest() {}
    schedule! { Night for Crypt { update: [rest] } }

    let (mut explorer, mut night, mut world) =
        (Explorer::listen(0).unwrap(), Night::new(), World::new());
    world.spawn(Cursed);
    let client = Client::of(explorer.url());
    let looking = std::thread::spawn(move || {
        ["entities", "state"].map(|route| client.call("GET", route, ""))
    });
    while !looking.is_finished() {
        explorer.run(&mut night, &mut world).unwrap();
    }
    let [(status, answer), (next, _)] = looking.join().unwrap();
    assert_eq!((status, next), (500, 200));
    assert_eq!(answer["error"], "the program's own code panicked: don't look");
}

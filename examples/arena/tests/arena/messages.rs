//! What the player is told when something goes wrong.

use std::fs;
use std::net::UdpSocket;

use tempfile::TempDir;

use crate::process::Process;

/// A folder with a copy of the built-in content, in which `old` has become `new`.
fn edited_content(old: &str, new: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/content")).unwrap() {
        let file = file.unwrap();
        let text = fs::read_to_string(file.path()).unwrap().replace(old, new);
        fs::write(folder.path().join(file.file_name()), text).unwrap();
    }
    folder
}

#[test]
fn a_bad_flag() {
    for (flags, message) in [
        ("--sync-tset", "unexpected argument '--sync-tset'"),
        ("--sync-test", "--ticks <N>"),
        ("--ticks 5", "--sync-test|--headless"),
        ("--sync-test --ticks many", "invalid value 'many' for '--ticks <N>'"),
        ("--sync-test --ticks 0", "0 is not in 1.."),
        ("--headless --ticks 5", "--host <IP:PORT>|--join <IP:PORT>"),
        ("--host 7000", "invalid value '7000' for '--host <IP:PORT>'"),
        ("--host 127.0.0.1:0 --loss 99", "99 is not in 0..=50"),
        ("--host 127.0.0.1:0 --sync-test --ticks 5", "cannot be used with"),
        ("--content no-such-folder", "no-such-folder"),
    ] {
        Process::start(flags).fails_with(message);
    }
}

#[test]
fn a_port_in_use() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    Process::start(&format!("--headless --ticks 5 --host {address}"))
        .fails_with(&format!("error: port {} is already in use", address.port()));
}

#[test]
fn a_peer_that_drops_out() {
    let (mut host, join) = Process::host("--ticks 1000000 --timeout 2");
    let guest = Process::start(&format!("{join} --ticks 1000000 --timeout 600"));
    host.wait_for("The match has begun.");
    drop(guest);
    host.fails_with("error: the other player dropped out: nothing has come from 127.0.0.1:");
}

#[test]
fn a_peer_that_never_appears() {
    Process::host("--ticks 5 --wait 1").0.fails_with("error: nobody joined within 1 s");

    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    Process::start(&format!("--headless --ticks 5 --wait 1 --join {address}"))
        .fails_with(&format!("error: no host answered at {address} within 1 s"));
}

#[test]
fn peers_with_different_seeds() {
    let (mut host, join) = Process::host("--ticks 5 --seed 3");
    Process::start(&format!("{join} --ticks 5 --seed 4"))
        .fails_with("the other player has --seed 3 and you have --seed 4");
    host.fails_with("the other player has --seed 4 and you have --seed 3");
}

#[test]
fn peers_with_different_content() {
    let folder = edited_content("damage: 110", "damage: 111");
    let (mut host, join) = Process::host("--ticks 5");
    Process::start_in(folder.path(), &format!("{join} --ticks 5 --content ."))
        .fails_with("the other player has different content");
    host.fails_with("the other player has different content");
}

#[test]
fn line_ends_are_no_difference_in_content() {
    let folder = edited_content("\n", "\r\n");
    let (mut host, join) = Process::host("--ticks 5 --timeout 600");
    let flags = format!("{join} --ticks 5 --timeout 600 --content .");
    let guest = Process::start_in(folder.path(), &flags).finish();
    assert_eq!(guest.value("checksum"), host.finish().value("checksum"));
}

#[test]
fn a_mistake_in_the_content() {
    for (old, new, message) in [
        ("of: \"bullet\"", "of: \"bulet\"", "did you mean `bullet`?"),
        ("of: \"bomblet\"", "of: \"bomb\"", "never end"),
        ("..B..", ".....", "one blue tank and one orange tank"),
        ("..B..", "..B.", "17 rows of 32 characters"),
        ("..B..", "..B.?", "legend lacks `?`"),
    ] {
        let folder = edited_content(old, new);
        Process::start_in(folder.path(), "--sync-test --ticks 1 --content .").fails_with(message);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn no_display() {
    Process::start("").fails_with("error: there is no display");
}

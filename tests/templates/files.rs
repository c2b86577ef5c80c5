//! Files as people save them, and sets of several.

use ecs::template::{TemplateErrorKind as Kind, Templates};

use super::game::*;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn marks_line_ends_and_utf16_change_nothing() {
    let clean = arms();
    for (file, text) in [("ARMS.JSON", ARMS_JSON), ("arms.ron", ARMS_RON)] {
        for (mark, end) in [("", "\r\n"), ("\u{feff}", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
            let text = format!("{mark}{}", text.replace('\n', end));
            for bytes in
                [utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes), text.into()]
            {
                assert!(load(file, bytes).iter().eq(clean.iter()), "{file} {mark:?} {end:?}");
            }
        }
    }
}

#[test]
fn lines_are_counted_alike_in_every_encoding() {
    let text = format!("\u{feff}{}", ARMS_JSON.replace("lumens", "lumen").replace('\n', "\r\n"));
    assert_eq!(try_load("a.json", utf16(&text, u16::to_le_bytes)).unwrap_err().line(), Some(17));
}

#[test]
fn other_encodings_are_named() {
    let whole = utf16("\u{feff}{\n\"😀", u16::to_le_bytes);
    let cases: [(&[u8], _, _); 6] = [
        (b"{\r\n\"gr\xfcn\": {} }", 2, "0xfc is not UTF-8, so this may be a code page"),
        (b"{\n\n\"\xe7\x8e", 3, "ends in the middle of a character"),
        (b"\xff\xfe\0\0{\0\0\0}\0\0\0", 1, "UTF-32"),
        (b"\0\0\0{\0\0\0}", 1, "UTF-32"),
        (&whole[..whole.len() - 1], 2, "UTF-16, with half of a character"),
        (&whole[..whole.len() - 2], 2, "UTF-16, with half of a character"),
    ];
    for (bytes, line, cause) in cases {
        let error = try_load("a.json", bytes).unwrap_err();
        assert_eq!((error.kind(), error.line()), (Kind::Encoding, Some(line)));
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn files_of_one_load_extend_each_other_in_any_order() {
    let folder = tempfile::tempdir().unwrap();
    let [child, parent, missing] = ["a.ron", "b.json", "c.json"].map(|it| folder.path().join(it));
    std::fs::write(&child, "{ carbine: (extends: rifle) }").unwrap();
    std::fs::write(&parent, ARMS_JSON).unwrap();
    let mut set = Templates::<Game>::new();

    let error = set.load_files([&child, &parent, &missing]).unwrap_err();
    assert_eq!((error.kind(), error.file()), (Kind::File, missing.to_str()));
    assert_eq!(set.iter().len(), 0);

    set.load_files([child, parent]).unwrap();
    assert_eq!(set.get("carbine").unwrap().own(), set.get("rifle").unwrap().own());
}

#[test]
fn a_failed_load_changes_nothing() {
    let mut set = arms();
    assert!(set.load_bytes("b.ron", "{ good: (), bad: (extends: nobody) }").is_err());
    assert!(set.iter().eq(arms().iter()));
    set.load_bytes("b.ron", "{ good: () }").unwrap();
}

#[test]
fn every_truncation_is_an_error() {
    for (file, text) in [("a.json", ARMS_JSON), ("a.ron", ARMS_RON)] {
        for length in 0..text.trim_end().len() {
            let error = try_load(file, &text.as_bytes()[..length]).unwrap_err();
            assert!(matches!(error.kind(), Kind::Syntax | Kind::Encoding), "{error}");
        }
    }
}

use std::ffi::CString;
use std::fmt::Debug;

use super::*;
use crate::encoding::limits::MAX_EMPTY_ITEMS;

#[track_caller]
fn survives_in<T: Serialize + DeserializeOwned + Debug>(formats: &[Format], value: T) {
    for &format in formats {
        let input = format.write(&value);
        assert_eq!(input, format.write(&value as &dyn erased_serde::Serialize));
        for erased in [false, true] {
            let back: T = format
                .read(&input, &Guard::new(input.len()), erased)
                .unwrap_or_else(|error| panic!("{value:?} in {format:?}: {error}"));
            // Unlike `==`, this tells the zeros apart and finds NaN equal to itself.
            assert_eq!(format!("{back:?}"), format!("{value:?}"), "{format:?}");
            assert_eq!(shape_of(&back).unwrap(), shape_of(&value).unwrap());
            assert_eq!(digest_of(&back).unwrap(), digest_of(&value).unwrap());
        }
    }
}

#[track_caller]
fn survives<T: Serialize + DeserializeOwned + Debug>(value: T) {
    survives_in(&FORMATS, value);
}

#[test]
fn floats() {
    macro_rules! edges {
        ($float:ident) => {
            for edge in [
                0.0,
                0.1,
                1.0,
                7.038531e-26,
                1e20,
                $float::from_bits(1),
                $float::MIN_POSITIVE,
                $float::MAX,
                $float::INFINITY,
                $float::NAN,
            ] {
                survives(forms((edge, Some(Wrapped(-edge)), BTreeMap::from([(1, vec![edge])]))));
            }
        };
    }
    edges!(f32);
    edges!(f64);
    survives((0..u32::MAX).step_by(999_983).map(f32::from_bits).collect::<Vec<_>>());
    assert_eq!(
        Format::Json.write(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY]),
        br#"["NaN","inf","-inf"]"#
    );
}

#[test]
fn integers_and_text() {
    survives((u64::MAX, i64::MIN, i128::MIN, i128::MAX, u128::MAX, i8::MIN, u8::MAX, true));
    survives(('\0', '\'', '🦀', "NaN".to_owned(), "3v1".to_owned(), "é\n\"".to_owned()));
    survives(CString::new([1, 128, 255]).unwrap());
}

#[test]
fn compounds() {
    survives((Unit, (), Wrapped(Unit), [0_u8; 0], 1..4, forms(Unit)));
    survives((Some(Some(1)), None::<Option<u8>>, Some(vec![None::<u8>]), Some(Form::Newtype(()))));
    survives(BTreeMap::from([(u64::MAX, 1), (0, 2)]));
    survives(BTreeMap::from([("a".to_owned(), BTreeMap::from([(-1, 'x')]))]));
    survives_in(&[Format::Ron, Format::Postcard], BTreeMap::from([((1, 2), 3)]));
}

#[test]
fn entities() {
    survives((forms(entity(3, 1)), BTreeMap::from([(entity(0, 9), Some(Entity::PLACEHOLDER))])));
    let map = BTreeMap::from([(entity(3, 1), entity(4, 2))]);
    assert_eq!(serde_json::to_string(&map).unwrap(), r#"{"3v1":"4v2"}"#);
    assert_eq!(map, serde_json::from_str(r#"{"3v1":"4v2"}"#).unwrap());
    assert_eq!(map, ron::from_str(&ron::to_string(&map).unwrap()).unwrap());
    assert_eq!(postcard::to_stdvec(&map).unwrap(), [1, 3, 1, 4, 2]);
    for text in [r#""3v1""#, r#"("3v1")"#, r#"__EcsEntity("3v1")"#] {
        assert_eq!(Format::Ron.parse(text), Ok(entity(3, 1)));
    }
    for text in ["3v0", "3", "v1", "+3v1", "4294967296v1", "3v1v1"] {
        assert!(Format::Json.parse::<Entity>(&format!("{text:?}")).unwrap_err().contains(text));
    }
    assert!(postcard::from_bytes::<Entity>(&[3, 0]).is_err());
}

#[test]
fn json_refuses_a_some_that_it_would_lose() {
    fn check<T: Serialize + DeserializeOwned + Debug>(value: T, shown: &str) {
        let error = serde_json::to_string(&Readable(&value)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("`{shown}` would be read back")), "{error}");
        survives_in(&[Format::Ron, Format::Postcard], value);
    }
    check(Some(None::<u8>), "Some(None)");
    check(vec![Some(())], "Some(())");
    check(Some(Wrapped(Unit)), "Some(Unit)");
}

#[test]
fn the_most_empty_items_that_are_saved_are_read() {
    survives(vec![vec![Unit; MAX_EMPTY_ITEMS]; 100]);
    let error = shape_of(&[vec![((), Wrapped(Unit)); MAX_EMPTY_ITEMS + 1]]).unwrap_err();
    assert!(error.to_string().starts_with("at `[0]`: a map or sequence has more than 256"));
    survives(vec![None::<u8>; 10_000]);
}

#[test]
fn writing_and_reading_agree_on_depth() {
    #[derive(Serialize, Deserialize, Debug)]
    enum Deep {
        End,
        Leaves(Entity, CString, Vec<u8>),
        Newtype(Box<Deep>),
        Tuple(u8, Box<Deep>),
        Struct { next: Box<Deep> },
        Some(Option<Box<Deep>>),
        Wrapped(Wrapped<Box<Deep>>),
        List(Vec<Deep>),
        Map(BTreeMap<u8, Deep>),
    }
    let layers: [fn(Deep) -> Deep; 7] = [
        |next| Deep::Newtype(next.into()),
        |next| Deep::Tuple(0, next.into()),
        |next| Deep::Struct { next: next.into() },
        |next| Deep::Some(Some(next.into())),
        |next| Deep::Wrapped(Wrapped(next.into())),
        |next| Deep::List(vec![next]),
        |next| Deep::Map([(0, next)].into()),
    ];
    let ends = [|| Deep::End, || Deep::Leaves(entity(1, 1), c"a".into(), vec![])];
    for (layer, end) in layers.iter().flat_map(|layer| ends.map(|end| (layer, end))) {
        let nest = |count| (0..count).fold(end(), |next, _| layer(next));
        let over = (0..).find(|&count| shape_of(&nest(count)).is_err()).unwrap();
        assert!((MAX_DEPTH / 2..=MAX_DEPTH + 1).contains(&over));
        assert!(digest_of(&nest(over)).unwrap_err().to_string().ends_with("64 levels deep"));
        survives(nest(over - 1));
        for format in FORMATS {
            let input = format.write(&nest(over));
            let guard = Guard::new(input.len());
            assert!(format.read::<Deep>(&input, &guard, false).is_err());
            assert!(guard.take_reason().unwrap().ends_with("64 levels deep"));
        }
    }
}

use std::fmt::Debug;

use super::*;

const TEXTS: [Format; 2] = [Format::Json, Format::Ron];

#[derive(Serialize, Deserialize, Debug)]
struct Suit<T> {
    stats: Stats<T>,
}

#[derive(Serialize, Deserialize, Debug)]
struct Stats<T> {
    weight: u8,
    resist: Vec<T>,
}

#[test]
fn a_hostile_length_is_refused() {
    fn check<T: DeserializeOwned + Debug>(input: &[u8]) {
        for erased in [false, true] {
            let guard = Guard::new(input.len());
            assert!(Format::Postcard.read::<T>(input, &guard, erased).is_err());
            assert!(guard.take_reason().unwrap().contains("more items than"));
        }
    }
    let huge = Format::Postcard.write(&(usize::MAX >> 3));
    check::<Vec<()>>(&huge);
    check::<Vec<Unit>>(&huge);
    check::<HashMap<(), ()>>(&huge);
    check::<Vec<Vec<()>>>(&Format::Postcard.write(&vec![4000_u32; 100]));
}

#[test]
fn nested_size_hints_add_up_to_no_more_than_the_input() {
    struct Hints(usize);
    impl<'de> Deserialize<'de> for Hints {
        fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            from.deserialize_map(Self(0))
        }
    }
    impl<'de> serde::de::Visitor<'de> for Hints {
        type Value = Self;
        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a map")
        }
        fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
            let hint = map.size_hint().unwrap();
            Ok(Self(hint + map.next_key::<Self>()?.map_or(0, |inner| inner.0)))
        }
    }
    let input = [100, 100, 100, 0];
    assert_eq!(Format::Postcard.read::<Hints>(&input, &Guard::new(4), false).unwrap().0, 4);
}

#[test]
fn endless_nesting_is_refused() {
    #[derive(Deserialize, Debug)]
    #[allow(dead_code, reason = "it is only ever refused")]
    struct Chain(Option<Box<Chain>>);
    let input = vec![1; 1 << 20];
    assert!(Format::Postcard.read::<Chain>(&input, &Guard::new(input.len()), true).is_err());
    // JSON reads both levels without consuming anything.
    assert!(Format::Json.parse::<Chain>("1").unwrap_err().contains("64 levels deep"));
}

fn remaps<T: Serialize + DeserializeOwned + PartialEq + Debug>(
    formats: &[Format],
    make: impl Fn(Entity) -> T,
) {
    let next = |old: Entity| entity(old.index() + 1, 5);
    for (format, erased) in formats.iter().flat_map(|format| [(format, false), (format, true)]) {
        let input = format.write(&make(entity(3, 1)));
        let guard = Guard::new(input.len()).remapping(&next);
        assert_eq!(format.read(&input, &guard, erased), Ok(make(entity(4, 5))), "{format:?}");
        assert_eq!(format.read(&input, &Guard::new(input.len()), erased), Ok(make(entity(3, 1))));
    }
}

#[test]
fn every_entity_is_remapped() {
    remaps(&FORMATS, |e| e);
    remaps(&FORMATS, |e| (forms(e), BTreeMap::from([(e, Some(Wrapped([e])))]), "3v1".to_owned()));
}

#[test]
fn entities_that_serde_buffers_are_remapped() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    #[serde(tag = "kind")]
    enum Order {
        Follow { leader: Entity, note: String },
    }
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Flat {
        #[serde(flatten)]
        rest: BTreeMap<String, Entity>,
    }
    let follow = |leader| Order::Follow { leader, note: "3v1".into() };
    remaps(&[Format::Json], follow);
    // RON knows a tag by the name of serde's type for it, which erasure hides.
    let input = Format::Ron.write(&follow(entity(3, 1)));
    let guard = Guard::new(input.len()).remapping(&|_| Entity::PLACEHOLDER);
    assert_eq!(Format::Ron.read(&input, &guard, false), Ok(follow(Entity::PLACEHOLDER)));
    remaps(&TEXTS, |e| Flat { rest: [("friend".into(), e)].into() });
    assert_eq!(serde_json::from_str::<Entity>(r#""3v1""#).unwrap(), entity(3, 1));
}

#[test]
fn an_unknown_field_is_named_with_the_nearest() {
    let error = |format: Format, text| format.parse::<Suit<u8>>(text).unwrap_err();
    let advice = "unknown field `wieght`; did you mean `weight`?";
    assert_eq!(
        error(Format::Json, r#"{"stats":{"wieght":1}}"#),
        format!("{advice} at line 1 column 18")
    );
    assert_eq!(error(Format::Ron, "(stats: (wieght: 1))"), advice);
    assert!(error(Format::Ron, "(stats: (zzz: 1))").ends_with("the fields are `weight`, `resist`"));
    assert!(Format::Ron.parse::<Form<u8>>("Struct(hold: 1)").unwrap_err().contains("`held`?"));

    #[derive(Deserialize, PartialEq, Debug)]
    struct Renamed {
        #[serde(alias = "old")]
        new: u8,
    }
    assert_eq!(Format::Json.parse(r#"{"old":1}"#), Ok(Renamed { new: 1 }));
}

#[test]
fn numbers_are_taken_as_people_write_them() {
    for format in TEXTS {
        assert_eq!(
            format.parse("[1, -2, 18446744073709551616]"),
            Ok(vec![1.0, -2.0, 2_f32.powi(64)])
        );
        assert_eq!(format.parse("1"), Ok(1.0_f64));
        assert_eq!(format.parse("[1.0, -2.0, 1e2]"), Ok(vec![1_i8, -2, 100]));
        for text in ["1.5", "-1.0", "9007199254740993.0", "18446744073709551616", "\"1\""] {
            assert!(format.parse::<u64>(text).is_err(), "{text}");
        }
        assert!(format.parse::<u8>("256.0").is_err());
        assert!(format.parse::<f32>("-1e39").unwrap_err().contains("out of range for an `f32`"));
        assert!(format.parse::<f32>("\"1.5\"").is_err());
    }
    assert_eq!(Format::Ron.parse("[inf, -inf]"), Ok(vec![f32::INFINITY, f32::NEG_INFINITY]));
}

#[test]
fn a_failure_leaves_its_own_path() {
    let suit = Suit { stats: Stats { weight: 1, resist: forms(2_u8).split_off(3) } };
    let long = Suit { stats: Stats { weight: 1, resist: vec![1_u8, 1, 0] } };
    for (format, erased) in FORMATS.into_iter().flat_map(|format| [(format, false), (format, true)])
    {
        let guard = Guard::new(1000);
        assert!(format.read::<Suit<Form<bool>>>(&format.write(&suit), &guard, erased).is_err());
        assert_eq!(guard.take_path(), "stats.resist[0].Struct.held");

        let fail =
            || format.read::<Suit<std::num::NonZeroU8>>(&format.write(&long), &guard, erased);
        assert!(fail().is_err() && fail().is_err());
        assert_eq!(guard.take_path(), "stats.resist[2]");

        assert!(fail().is_err() && format.read::<bool>(b"7", &guard, erased).is_err());
        assert_eq!(guard.take_path(), "");
    }
}

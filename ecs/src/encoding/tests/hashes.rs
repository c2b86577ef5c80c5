use super::*;

fn shape(value: impl Serialize) -> u64 {
    shape_of(&value).unwrap()
}

fn digest(value: impl Serialize) -> u64 {
    digest_of(&value).unwrap()
}

#[track_caller]
fn all_differ(hashes: &[u64]) {
    assert_eq!(hashes.iter().collect::<HashSet<_>>().len(), hashes.len(), "{hashes:x?}");
}

#[test]
fn the_stored_hashes_never_change() {
    assert_eq!(mix(0, 0), 0xe220_a839_7b1d_cdaf);
    assert_eq!(hash_text("a"), 0xaf63_dc4c_8601_ec8c);

    #[derive(Serialize)]
    struct Sparse {
        #[serde(skip_serializing_if = "Option::is_none")]
        held: Option<u8>,
    }
    let signed = (-1_i8, -2_i16, -3_i32, -4_i64, -5_i128);
    let unsigned = (1_u8, 2_u16, 3_u32, 4_u64, 5_u128);
    let others = (true, 1.0_f32, f64::NAN, 'é', "abc", c"abc", entity(3, 1), Unit, None::<u8>);
    let compounds = (
        Some(Wrapped(1_u8)),
        forms(2_u8),
        BTreeMap::from([(1_u8, 2_u8)]),
        HashSet::from([1_u8, 2]),
    );
    let value = (signed, unsigned, others, compounds);
    assert_eq!(shape(&value), 0xcc21_267a_7ab0_82e8);
    assert_eq!(digest(&value), 0x5f19_3e62_36a9_9881);
    assert_eq!(digest(Sparse { held: None }), 0x167c_b158_877a_7f7c);
}

macro_rules! shape_with {
    ($item:item => $value:expr) => {{
        #[derive(Serialize)]
        $item
        shape($value)
    }};
}

#[test]
fn a_changed_type_changes_the_shape() {
    all_differ(&[
        shape_with! { struct S { a: u8, b: u8 } => S { a: 0, b: 0 } },
        shape_with! { struct S { b: u8, a: u8 } => S { a: 0, b: 0 } },
        shape_with! { struct S { a: u8, c: u8 } => S { a: 0, c: 0 } },
        shape_with! { struct S { a: u8, b: i8 } => S { a: 0, b: 0 } },
        shape_with! { struct S { a: i8, b: u8 } => S { a: 0, b: 0 } },
        shape_with! { struct S { a: u8 } => S { a: 0 } },
        shape_with! { struct S { a: u8, b: () } => S { a: 0, b: () } },
        shape_with! { enum E { A, B } => [E::A, E::B] },
        shape_with! { enum E { B, A } => [E::B, E::A] },
        shape_with! { enum E { A, C } => [E::A, E::C] },
        shape_with! { enum E { A, B(u8) } => [E::A, E::B(0)] },
        shape(entity(3, 1)),
        shape((3_u32, 1_u32)),
        shape(vec![3_u32, 1]),
        shape(BTreeMap::from([(0_u8, 0_i8)])),
        shape(BTreeMap::from([(0_i8, 0_u8)])),
        shape(0_u8),
        shape(Some(0_u8)),
        shape(None::<u8>),
        shape(Vec::<u8>::new()),
    ]);
}

#[test]
#[allow(dead_code, reason = "the new variant is unused on purpose")]
fn contents_type_names_and_new_variants_leave_the_shape() {
    assert_eq!(shape((1, "a", entity(1, 1))), shape((Wrapped(2), "bc", entity(2, 2))));
    assert_eq!(shape_with! { enum E { A } => E::A }, shape_with! { enum F { A, B } => F::A });
    assert_eq!(shape(vec![Some(1), None]), shape(HashSet::from([None, Some(1)])));
}

#[test]
fn a_digest_ignores_only_nan_payloads_and_hash_order() {
    assert_eq!(digest(f32::NAN), digest(f32::from_bits(0xffc0_0123)));
    assert_eq!(digest(f64::NAN), digest(-f64::NAN));
    let set = || (0..100).collect::<HashSet<_>>();
    let map = || (0..100).map(|key| (key, set())).collect::<HashMap<_, _>>();
    assert_eq!(digest(map()), digest(map()));
    assert_eq!(digest(format_args!("{}b", entity(1, 1))), digest("1v1b"));
    all_differ(&[
        digest(0.0),
        digest(-0.0),
        digest(vec![1, 2]),
        digest(vec![2, 1]),
        digest((vec![1], vec![2])),
        digest((vec![1, 2], Vec::<i32>::new())),
        digest(vec![HashSet::from([1]), HashSet::from([2])]),
        digest(vec![HashSet::from([2]), HashSet::from([1])]),
        digest(HashMap::from([(1, 2), (3, 4)])),
        digest(HashMap::from([(1, 4), (3, 2)])),
        digest(entity(1, 2)),
        digest(entity(2, 1)),
    ]);
}

#[test]
fn an_error_names_its_field() {
    #[derive(Serialize)]
    enum Sparse {
        Item {
            #[serde(skip_serializing_if = "Option::is_none")]
            owner: Option<u8>,
        },
    }
    #[derive(Serialize)]
    struct Flat {
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }
    let sparse = vec![Sparse::Item { owner: Some(1) }, Sparse::Item { owner: None }];
    let error = shape_of(&sparse).unwrap_err().to_string();
    assert!(error.starts_with("at `[1].Item.owner`") && error.contains("skip_serializing_if"));
    let flat = Form::Struct { held: Flat { rest: BTreeMap::new() } };
    let error = shape_of(&flat).unwrap_err().to_string();
    assert!(error.starts_with("at `Struct.held`") && error.contains("flatten"));
    assert!(digest_of(&(sparse, flat)).is_ok());

    let cell = std::cell::RefCell::new(0);
    let _borrowed = cell.borrow_mut();
    let error = digest_of(&(0, &cell)).unwrap_err();
    assert_eq!(error.to_string(), "at `[1]`: already mutably borrowed");
}

#[test]
fn the_tour_shows_every_view() {
    let mut out = Vec::new();
    super::tour(&mut out).unwrap();
    let text = String::from_utf8(out).unwrap();
    let lines: Vec<_> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for expected in [
        "Position split 8 x: f32, y: f32",
        "update sink Hull, changes of Hull Sunk despawn",
        r#"s0_0 -->|"Velocity"| s0_3"#,
        r#"s0_2 -> s0_4 [label=" Hull"]"#,
        r#"1v1 "Bittern" x: 2.0, y: 2.0 x: 1.0, y: 0.0 22 disabled (3) present to 0v1"#,
        "and 498 more",
        r#"2v1,"""Curlew""","x: 2.0, y: -0.5","x: 1.0, y: 1.0",30,,,present,"to 0v1""#,
        "Escorts from 1v1, 2v1, 3v1",
        "after sink the hulls are [90, 18, 30, -2]",
        "after count_losses the hulls are [90, 18, 30]",
        "react has_losses 3 ",
        "(Position) 500 500 3.9 KiB 4.0 KiB",
    ] {
        assert!(lines.iter().any(|line| line.contains(expected)), "no `{expected}` in:\n{text}");
    }
}

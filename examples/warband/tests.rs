use std::fs;

use super::*;

#[test]
fn an_edit_reaches_the_camp_and_a_mistake_does_not() -> Outcome {
    let (folder, mut templates) = (tempfile::tempdir()?, Templates::new());
    let edit = |file: &str, old: &str, new: &str| {
        let text = fs::read_to_string(format!("{CONTENT}/{file}"))?;
        fs::write(folder.path().join(file), text.replace(old, new))
    };
    edit("arms.json", "", "").and(edit("orcs.json", "", ""))?;
    templates.load_folder(&folder)?;
    let (mut camp, mut out) = (Camp::new(templates)?, Vec::new());

    edit("arms.json", r#""bleed": 1"#, r#""bleed": 2"#).and(edit("orcs.json", "25", "30"))?;
    camp.reload(&mut out)?;
    edit("orcs.json", r#""club"]"#, r#""clob"]"#)?;
    camp.reload(&mut out)?;
    let warband = |health| {
        format!(
            "warband
  chief, health {health}
    cleaver, Cut {{ edge: 7, bleed: 2 }}
    club, Crush {{ weight: 3 }}
  orc, health 10, guards the chief
    axe, Cut {{ edge: 4, bleed: 2 }}"
        )
    };
    let (first, new, file) = (warband(25), warband(30), folder.path().join("orcs.json"));
    let expected = format!(
        "\nReloaded. The first warband:\n{first}\nA new one:\n{new}\n\n\
         {}:8: in `chief`: there is no template `clob`; did you mean `club`?\nThe old templates stay.\n",
        file.display()
    );
    assert_eq!(String::from_utf8(out)?, expected);
    Ok(())
}

/// To renew it: `cargo run --example warband -- --schema`.
#[test]
fn the_stored_json_schema_is_current() -> Outcome {
    let mut templates = Templates::<Game>::new();
    templates.load_folder(CONTENT)?;
    let stored = include_str!("content/templates.schema.json").replace("\r\n", "\n");
    assert_eq!(stored, templates.json_schema());
    Ok(())
}

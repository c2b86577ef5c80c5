//! The tables of docs/reference/errors.md.

use crate::case::Case;

const MARKER: &str = "<!-- The rest is generated from tests/compile_errors. -->\n";

/// The first word of a case's name, and its heading.
const SECTIONS: &[(&str, &str)] = &[
    ("missing", "Something that the schema lacks"),
    ("aliasing", "Aliasing in one system"),
    ("parallel", "Conflicts in `parallel[..]`"),
    ("order", "`after` and `before`"),
    ("never", "Queries that can never match"),
    ("toggle", "Disabling without `toggle`"),
    ("track", "Change tracking"),
    ("relation", "Relations"),
    ("lookup", "Keys and indices"),
    ("observer", "Observers"),
    ("demand", "Systems run on demand"),
    ("kit", "Random numbers, reductions and space"),
    ("snapshot", "Snapshots"),
    ("save", "Saves and versions"),
    ("twice", "Duplicates"),
    ("rule", "`requires` and `excludes`"),
    ("thread", "`Send` and `Sync`"),
    ("escape", "References that escape"),
    ("signature", "Signatures"),
    ("declaration", "Derives and options"),
    ("condition", "Conditions"),
    ("timing", "Rates, states and budgets"),
    ("list", "Malformed schedules"),
];

/// The page's introduction, and then a table for each section.
pub fn with_tables(page: &str, cases: &[Case]) -> String {
    let (introduction, _) = page.split_once(MARKER).expect("the page has its marker");
    let (mut page, mut shown) = (format!("{introduction}{MARKER}"), 0);
    for (prefix, heading) in SECTIONS {
        page += &format!("\n## {heading}\n\n| Mistake | Error | Fix |\n|---|---|---|\n");
        for case in cases.iter().filter(|case| case.name.starts_with(prefix)) {
            page += &row(case);
            shown += 1;
        }
    }
    assert_eq!(shown, cases.len(), "a case's name starts with no section's word");
    page
}

fn row(case: &Case) -> String {
    let Case { name, command, .. } = case;
    let mistake = format!("[{}](../../tests/compile_errors/{command}/{name}.rs)", case.title());
    let when = if *command == "build" { " **(build)**" } else { "" };
    let message = case.message();
    let (_, error) = message.lines().next().unwrap().split_once(": ").unwrap();
    let mut error = error.trim_start_matches("evaluation panicked: ").to_owned();
    // An unmet bound has its advice in a note.
    if message.starts_with("error[E0277]") {
        error.extend(
            message.lines().find_map(|line| Some(["; ", line.split_once("= note: ")?.1].concat())),
        );
    }
    let fix = match case.fix() {
        (faulty, "") => format!("remove `{faulty}`"),
        (faulty, mended) => format!("`{faulty}`<br>→ `{mended}`"),
    };
    let cells = [&format!("{mistake}{when}"), &error, &fix].map(|cell| cell.replace('|', "\\|"));
    format!("| {} |\n", cells.join(" | "))
}

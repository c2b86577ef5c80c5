use super::*;

const SUIT: &str = "\n  armour: rating 60\n  weapon: damage 15, range 2\n  medkit: heals 30";

struct Shell(tempfile::TempDir);

impl Shell {
    fn seeded() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        assert!(shell.run("show ada").ends_with("run `seed` first"));
        assert_eq!(shell.run("seed"), "seeded ada, suit-1, suit-2, vest-1, pistol-1");
        shell
    }

    fn run(&self, line: &str) -> String {
        self.run_words(line.split(' '))
    }

    fn run_words<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> String {
        let start = ["station".into(), "--database".into(), self.0.path().join("station.db")];
        let request = command()
            .try_get_matches_from(start.into_iter().chain(words.into_iter().map(Into::into)));
        serve(&request.unwrap()).unwrap_or_else(|error| format!("error: {error}"))
    }

    fn sql(&self, sql: &str) {
        rusqlite::Connection::open(self.0.path().join("station.db"))
            .unwrap()
            .execute_batch(sql)
            .unwrap();
    }
}

#[test]
fn a_combat_suit_is_three_things_at_once() {
    let shell = Shell::seeded();
    assert_eq!(shell.run("show suit-1"), format!("suit-1 (combat-suit){SUIT}\n  wear: 0%"));
    assert!(shell.run("show combat-suit").contains(SUIT));
    assert_eq!(shell.run("show suit-9"), "error: nothing has the slug `suit-9`");
    assert!(shell.run("seed").ends_with("exists already"));
}

#[test]
fn only_sound_armour_can_be_equipped() {
    let shell = Shell::seeded();
    assert_eq!(shell.run("equip pistol-1 ada"), "error: ada can't wear pistol-1: it isn't armour");
    assert!(shell.run("equip suit-1 suit-2").ends_with("only the crew wear armour"));
    assert_eq!(shell.run("equip vest-1 ada"), "ada wears vest-1, rating 20");
    assert_eq!(shell.run("equip suit-1 ada"), "ada wears suit-1, rating 60");
    let is_equipped = |item| shell.run(&format!("show {item}")).ends_with("equipped");
    assert_eq!(["suit-1", "vest-1", "pistol-1"].map(is_equipped), [true, false, false]);
    shell.run("damage suit-1 100");
    assert!(!is_equipped("suit-1") && shell.run("equip suit-1 ada").ends_with("it is broken"));
}

#[test]
fn damage_touches_one_instance() {
    let shell = Shell::seeded();
    assert_eq!(shell.run("damage suit-1 30"), "suit-1 is 30% worn");
    assert_eq!(shell.run("damage suit-1 5"), "suit-1 is 35% worn");
    assert_eq!(shell.run("show suit-2"), format!("suit-2 (combat-suit){SUIT}\n  wear: 0%"));
    assert!(shell.run("make combat-suit suit-3").ends_with("wear: 0%"));
    assert!(shell.run("make combat-suit suit-1").ends_with("the slug `suit-1` is taken"));
    assert!(shell.run("damage ada 1").ends_with("has no `Wear`"));
}

#[test]
fn an_imported_template_extends_a_stored_one() {
    let shell = Shell::seeded();
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/salvage.ron");
    assert_eq!(shell.run_words(["import", file]), "imported salvaged-suit");
    assert_eq!(
        shell.run("make salvaged-suit old"),
        "old (salvaged-suit)\n  armour: rating 60\n  weapon: damage 5, range 2\n  wear: 40%"
    );
    assert!(shell.run_words(["import", file]).contains("already"));
}

#[test]
fn a_designer_adds_and_edits_items_with_sql() {
    let shell = Shell::seeded();
    shell.sql(include_str!("riot_shield.sql"));
    shell.run("make riot-shield shield-1");
    assert_eq!(shell.run("equip shield-1 ada"), "ada wears shield-1, rating 35");

    let suit = "(SELECT id FROM entity WHERE slug = 'combat-suit')";
    shell.sql(&format!(
        "UPDATE Armour SET rating = 70 WHERE entity = {suit}; \
         DELETE FROM Medkit WHERE entity = {suit}"
    ));
    assert_eq!(shell.run("equip suit-1 ada"), "ada wears suit-1, rating 70");
    assert_eq!(
        shell.run("show suit-2"),
        "suit-2 (combat-suit)\n  armour: rating 70\n  weapon: damage 15, range 2\n  wear: 0%"
    );

    shell.sql(
        "INSERT INTO entity (id, slug) VALUES (99, 'lid'); \
 INSERT INTO Armour (entity, rating) VALUES (99, 1)",
    );
    assert_eq!(shell.run("equip lid ada"), "ada wears lid, rating 1");
}

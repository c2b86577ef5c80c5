//! Folders, and reading them again while a world runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ecs::Error;
use ecs::prelude::*;
use ecs::template::{InstanceOf, Prototype, TemplateErrorKind as Kind, TemplateWatcher, Templates};

use super::camp::*;

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    fn load(&self) -> Templates<Camp> {
        let mut templates = Templates::new();
        templates.load_folder(self.0.path()).unwrap();
        templates
    }
}

fn names(templates: &Templates<Camp>) -> Vec<&str> {
    templates.iter().map(|template| template.name()).collect()
}

fn axe(edge: u32) -> String {
    format!("{{ axe: (shared: {{ Edge: ({edge}) }}, components: {{ Hp: ({edge}) }}) }}")
}

fn shared_edge(world: &World<Camp>, instance: Entity) -> Option<u32> {
    world.view::<Related<InstanceOf, &Edge>>().get(instance).map(|edge| edge.0)
}

#[test]
fn a_folder_loads_in_the_order_of_its_names_without_what_editors_leave() {
    let junk = [
        ".a.ron.swp",
        ".hidden.ron",
        "a.ron~",
        "#a.ron#",
        "~$a.json",
        "a.ron.bak",
        "notes.txt",
        ".git/x.json",
        "t.schema.json",
    ];
    let folder = Folder::with(&junk.map(|name| (name, "{ half")));
    folder.write("z.JSON", r#"{ "z": {} }"#);
    folder.write("m/inner.ron", "{ m: (children: { HeldBy: z }) }");
    folder.write("a.ron", "{ a2: (extends: m), a1: () }");
    #[cfg(unix)]
    std::os::unix::fs::symlink("someone@host.1", folder.path(".#a.ron")).unwrap();
    assert_eq!(names(&folder.load()), ["a2", "a1", "m", "z"]);

    for bad in ["missing", "a.ron"].map(|name| folder.path(name)) {
        let error = Templates::<Camp>::new().load_folder(&bad).unwrap_err();
        assert_eq!((error.kind(), error.file()), (Kind::File, bad.to_str()));
    }
}

#[test]
fn a_reload_replaces_the_set_and_updates_shared_data() {
    let folder = Folder::with(&[("axe.ron", &axe(1)), ("old.ron", "{ old: () }")]);
    let mut set = folder.load();
    set.load_bytes("orc.ron", "{ orc: (children: { HeldBy: [axe, (extends: axe)] }) }").unwrap();
    set.add("empty", Default::default(), Default::default()).unwrap();
    let (mut world, orc) = instance(&set, "orc");
    let axes = held(&world, orc);
    assert_eq!(world.reload_templates(&mut set), Ok(false));

    folder.write("axe.ron", &axe(2));
    folder.write("new.ron", "{ new: () }");
    fs::remove_file(folder.path("old.ron")).unwrap();
    assert_eq!(shared_edge(&world, axes[0]), Some(1));
    assert_eq!(world.reload_templates(&mut set), Ok(true));
    assert_eq!(names(&set), ["axe", "new", "orc", "empty"]);
    assert!(axes.iter().all(|&axe| shared_edge(&world, axe) == Some(2)));
    assert_eq!(world.get::<Hp>(axes[0]).unwrap().0, 1);
    let second = world.spawn_template(set.get("orc").unwrap(), ()).unwrap();
    assert_eq!(world.get::<Hp>(held(&world, second)[0]).unwrap().0, 2);
    assert_eq!((world.view::<&Prototype>().count(), set.reload()), (2, Ok(false)));
}

#[test]
fn a_prototype_loses_what_is_shared_no_more_and_an_unchanged_one_is_left_alone() {
    let folder =
        Folder::with(&[("a.ron", &axe(1)), ("b.ron", "{ idol: (shared: { Edge: (5) }) }")]);
    let mut set = folder.load();
    let (mut world, club) = instance(&set, "axe");
    let idol = world.spawn_template(set.get("idol").unwrap(), ()).unwrap();
    world.insert(world.links::<InstanceOf>().target(idol).unwrap(), Edge(6)).unwrap();
    folder.write("a.ron", "{ axe: (shared: { Blunt: () }) }");
    assert_eq!(world.reload_templates(&mut set), Ok(true));
    assert_eq!([club, idol].map(|it| shared_edge(&world, it)), [None, Some(6)]);
    assert!(world.has::<Blunt>(world.links::<InstanceOf>().target(club).unwrap()));
}

#[test]
fn cousins_of_one_name_keep_their_prototypes_when_their_parents_are_reordered() {
    let [left, right] = [("left", 1), ("right", 2)].map(|(hand, edge)| {
        format!("(name: {hand}, children: {{ HeldBy: (name: axe, shared: {{ Edge: ({edge}) }}) }})")
    });
    let text = |one, other| format!("{{ orc: (children: {{ HeldBy: [{one}, {other}] }}) }}");
    let folder = Folder::with(&[("a.ron", &text(&left, &right))]);
    let mut set = folder.load();
    let (mut world, orc) = instance(&set, "orc");
    folder.write("a.ron", &text(&right, &left));
    assert_eq!(world.reload_templates(&mut set), Ok(true));
    let axes = held(&world, orc).into_iter().map(|hand| held(&world, hand)[0]);
    assert_eq!(Vec::from_iter(axes.map(|axe| shared_edge(&world, axe))), [Some(1), Some(2)]);
}

#[test]
fn prototypes_that_cannot_all_change_leave_the_world_and_the_set_alone() {
    let text = |edge, one, other| {
        format!(
            r#"{{ a: (shared: {{ Edge: ({edge}), Title: ("{one}") }}), b: (shared: {{ Title: ("{other}") }}) }}"#
        )
    };
    let folder = Folder::with(&[("a.ron", &text(1, "one", "other"))]);
    let mut set = folder.load();
    let (mut world, _) = instance(&set, "a");
    world.spawn_template(set.get("b").unwrap(), ()).unwrap();
    let before = world.to_bytes().unwrap();
    folder.write("a.ron", &text(2, "same", "same"));
    assert!(matches!(world.reload_templates(&mut set), Err(Error::DuplicateKey { .. })));
    assert_eq!(
        (world.to_bytes().unwrap(), set.get("a").unwrap().component()),
        (before, Some(Edge(1)))
    );
}

#[test]
fn no_moment_of_a_save_does_harm() {
    let folder = Folder::with(&[("axe.ron", &axe(1))]);
    let mut set = folder.load();
    let (mut world, instance) = instance(&set, "axe");
    let mut refused = |moment: &str| {
        let Err(Error::Template(error)) = world.reload_templates(&mut set) else {
            panic!("{moment}")
        };
        assert_eq!(error.file().map(Path::new), Some(&*folder.path("axe.ron")), "{moment}");
        assert_eq!(
            (set.get("axe").unwrap().component(), shared_edge(&world, instance)),
            (Some(Edge(1)), Some(1))
        );
    };
    let new = axe(2);
    for length in 0..new.len() {
        folder.write("axe.ron", &new[..length]);
        refused(&new[..length]);
        folder.write("axe.ron", &format!("{:\0<1$}", &new[..length], new.len()));
        refused("the rest is zeros");
    }
    let mut name = "axe.ron";
    for aside in ["axe.ron~", ".axe.ron.swp", "axe.ron___jb_old___", "axe.ron.tmp"] {
        folder.rename(std::mem::replace(&mut name, aside), aside);
        refused(aside);
    }
    folder.write("axe.ron.tmp", &new);
    folder.rename("axe.ron.tmp", "axe.ron");
    assert_eq!(
        (world.reload_templates(&mut set), shared_edge(&world, instance)),
        (Ok(true), Some(2))
    );
}

#[test]
fn a_listed_file_is_read_again_and_must_be_there() {
    let (folder, mut set) = (Folder::with(&[("axe.ron", &axe(1))]), Templates::<Camp>::new());
    set.load_files([folder.path("axe.ron")]).unwrap();
    folder.write("axe.ron", &axe(2));
    folder.write("other.ron", "{ other: () }");
    assert_eq!((set.reload(), names(&set)), (Ok(true), vec!["axe"]));
    fs::remove_file(folder.path("axe.ron")).unwrap();
    assert_eq!(set.reload().unwrap_err().kind(), Kind::File);
    assert_eq!(set.get("axe").unwrap().component(), Some(Edge(2)));
}

/// Reloads whenever the watcher says to, as a game does, until the axe has this edge.
#[track_caller]
fn await_edge(watcher: &mut TemplateWatcher, set: &mut Templates<Camp>, edge: u32) {
    // The bound only keeps a broken watcher from hanging the tests.
    for _ in 0..6_000 {
        if watcher.has_changed()
            && set.reload().is_ok()
            && set.get("axe").is_ok_and(|it| it.component() == Some(Edge(edge)))
        {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("the watcher missed the edge {edge}");
}

#[test]
fn a_watcher_notices_each_way_of_saving() {
    let folder = Folder::with(&[("content/axe.ron", &axe(1))]);
    let [mut by_folder, mut by_file] = [(); 2].map(|()| Templates::<Camp>::new());
    by_folder.load_folder(folder.path("content")).unwrap();
    by_file.load_files([folder.path("content/axe.ron")]).unwrap();
    folder.write("content/axe.ron", &axe(2));
    let mut sets = [by_folder, by_file].map(|set| (TemplateWatcher::new(&set).unwrap(), set));
    let mut expect =
        |edge| sets.iter_mut().for_each(|(watcher, set)| await_edge(watcher, set, edge));
    expect(2);

    folder.write("content/axe.ron", &axe(3));
    expect(3);
    for edge in [4, 5] {
        folder.write("content/.tmp1", &axe(edge));
        folder.rename("content/.tmp1", "content/axe.ron");
        expect(edge);
    }
    fs::remove_dir_all(folder.path("content")).unwrap();
    folder.write("content/axe.ron", &axe(6));
    expect(6);
    folder.write("content/axe.ron", &axe(7));
    expect(7);

    let (watcher, set) = &mut sets[0];
    folder.write("content/axe.ron", "{}");
    folder.write("content/new/deep/axe.ron", &axe(8));
    await_edge(watcher, set, 8);
    folder.write("content/new/deep/axe.ron", &axe(9));
    await_edge(watcher, set, 9);
}

//! Generates one program for either library.
//!
//! Each system writes one component and reads another. The program spawns an entity for each
//! component, runs the systems once in order, and prints a value that shows what they did.

use std::fmt;

#[derive(Clone, Copy)]
pub enum Library {
    Ours,
    Bevy,
}

impl Library {
    pub const ALL: [Self; 2] = [Self::Ours, Self::Bevy];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ours => "ecs",
            Self::Bevy => "bevy_ecs",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Size {
    pub systems: usize,
    pub components: usize,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} systems over {} components", self.systems, self.components)
    }
}

impl Size {
    fn component(self, index: usize) -> String {
        format!("C{}", index % self.components)
    }
}

pub fn source(library: Library, size: Size) -> String {
    let components = Vec::from_iter((0..size.components).map(|index| size.component(index)));
    let systems = Vec::from_iter((0..size.systems).map(|index| format!("system_{index}")));

    let mut lines = vec![format!("use {}::prelude::*;", library.name())];
    lines.extend(components.iter().map(|name| {
        format!("#[derive(Component, Clone, Copy)]\nstruct {name} {{ x: f32, y: f32 }}")
    }));
    lines
        .extend(systems.iter().enumerate().map(|(index, name)| system(library, size, index, name)));

    let (declarations, new_world, tick, sum) = match library {
        Library::Ours => (
            format!(
                "#[derive(Schema)]\n#[schema(components({}))]\nstruct Game;\n\
                 schedule! {{ Tick for Game {{ update: [{}] }} }}",
                components.join(", "),
                systems.join(", "),
            ),
            "World::<Game>::new()",
            "Tick::new().run(&mut world).unwrap();".into(),
            "world.view::<&C0>().iter()",
        ),
        Library::Bevy => (
            String::new(),
            "World::new()",
            format!("Schedule::default().add_systems({}).run(&mut world);", chained(&systems)),
            "world.query::<&C0>().iter(&world)",
        ),
    };
    lines.push(format!("{declarations}\nfn main() {{\n    let mut world = {new_world};"));
    lines.extend((0..size.components).map(|index| spawn(size, index)));
    lines.push(format!("    {tick}"));
    lines.push(format!("    println!(\"{{}}\", {sum}.map(|it| it.x + it.y).sum::<f32>());\n}}\n"));
    lines.join("\n")
}

fn system(library: Library, size: Size, index: usize, name: &str) -> String {
    // No two systems have the same signature.
    let written = size.component(index);
    let read = size.component(index + 1 + index / size.components);
    let body = format!("a.x += b.x * {index}.5; a.y -= b.y;");
    match library {
        Library::Ours => {
            format!("#[system]\nfn {name}(a: &mut {written}, b: &{read}) {{ {body} }}")
        }
        Library::Bevy => format!(
            "fn {name}(mut rows: Query<(&mut {written}, &{read})>) {{\n    \
             for (mut a, b) in &mut rows {{ {body} }}\n}}"
        ),
    }
}

/// Spawns an entity with three neighbouring components, so that every system matches something.
fn spawn(size: Size, index: usize) -> String {
    let value = |offset| format!("{} {{ x: 1.0, y: 2.0 }}", size.component(index + offset));
    format!("    world.spawn(({}));", [0, 1, 2].map(value).join(", "))
}

/// The systems in order, in nested tuples that are short enough for bevy_ecs.
fn chained(systems: &[String]) -> String {
    if let [only] = systems {
        return only.clone();
    }
    let groups =
        Vec::from_iter(systems.chunks(10).map(|group| format!("({},).chain()", group.join(", "))));
    chained(&groups)
}

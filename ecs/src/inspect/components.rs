//! Views of what the derives say about a schema's components. No view needs a world.

use alloc::format;
use alloc::string::ToString;
use core::fmt::{self, Display};

use super::labels::{infos, labels};
use super::text_table::Align::{Left, Right};
use super::text_table::{TextTable, joined};
use crate::meta::{ComponentMeta, Role};
use crate::raw::{Component, ComponentInfo, Listing, Schema, World};

/// The components and relations of a schema and its modules. It displays as a table.
#[derive(Clone, Copy)]
pub struct SchemaDescription(&'static [&'static Listing]);

/// What a component's declaration says.
///
/// ```
/// use ecs::inspect::{ComponentDescription, Layout};
///
/// #[derive(ecs::Component, Clone, Copy)]
/// struct Position { x: f32, y: f32 }
///
/// const POSITION: ComponentDescription = ComponentDescription::of::<Position>();
/// const _: () = assert!(matches!(POSITION.layout(), Layout::Split));
/// assert!(POSITION.fields().map(|field| field.name).eq(["x", "y"]));
/// ```
#[derive(Clone, Copy)]
pub struct ComponentDescription(pub(super) &'static ComponentMeta);

/// A field of a component, as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// The field's name, or its number in a tuple struct.
    pub name: &'static str,
    /// The field's type.
    pub type_name: &'static str,
}

/// How a component's values are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// In tables, as an array for each scalar.
    Split,
    /// In tables, as an array of values.
    Whole,
    /// In a sparse set of whole values.
    Sparse,
}

impl<S: Schema> World<S> {
    /// The schema's components and relations.
    pub const DESCRIPTION: SchemaDescription = SchemaDescription(S::MODULES);

    /// [`DESCRIPTION`](Self::DESCRIPTION), from a value.
    pub fn describe(&self) -> SchemaDescription {
        Self::DESCRIPTION
    }
}

impl SchemaDescription {
    /// The schema's name.
    pub const fn name(&self) -> &'static str {
        self.0[0].name
    }

    /// The schema's own components, and then the components of each module.
    #[inline]
    pub fn components(&self) -> impl Iterator<Item = ComponentDescription> + use<> {
        infos(self.0)
            .filter(|info| info.role.linking().is_none())
            .map(|info| ComponentDescription(info))
    }

    /// The names of the schema's relations, in the same order as the components.
    #[inline]
    pub fn relation_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        let relations = infos(self.0).filter(|info| info.role.linking().is_some());
        relations.map(|info| ComponentDescription(info).name())
    }
}

impl ComponentDescription {
    /// Describes the component `C`.
    pub const fn of<C: Component>() -> Self {
        Self(const { &ComponentInfo::of::<C>() }.meta())
    }

    /// The component's `name = ".."`, or else its name as it is declared: `Cooldown<T>`.
    pub const fn name(&self) -> &'static str {
        if let Some(name) = self.0.name.stable { name } else { self.0.name.written }
    }

    /// The component's [`type_name`](core::any::type_name), which has its path and its type
    /// arguments.
    #[inline]
    pub fn type_name(&self) -> &'static str {
        (self.0.type_name)()
    }

    /// The fields of a struct. An enum has none.
    #[inline]
    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field> + use<> {
        self.0.fields.iter().map(|&(name, type_name)| Field { name, type_name })
    }

    /// The layout that the component asked for, or that the library chose.
    pub const fn layout(&self) -> Layout {
        match (self.0.sparse, self.0.split) {
            (true, _) => Layout::Sparse,
            (false, true) => Layout::Split,
            (false, false) => Layout::Whole,
        }
    }

    /// The bytes that one value takes in a column.
    pub const fn size(&self) -> usize {
        self.0.row_bytes
    }

    /// Whether the component has the option `toggle`.
    pub const fn is_toggled(&self) -> bool {
        self.0.toggle
    }

    /// Whether the component has the option `track`.
    pub const fn is_tracked(&self) -> bool {
        self.0.tracked
    }

    /// Whether the component has the option `index` or `key`.
    pub const fn is_indexed(&self) -> bool {
        self.0.role.is_indexed()
    }

    /// Whether the component has the option `key`.
    pub const fn is_key(&self) -> bool {
        matches!(self.0.role, Role::Key)
    }
}

#[inline]
fn options(info: &ComponentMeta) -> impl Iterator<Item = &'static str> {
    let linking = info.role.linking();
    let ends = linking.map(|linking| (linking.many_sources, linking.many_targets));
    let all = [
        ("toggle", info.toggle),
        ("data", linking.is_some_and(|linking| linking.data)),
        ("track", info.tracked || linking.is_some_and(|linking| linking.tracked)),
        ("key", matches!(info.role, Role::Key)),
        ("index", matches!(info.role, Role::Index)),
        ("one_to_one", ends == Some((false, false))),
        ("many_to_many", ends == Some((true, true))),
        ("acyclic", linking.is_some_and(|linking| linking.acyclic)),
        ("cascade", linking.is_some_and(|linking| linking.cascade)),
    ];
    all.into_iter().filter_map(|(option, has)| has.then_some(option))
}

impl Display for SchemaDescription {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = TextTable::new([
            ("component", Left),
            ("layout", Left),
            ("bytes", Right),
            ("options", Left),
            ("fields", Left),
        ]);
        for (info, label) in infos(self.0).zip(labels(self.0)) {
            let component = ComponentDescription(info);
            let (layout, size) = match info.role.linking() {
                Some(_) => ("relation".into(), "-".into()),
                None => (component.layout().to_string(), component.size().to_string()),
            };
            let fields = component.fields().map(|it| format!("{}: {}", it.name, it.type_name));
            table.row([label, layout, size, joined(options(info), ", "), joined(fields, ", ")]);
        }
        table.fmt(f)
    }
}

impl Display for Layout {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Split => "split",
            Self::Whole => "whole",
            Self::Sparse => "sparse",
        })
    }
}

impl fmt::Debug for SchemaDescription {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.name())?;
        f.debug_list().entries(self.components()).entries(self.relation_names()).finish()
    }
}

impl fmt::Debug for ComponentDescription {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct(self.name());
        out.field("layout", &self.layout()).field("fields", &self.0.fields).finish_non_exhaustive()
    }
}

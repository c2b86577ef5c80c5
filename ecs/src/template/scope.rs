//! The names by which the text of one entity can refer to the others of its template.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use super::error::shown;
use super::reference::EntityPath;
use crate::encoding::nearest;

/// The names that every entity can use, and that no child can be given.
pub const KEYWORDS: [&str; 3] = ["self", "parent", "root"];

/// How many names an error lists.
const LISTED: usize = 8;

/// The names of one entity's children, within the scope of that entity's parent.
#[derive(Default)]
pub struct NameScope {
    pub children: BTreeSet<String>,
    pub outer: Option<Rc<Self>>,
}

impl NameScope {
    /// This scope, and then those of the entity's ancestors.
    fn outwards(&self) -> impl Iterator<Item = &Self> {
        core::iter::successors(Some(self), |scope| scope.outer.as_deref())
    }

    fn level_with(&self, name: &str) -> Option<usize> {
        self.outwards().position(|scope| scope.children.contains(name))
    }

    /// The path that a text such as `belt/knife` means. Only its first name is checked, since the
    /// children's own children are not known yet.
    pub fn resolve(&self, text: &str) -> Result<EntityPath, String> {
        // A child goes by the name of its template, which may have a `/`.
        let is_one_name = self.level_with(text).is_some();
        let (first, rest) = match text.split_once('/').filter(|_| !is_one_name) {
            Some((first, rest)) => (first, Some(rest)),
            None => (text, None),
        };
        let (up, child) = match first {
            "self" => (0, None),
            "root" => (self.outwards().count() - 1, None),
            "parent" if self.outer.is_some() => (1, None),
            "parent" => return Err("the root of a template has no `parent`".into()),
            _ => (self.level_with(first).ok_or_else(|| self.unknown(first))?, Some(first)),
        };
        let rest = rest.into_iter().flat_map(|rest| rest.split('/'));
        Ok(EntityPath { up, down: child.into_iter().chain(rest).map(String::from).collect() })
    }

    fn unknown(&self, name: &str) -> String {
        let (name, known) = (shown(name), self.outwards().flat_map(|scope| &scope.children));
        // Comparing two names takes the product of their lengths, so long names are left out.
        let known = known.map(String::as_str).filter(|name| name.len() <= 200);
        let known = Vec::from_iter(known);
        let advice = match nearest(&name, known.iter().copied()) {
            Some(near) => format!("did you mean `{}`?", shown(near)),
            None => {
                let listed = known.into_iter().take(LISTED).chain(KEYWORDS).map(shown);
                format!("write a name such as `{}`", Vec::from_iter(listed).join("`, `"))
            }
        };
        format!("no child or sibling is named `{name}`; {advice}")
    }
}

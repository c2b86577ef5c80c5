//! What a schema lists, and the checks on that.

use super::component::ComponentInfo;
use super::resource::Resource;
use crate::meta::{Diagnostic, Home, MemberInfo, Name, Rule, each, equal, propagate};

/// The members that one schema lists itself.
#[doc(hidden)]
pub struct Listing {
    pub name: &'static str,
    pub key: u64,
    pub components: &'static [ComponentInfo],
    pub resources: &'static [ResourceInfo],
}

#[doc(hidden)]
pub struct ResourceInfo {
    pub(crate) name: Name,
    home: u64,
    pub(crate) event: bool,
    pub(crate) external: bool,
    pub(crate) transient: bool,
    pub(crate) type_name: fn() -> &'static str,
    /// Whether a world can be made without a value for it.
    pub(crate) optional: bool,
}

impl ResourceInfo {
    pub const fn of<R: Resource>(has_default: bool) -> Self {
        Self {
            name: R::NAME,
            home: R::Home::KEY,
            event: R::EVENT,
            external: R::EXTERNAL,
            transient: R::TRANSIENT,
            type_name: R::TYPE_NAME,
            optional: has_default || R::EXTERNAL,
        }
    }
}

impl Listing {
    /// How many components, and how many resources, come before the `n`th of `modules`.
    pub const fn base(modules: &[&Self], n: usize) -> (usize, usize) {
        let mut base = (0, 0);
        each!(module in modules.split_at(n).0 => {
            base = (base.0 + module.components.len(), base.1 + module.resources.len());
        });
        base
    }

    /// Whether any of `modules` lists a member that isn't placed. Of a generic one, it can only
    /// tell whether some instance is listed.
    pub(crate) const fn any_lists(modules: &[&Self], member: &MemberInfo) -> bool {
        each!(module in modules => if member.resource {
            each!(resource in module.resources => if resource.event == member.event && member.is_named(&resource.name) {
                return true;
            });
        } else {
            each!(component in module.components => if member.is_named(&component.name) {
                return true;
            });
        });
        false
    }

    pub(crate) const fn any_has_events(modules: &[&Self]) -> bool {
        each!(module in modules => {
            each!(resource in module.resources => if resource.event {
                return true;
            });
        });
        false
    }

    const fn kind(&self, at: usize) -> &'static str {
        match at.checked_sub(self.components.len()) {
            None if self.components[at].role.linking().is_some() => "relation",
            None => "component",
            Some(at) if self.resources[at].event => "event",
            Some(_) => "resource",
        }
    }

    const fn len(&self) -> usize {
        self.components.len() + self.resources.len()
    }

    /// The name and home of a member: components first, then resources.
    const fn member(&self, at: usize) -> (&Name, u64) {
        if at < self.components.len() {
            (&self.components[at].name, self.components[at].home)
        } else {
            let resource = &self.resources[at - self.components.len()];
            (&resource.name, resource.home)
        }
    }
}

/// Judges the schema whose listing is first in `modules`. The error blames one of its own
/// members or, counting on from those, an included module.
pub const fn check_schema(modules: &[&Listing], rules: Nested<'_>) -> Option<Diagnostic> {
    propagate!(check_listings(modules));
    propagate!(check_rules(modules, rules, false));
    propagate!(check_rules(modules, rules, true));
    // Rules without indices must never reach a world, even if no position is found.
    each!(module in rules => {
        each!(component in module => if matches!(component, [rule, ..] if !rule.other.has_index()) {
            return Some(Diagnostic::new(&["a `requires` or `excludes` names a component that this schema lacks"]));
        });
    });
    None
}

/// A module's rules aren't placed if one names a component that the schema lacks. Where that
/// can't be told by name, it is a `generic` one.
const fn check_rules(modules: &[&Listing], rules: Nested<'_>, generic: bool) -> Option<Diagnostic> {
    let mut m = 0;
    each!(module in rules => {
        let mut at = 0;
        each!(component in module => {
            each!(Rule { subject, other, requires } in component => {
                let suspect = generic && !other.is_known();
                if !other.has_index() && (suspect || !Listing::any_lists(modules, other)) {
                    let verb = if *requires { "` requires `" } else { "` excludes `" };
                    let error = Diagnostic::new(&[
                        "`", subject.name, verb, other.name, "`, which the schema `", modules[0].name,
                        "` lacks; add it to `components(..)`, or its module to `include(..)`",
                    ]);
                    return Some(error.at(if m == 0 { at } else { modules[0].len() + m - 1 }));
                }
            });
            at += 1;
        });
        m += 1;
    });
    None
}

/// The part of [`check_schema`] that is about homes and stable names.
pub const fn check_listings(modules: &[&Listing]) -> Option<Diagnostic> {
    let own = modules[0].len();
    let mut m = 0;
    while m < modules.len() {
        let module = modules[m];
        let mut at = 0;
        while at < module.len() {
            let position = if m == 0 { at } else { own + m - 1 };
            let (name, home) = module.member(at);
            if m != 0 && home != module.key {
                let kind = module.kind(at);
                let error = Diagnostic::new(&[
                    "`",
                    module.name,
                    "` is included as a module, so its member `",
                    name.written,
                    "` must name it: add `#[",
                    kind,
                    "(module = ",
                    module.name,
                    ")]`",
                ]);
                return Some(error.at(position));
            }
            if let Some(stable) = name.stable
                && let Some(other) = namesake(modules, (m, at), stable)
            {
                let error = Diagnostic::new(&[
                    "`",
                    other.written,
                    "` and `",
                    name.written,
                    "` both have the stable name \"",
                    stable,
                    "\"; give one of them another `name = \"..\"`",
                ]);
                return Some(error.at(position));
            }
            at += 1;
        }
        m += 1;
    }
    None
}

/// A member that clashes with the explicit name of the one at `position`. Two default
/// names never clash, since they are told apart by module and type arguments.
const fn namesake<'a>(
    modules: &[&'a Listing],
    position: (usize, usize),
    stable: &str,
) -> Option<&'a Name> {
    let mut m = 0;
    while m < modules.len() {
        let (mut at, len) = (0, modules[m].len());
        while at < len {
            let (name, _) = modules[m].member(at);
            let earlier = m < position.0 || m == position.0 && at < position.1;
            let clashes = match name.stable {
                Some(other) => earlier && equal(other, stable),
                None => equal(name.written, stable),
            };
            if clashes {
                return Some(name);
            }
            at += 1;
        }
        m += 1;
    }
    None
}

/// The rules of each component of each module.
type Nested<'a> = &'a [&'a [&'a [Rule]]];

#[doc(hidden)]
pub const fn count_rules(modules: Nested<'_>) -> usize {
    let mut count = 0;
    each!(module in modules => { each!(rules in module => count += rules.len()); });
    count
}

#[doc(hidden)]
pub const fn join_rules<const N: usize>(modules: Nested<'_>) -> [Rule; N] {
    let nothing = MemberInfo::new(Name { written: "", stable: None, key: 0 }, 0, false, false);
    let mut joined = [Rule { subject: nothing, other: nothing, requires: false }; N];
    let mut at = 0;
    each!(module in modules => {
        each!(rules in module => {
            each!(rule in rules => {
                joined[at] = *rule;
                at += 1;
            });
        });
    });
    joined
}

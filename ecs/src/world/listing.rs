//! The compile-time checks on what a schema lists.

use crate::meta::{Diagnostic, MemberInfo, Name, Rule, VTables, any, each, equal, propagate};
use crate::raw::{Codecs, Listing, Schema};

impl Listing {
    /// Whether any of `modules` lists `member`, which has no index. For a generic member, any
    /// instance of the type counts.
    pub(crate) const fn any_lists(modules: &[&Self], member: &MemberInfo) -> bool {
        any!(module in modules => if member.resource {
            any!(resource in module.resources => resource.event == member.event && member.is_named(&resource.name))
        } else {
            any!(component in module.components => member.is_named(&component.meta().name))
        })
    }

    const fn kind(&self, at: usize) -> &'static str {
        match at.checked_sub(self.components.len()) {
            None if self.components[at].meta().role.linking().is_some() => "relation",
            None => "component",
            Some(at) if self.resources[at].event => "event",
            Some(_) => "resource",
        }
    }

    const fn len(&self) -> usize {
        self.components.len() + self.resources.len()
    }

    /// The name and the home of a member. `at` counts the components, and then the resources.
    const fn member(&self, at: usize) -> (&Name, u64) {
        if at < self.components.len() {
            (&self.components[at].meta().name, self.components[at].meta().home)
        } else {
            let resource = &self.resources[at - self.components.len()];
            (&resource.name, resource.home)
        }
    }
}

impl<C, R> VTables<C, R> {
    /// The name and the kind of a schema's first member that needs an entry and has none.
    /// Relations without data and external resources never need one.
    pub(crate) const fn first_lacking(
        tables: &[Self],
        mut modules: &[&Listing],
        exempt_transient: bool,
    ) -> Option<(&'static str, &'static str)> {
        each!(table in tables => {
            let (module, mut at) = (modules[0], 0);
            modules = modules.split_at(1).1;
            each!(info in module.components => {
                let info = info.meta();
                let is_exempt = matches!(info.role.linking(), Some(it) if !it.data) || exempt_transient && info.transient;
                if table.components[at].is_none() && !is_exempt {
                    return Some((info.name.written, module.kind(at)));
                }
                at += 1;
            });
            at = 0;
            each!(info in module.resources => {
                let is_exempt = info.external || exempt_transient && info.transient;
                if table.resources[at].is_none() && !is_exempt {
                    return Some((info.name.written, if info.event { "event" } else { "resource" }));
                }
                at += 1;
            });
        });
        None
    }
}

/// Checks the schema whose listing is first in `modules`. The diagnostic's position counts through
/// the schema's own members, and then through the modules that it includes.
pub const fn check_schema(modules: &[&Listing], rules: NestedRules<'_>) -> Option<Diagnostic> {
    if any!(module in modules.split_at(1).1 => check_module(module).is_some()) {
        // That module's own gate has the error.
        return None;
    }
    propagate!(check_names(modules));
    propagate!(check_rules(modules, rules, false));
    propagate!(check_rules(modules, rules, true));
    // Rules without indices must never reach a world, even if the member at fault wasn't found.
    each!(module in rules => {
        each!(component in module => if matches!(component, [rule, ..] if !rule.other.has_index()) {
            return Some(Diagnostic::new("a `requires` or `excludes` names a component that this schema lacks"));
        });
    });
    None
}

/// Finds the rule that names a component which the schema lacks. No rule in that rule's module then
/// has indices. With `generic`, any generic component is taken to be the missing one, since
/// its instances can't be told apart by name.
const fn check_rules(
    modules: &[&Listing],
    rules: NestedRules<'_>,
    generic: bool,
) -> Option<Diagnostic> {
    let mut m = 0;
    each!(module in rules => {
        let mut at = 0;
        each!(component in module => {
            each!(rule @ Rule { subject, other, .. } in component => {
                let suspect = generic && !other.is_known();
                if !other.has_index() && (suspect || !Listing::any_lists(modules, other)) {
                    let error = Diagnostic::format(
                        "`{}` {} `{}`, which the schema `{}` lacks; add it to `components(..)`, or its module to `include(..)`",
                        &[subject.name, rule.verb(), other.name, modules[0].name],
                    );
                    return Some(error.at(if m == 0 { at } else { modules[0].len() + m - 1 }));
                }
            });
            at += 1;
        });
        m += 1;
    });
    None
}

/// Whether the members' homes or stable names have a mistake.
pub const fn check_listings(modules: &[&Listing]) -> Option<Diagnostic> {
    each!(module in modules.split_at(1).1 => propagate!(check_module(module)));
    check_names(modules)
}

/// Checks that each member of a module that is included names that module as its home.
pub const fn check_module(module: &Listing) -> Option<Diagnostic> {
    let mut at = 0;
    while at < module.len() {
        let (name, home) = module.member(at);
        if home != module.key {
            return Some(Diagnostic::format(
                "`{}` is included as a module, so its member `{}` must name it: add `#[{}(module = {})]`",
                &[module.name, name.written, module.kind(at), module.name],
            ));
        }
        at += 1;
    }
    None
}

const fn check_names(modules: &[&Listing]) -> Option<Diagnostic> {
    let own = modules[0].len();
    let mut m = 0;
    while m < modules.len() {
        let module = modules[m];
        let mut at = 0;
        while at < module.len() {
            let position = if m == 0 { at } else { own + m - 1 };
            let (name, _) = module.member(at);
            if let Some(stable) = name.stable
                && let Some(other) = name_clash(modules, (m, at), stable)
            {
                let error = Diagnostic::format(
                    "`{}` and `{}` both have the stable name \"{}\"; give one of them another `name = \"..\"`",
                    &[other.written, name.written, stable],
                );
                return Some(error.at(position));
            }
            if !name.earlier.is_empty()
                && let Some(error) = check_earlier_names(modules, (m, at))
            {
                return Some(error.at(position));
            }
            at += 1;
        }
        m += 1;
    }
    None
}

/// A member whose name clashes with `stable`, the explicit name of the member at `position`. Two
/// default names never clash, since they are told apart by module and type arguments.
const fn name_clash<'a>(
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

/// Checks that no other member of its kind has, or had, a name that the member at `position` had.
const fn check_earlier_names(modules: &[&Listing], position: (usize, usize)) -> Option<Diagnostic> {
    let (name, _) = modules[position.0].member(position.1);
    let kind = modules[position.0].kind(position.1);
    let mut m = 0;
    each!(module in modules => {
        let mut at = 0;
        while at < module.len() {
            let (other, _) = module.member(at);
            let is_rival = (m != position.0 || at != position.1) && equal(module.kind(at), kind);
            let current = if let Some(stable) = other.stable { stable } else { other.written };
            each!(earlier in name.earlier => if is_rival {
                if any!(claimed in other.earlier => equal(claimed, earlier)) {
                    return Some(Diagnostic::format(
                        "`{}` and `{}` both have `was = \"{}\"`, so data under that name could be either's; remove one",
                        &[name.written, other.written, earlier],
                    ));
                } else if equal(current, earlier) {
                    return Some(Diagnostic::format(
                        "`{}` has `was = \"{}\"`, which is the stable name of `{}`; give `{}` another `name = \"..\"`",
                        &[name.written, earlier, other.written, other.written],
                    ));
                }
            });
            at += 1;
        }
        m += 1;
    });
    None
}

/// The rules of each component of each module.
type NestedRules<'a> = &'a [&'a [&'a [Rule]]];

#[doc(hidden)]
pub const fn count_rules(modules: NestedRules<'_>) -> usize {
    let mut count = 0;
    each!(module in modules => { each!(rules in module => count += rules.len()); });
    count
}

#[doc(hidden)]
pub const fn join_rules<const N: usize>(modules: NestedRules<'_>) -> [Rule; N] {
    let nothing =
        MemberInfo::new(Name { written: "", stable: None, earlier: &[], key: 0 }, 0, false, false);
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

/// Checks that a world of this schema can be saved and loaded. The derive calls it in the constant
/// `CODECS`, which only a program that saves evaluates. So there is one error, in the user's file.
pub const fn check_codecs<S: Schema>(codecs: &[Codecs]) -> Option<Diagnostic> {
    if let Some((name, kind)) = VTables::first_lacking(codecs, S::MODULES, true) {
        return Some(Diagnostic::format(
            "`{}` can't be saved; derive `Serialize` and `Deserialize` for it, or leave it out with `#[{}(transient)]`",
            &[name, kind],
        ));
    }
    each!(rule in S::RULES => if rule.requires
        && is_transient::<S>(rule.other.index())
        && !is_transient::<S>(rule.subject.index())
    {
        return Some(Diagnostic::format(
            "`{}` requires `{}`, which is transient, so no save with it could be loaded; save both, or neither",
            &[rule.subject.name, rule.other.name],
        ));
    });
    None
}

const fn is_transient<S: Schema>(mut component: usize) -> bool {
    each!(module in S::MODULES => match component.checked_sub(module.components.len()) {
        Some(rest) => component = rest,
        None => return module.components[component].meta().transient,
    });
    false
}

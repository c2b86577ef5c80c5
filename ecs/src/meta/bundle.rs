//! What a bundle holds, and whether the bundle can be spawned.

use super::diagnostic::{Diagnostic, any, each, propagate};
use super::member::{DISABLED, MemberInfo, Role};
use super::rules::Rule;

/// The components of a bundle.
#[doc(hidden)]
pub enum BundleInfo {
    One {
        member: MemberInfo,
        enabled: bool,
        sparse: bool,
        tracked: bool,
        /// Whether a removal can return the value, although the journal may keep it too.
        returnable: bool,
    },
    Group(&'static [&'static BundleInfo]),
    Optional(&'static BundleInfo),
}

/// The call that a bundle is given to.
#[derive(Clone, Copy)]
pub enum BundleUse {
    /// The entity may have more components, so only the run-time check can apply the rules.
    Insert,
    /// The call can return an error, so only a certain breach of a rule fails the build.
    TrySpawn,
    /// The call can't return an error, so any possible breach fails the build.
    Spawn,
}

#[derive(Clone, Copy)]
struct BundlePart {
    member: MemberInfo,
    enabled: bool,
    /// The range of parts in this part's innermost `Option`. If any part in the range is present,
    /// so is this part.
    scope: (usize, usize),
}

impl BundlePart {
    const fn comes_with(&self, position: usize) -> bool {
        self.scope.0 <= position && position < self.scope.1
    }
}

/// The components of a bundle that are there, given a bit for each `Option` as in
/// [`BundleInfo::for_each`].
#[derive(Clone, Copy)]
pub struct Parts<'a>(pub &'a BundleInfo, pub u64);

impl<'a> Parts<'a> {
    pub const NONE: Self = Self(&BundleInfo::Group(&[]), 0);

    /// Every component of a bundle, also those in `Option`s.
    pub const fn all(bundle: &'a BundleInfo) -> Self {
        Self(bundle, u64::MAX)
    }

    pub fn for_each(self, visit: &mut dyn FnMut(usize)) {
        self.0.for_each(&mut { self.1 }, &mut |component, _| visit(component));
    }

    /// Whether a component starts enabled, if it is there.
    pub fn find(self, wanted: usize) -> Option<bool> {
        let mut found = None;
        self.0.for_each(&mut { self.1 }, &mut |component, enabled| {
            found = found.or((component == wanted).then_some(enabled));
        });
        found
    }

    /// The first component that passes a test.
    pub fn first(self, test: impl Fn(usize) -> bool) -> Option<usize> {
        let mut found = None;
        self.for_each(&mut |component| found = found.or(test(component).then_some(component)));
        found
    }
}

impl BundleInfo {
    const MAX_PARTS: usize = 256;

    const fn children(&self) -> &[&'static Self] {
        match self {
            Self::One { .. } => &[],
            Self::Group(list) => list,
            Self::Optional(inner) => core::slice::from_ref(inner),
        }
    }

    /// The number of components, and of `Option`s.
    pub(crate) const fn counts(&self) -> (usize, usize) {
        let mut parts = matches!(self, Self::One { .. }) as usize;
        let mut options = matches!(self, Self::Optional(_)) as usize;
        each!(child in self.children() => {
            let counts = child.counts();
            parts += counts.0;
            options += counts.1;
        });
        (parts, options)
    }

    /// Whether every part always goes into a plain column of one table.
    pub(crate) const fn is_plain(&self) -> bool {
        each!(child in self.children() => if !child.is_plain() {
            return false;
        });
        match self {
            Self::One { member, sparse, tracked, .. } => {
                !*sparse && !*tracked && !member.role.is_indexed() && member.states & DISABLED == 0
            }
            Self::Group(_) => true,
            Self::Optional(_) => false,
        }
    }

    pub(crate) const fn is_all_sparse(&self) -> bool {
        each!(child in self.children() => if !child.is_all_sparse() {
            return false;
        });
        !matches!(self, Self::One { sparse: false, .. })
    }

    /// The first component that a removal can't return.
    pub(crate) const fn first_unreturnable(&self) -> Option<&MemberInfo> {
        each!(child in self.children() => propagate!(child.first_unreturnable()));
        if let Self::One { member, returnable: false, .. } = self { Some(member) } else { None }
    }

    /// The first component that is a key.
    pub(crate) const fn first_key(&self) -> Option<&MemberInfo> {
        each!(child in self.children() => propagate!(child.first_key()));
        match self {
            Self::One { member, .. } if matches!(member.role, Role::Key) => Some(member),
            _ => None,
        }
    }

    /// The first component that `other` has too.
    pub(crate) const fn first_shared_with(&self, other: &Self) -> Option<&MemberInfo> {
        each!(child in self.children() => propagate!(child.first_shared_with(other)));
        match self {
            Self::One { member, .. } if other.contains(member.index()) => Some(member),
            _ => None,
        }
    }

    pub(crate) const fn contains(&self, component: usize) -> bool {
        matches!(self, Self::One { member, .. } if member.index() == component)
            || any!(child in self.children() => child.contains(component))
    }

    pub(crate) const fn has_tracked(&self) -> bool {
        matches!(self, Self::One { tracked: true, .. })
            || any!(child in self.children() => child.has_tracked())
    }

    /// The first component outside any `Option` that an entity lacks.
    pub(crate) fn first_missing(&self, has: &dyn Fn(usize) -> bool) -> Option<usize> {
        match self {
            Self::One { member, .. } => Some(member.index()).filter(|&component| !has(component)),
            Self::Group(parts) => parts.iter().find_map(|part| part.first_missing(has)),
            Self::Optional(_) => None,
        }
    }

    /// The parts that a removal takes from an entity: an `Option` counts if the entity has all of it.
    pub(crate) fn parts_held(&self, has: &dyn Fn(usize) -> bool) -> Parts<'_> {
        let mut parts = Parts(self, 0);
        self.choose(has, &mut parts.1, &mut 0);
        parts
    }

    fn choose(&self, has: &dyn Fn(usize) -> bool, choices: &mut u64, reached: &mut u32) {
        if let Self::Optional(inner) = self {
            *reached += 1;
            if inner.first_missing(has).is_some() {
                return;
            }
            *choices |= 1 << (*reached - 1);
        }
        self.children().iter().for_each(|child| child.choose(has, choices, reached));
    }

    pub(crate) const fn involves(&self, rules: &[Rule]) -> bool {
        each!(child in self.children() => if child.involves(rules) {
            return true;
        });
        matches!(self, Self::One { member, .. } if Rule::any_involves(rules, member))
    }

    pub(super) const fn fingerprint(&self, mut hash: u64) -> u64 {
        each!(child in self.children() => hash = child.fingerprint(hash));
        if let Self::One { member, .. } = self { member.fingerprint(hash) } else { hash }
    }

    pub(super) const fn nth_member(&self, skip: &mut usize) -> Option<MemberInfo> {
        each!(child in self.children() => propagate!(child.nth_member(skip)));
        if let Self::One { member, .. } = self { member.unless_skipped(skip) } else { None }
    }

    /// Visits the components that are there, with whether each starts enabled. `choices`
    /// has a bit for each `Option` that is reached, lowest first, which is set for a `Some`.
    pub(crate) fn for_each(&self, choices: &mut u64, visit: &mut dyn FnMut(usize, bool)) {
        match self {
            Self::One { member, enabled, .. } => visit(member.index(), *enabled),
            Self::Group(list) => list.iter().for_each(|part| part.for_each(choices, visit)),
            Self::Optional(inner) => {
                let some = *choices & 1 != 0;
                *choices >>= 1;
                if some {
                    inner.for_each(choices, visit);
                }
            }
        }
    }

    const fn flatten(
        &self,
        into: &mut [Option<BundlePart>],
        len: &mut usize,
        scope: (usize, usize),
    ) {
        let scope = match self {
            Self::One { member, enabled, .. } => {
                into[*len] = Some(BundlePart { member: *member, enabled: *enabled, scope });
                *len += 1;
                return;
            }
            Self::Group(_) => scope,
            Self::Optional(inner) => (*len, *len + inner.counts().0),
        };
        each!(child in self.children() => child.flatten(into, len, scope));
    }
}

/// Checks that a bundle has no component twice and, if the bundle is spawned, breaks no rule.
pub const fn check_bundle(
    bundle: &BundleInfo,
    rules: &[Rule],
    usage: BundleUse,
) -> Option<Diagnostic> {
    let (count, options) = bundle.counts();
    if count > BundleInfo::MAX_PARTS || options > u64::BITS as usize {
        return Some(Diagnostic::new("a bundle can have at most 256 components and 64 `Option`s"));
    }
    let mut parts = [None; BundleInfo::MAX_PARTS];
    bundle.flatten(&mut parts, &mut 0, (0, count));
    let parts = parts.split_at(count).0;
    let mut at = 0;
    each!(part in parts => if let Some(BundlePart { member, .. }) = part {
        if find(parts.split_at(at).0, member).is_some() {
            return Some(Diagnostic::format(
                "this bundle has `{}` twice; an entity holds one of each component, so remove one",
                &[member.name],
            ));
        }
        if matches!((member.role, usage), (Role::Key, BundleUse::Spawn)) {
            return Some(Diagnostic::format(
                "`{}` is a key, so another entity may have its value already; use `try_spawn`",
                &[member.name],
            ));
        }
        at += 1;
    });
    if !matches!(usage, BundleUse::Insert) {
        each!(rule in rules => propagate!(check_rule(rule, parts, usage)));
    }
    None
}

const fn find(parts: &[Option<BundlePart>], member: &MemberInfo) -> Option<(usize, BundlePart)> {
    let mut at = 0;
    each!(part in parts => match part {
        Some(part) if part.member.is(member) => return Some((at, *part)),
        _ => at += 1,
    });
    None
}

const fn check_rule(
    rule: &Rule,
    parts: &[Option<BundlePart>],
    usage: BundleUse,
) -> Option<Diagnostic> {
    let Some((at, subject @ BundlePart { enabled: true, .. })) = find(parts, &rule.subject) else {
        return None;
    };
    let (name, other) = (rule.subject.name, rule.other.name);
    match find(parts, &rule.other) {
        Some((_, part @ BundlePart { enabled: true, .. })) if rule.requires => {
            if part.comes_with(at) {
                return None;
            }
        }
        Some((position, part @ BundlePart { enabled: true, .. })) => {
            if part.comes_with(at) && subject.comes_with(position) {
                return Some(Diagnostic::format(
                    "`{}` excludes `{}`, but this bundle has both; remove one",
                    &[name, other],
                ));
            }
        }
        Some(_) if rule.requires => {
            return Some(Diagnostic::format(
                "`{}` requires `{}`, which this bundle starts disabled; remove its `Off`",
                &[name, other],
            ));
        }
        None if rule.requires => {
            return Some(Diagnostic::format(
                "`{}` requires `{}`, which this bundle lacks; add it",
                &[name, other],
            ));
        }
        _ => return None,
    }
    if !matches!(usage, BundleUse::Spawn) {
        return None;
    }
    Some(Diagnostic::format(
        "`{}` {} `{}`, and an `Option` in this bundle could break that; use `try_spawn`",
        &[name, rule.verb(), other],
    ))
}

//! Decoding a template's values and laying its tree out, when the first spawn needs them.

use alloc::boxed::Box;

use super::compiled::{PrototypeLink, TreePlan};
use super::reference::has_reference;
use super::{Template, TemplateParts};
use crate::encoding::{Token, ValuePart, for_each_compact_part};
use crate::error::Error;
use crate::raw::{Copying, Prefab, Schema};
use crate::save::{Record, Value};

impl<S: Schema> Template<S> {
    /// The template's own components.
    #[inline]
    pub(super) fn prefab(&self) -> Result<&Prefab<S>, Error> {
        let cache = &self.0.cache;
        cache.single.get().or_else(|| Some(cache.own.get()?)).map_or_else(|| self.make_prefab(), Ok)
    }

    #[cold]
    fn make_prefab(&self) -> Result<&Prefab<S>, Error> {
        let count = self.parts().references.len();
        let prefab = self.own().to_prefab(|value| copying(value, count))?;
        let cache = &self.0.cache;
        Ok(if self.0.is_single {
            cache.single.get_or_init(|| prefab)
        } else {
            cache.own.get_or_init(|| Box::new(prefab))
        })
    }

    /// The key of the template's prototype, by which that is found.
    #[inline]
    pub(super) fn prototype_key(&self, link: &PrototypeLink<S>) -> Result<&Prefab<S>, Error> {
        if let Some(prefab) = self.0.cache.prototype.get() {
            return Ok(prefab);
        }
        core::hint::cold_path();
        let mut record = Record::new();
        record.insert(link.key.clone());
        let prefab = Box::new(record.to_prefab(|value| copying(value, 0))?);
        Ok(self.0.cache.prototype.get_or_init(|| prefab))
    }

    #[inline]
    pub(super) fn plan(&self) -> Result<&TreePlan<S>, Error> {
        self.0.cache.plan.get().map_or_else(|| self.make_plan(), |plan| Ok(plan))
    }

    #[cold]
    fn make_plan(&self) -> Result<&TreePlan<S>, Error> {
        let plan = TreePlan::new(self).map_err(|refusal| refusal.error)?;
        // A child that can't be decoded must be found before its parent is spawned.
        let mut children = plan.nodes.iter().flat_map(|node| &node.template);
        children.try_for_each(|child| child.prefab().map(drop))?;
        Ok(self.0.cache.plan.get_or_init(|| Box::new(plan)))
    }
}

impl<S: Schema> TemplateParts<S> {
    /// Whether each instance decodes an indexed component. The values may then differ, as by a
    /// reference or a field that serde skips, so each must exist before it is checked and filed.
    pub(super) fn needs_boxing(&self) -> bool {
        self.own.iter().any(|(value, _)| {
            value.member().info().role.is_indexed()
                && !copying(value, self.references.len()).clones::<S>(value.member().index())
        })
    }
}

/// How instances get a value of a template that has so many references.
fn copying<S: Schema>(value: &Value<S>, references: usize) -> Copying {
    if has_reference(value, references) {
        Copying::Remap
    } else if may_clone(value) {
        Copying::Clone
    } else {
        Copying::Decode
    }
}

/// The types that own heap memory and share none with their clones, and those that they may hold.
const UNSHARED_TYPES: &str = "String Vec VecDeque Box Option BTreeMap BTreeSet HashMap HashSet Entity \
    bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

/// Whether a clone of a component will do for a decoded value. It won't if the component may hide an
/// `Arc`, which clones would share, or has a field that serde skips, whose default may differ each time.
fn may_clone<S: Schema>(value: &Value<S>) -> bool {
    let info = value.member().info();
    let fields = info.fields;
    let mut names =
        fields.iter().flat_map(|(_, written)| written.split(|it: char| !it.is_alphanumeric()));
    let is_unshared = |name: &str| {
        name.bytes().all(|it| it.is_ascii_digit()) || UNSHARED_TYPES.split(' ').any(|it| it == name)
    };
    if info.needs_drop() && (fields.is_empty() || !names.all(is_unshared)) {
        return false;
    }
    let (mut has_fields, mut written) = (false, 0);
    let mut count = |part: ValuePart<'_>| match part.depth {
        0 => has_fields = matches!(part.token, Token::Struct | Token::Tuple),
        1 => written += 1,
        _ => {}
    };
    let is_counted =
        value.lend(|value| for_each_compact_part(value, &mut count).is_ok()) == Ok(true);
    // A tuple struct with one field left is written as that field.
    is_counted && fields.len() <= if has_fields { written } else { 1 }
}

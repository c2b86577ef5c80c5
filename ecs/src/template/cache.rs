//! Decoding a template's values and laying its tree out, when the first spawn needs them.

use alloc::boxed::Box;

use super::Template;
use super::compiled::{PrototypeLink, TreePlan};
use super::reference::has_reference;
use crate::error::Error;
use crate::raw::{ErasedComponent, Prefab, Schema};

impl<S: Schema> Template<S> {
    /// The own components of a template that isn't [boxed](super::compiled::TemplateData::is_boxed).
    #[inline]
    pub(super) fn prefab(&self) -> Result<&Prefab<S>, Error> {
        let cache = &self.0.cache;
        cache.single.get().or_else(|| Some(cache.own.get()?)).map_or_else(|| self.make_prefab(), Ok)
    }

    #[cold]
    fn make_prefab(&self) -> Result<&Prefab<S>, Error> {
        let count = self.parts().references.len();
        let prefab = self.own().to_prefab(|value| has_reference(value, count))?;
        let cache = &self.0.cache;
        Ok(if self.0.is_single {
            cache.single.get_or_init(|| prefab)
        } else {
            cache.own.get_or_init(|| Box::new(prefab))
        })
    }

    /// The key of the template's prototype, by which that is found.
    #[inline]
    pub(super) fn prototype_key(&self, link: &PrototypeLink<S>) -> Result<&ErasedComponent, Error> {
        if let Some(key) = self.0.cache.prototype.get() {
            return Ok(key);
        }
        core::hint::cold_path();
        let key = link.key.to_component()?;
        Ok(self.0.cache.prototype.get_or_init(|| key))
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
        children.try_for_each(
            |child| if child.0.is_boxed { Ok(()) } else { child.prefab().map(drop) },
        )?;
        Ok(self.0.cache.plan.get_or_init(|| Box::new(plan)))
    }
}

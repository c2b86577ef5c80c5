//! What templates need of members and values, in order to spawn them without a catalogue.

use alloc::vec::Vec;

use super::{Record, SaveError, SaveErrorKind, Value};
use crate::encoding::Guard;
use crate::entity::Entity;
use crate::raw::{ErasedComponent, ErasedLink, Prefab, PrefabValue, Schema};

impl<S> Value<S> {
    /// It panics unless this is the value of a component.
    pub(crate) fn to_component(&self) -> Result<ErasedComponent, SaveError> {
        let decode = self.member().entry.component_codec().decode_one;
        self.read(&Guard::new(self.as_bytes().len()), decode)
    }

    /// It panics unless this is the data of a link. `remap` replaces each handle within it.
    pub(crate) fn to_link(
        &self,
        remap: &dyn Fn(Entity) -> Entity,
    ) -> Result<ErasedLink, SaveError> {
        let codec = self.member().entry.link.expect("only a relation with data has values");
        self.read(&Guard::new(self.as_bytes().len()).remapping(remap), codec.decode_one)
    }
}

impl<S: Schema> Record<S> {
    /// Its values, ready to be spawned many times. It panics if one is a key.
    pub(crate) fn to_prefab(
        &self,
        is_remapped: impl Fn(&Value<S>) -> bool,
    ) -> Result<Prefab<S>, SaveError> {
        let part = |(value, enabled): (&Value<S>, bool)| {
            // A spawn can't say why a value is refused.
            value.to_component()?;
            let component = (value.member().entry.index, enabled);
            Ok(PrefabValue::new(component, value.to_recording(), is_remapped(value)))
        };
        let parts = self.iter().map(part).collect::<Result<Vec<_>, SaveError>>()?;
        let why =
            "the `Deserialize` of a template's component has refused a value that it took before";
        Ok(Prefab::new(parts, SaveError::new(SaveErrorKind::BadValue, why).into()))
    }
}

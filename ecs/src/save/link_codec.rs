//! What saving needs to do with the data of a relation's links, for the code that doesn't know its
//! type. A function here panics if it is given the index of another relation.

use core::marker::PhantomData;

use super::codec::{AnyData, CodecResult, Saved, ValueCodec};
use super::column::{Decoder, Encoder, Saveable};
use crate::meta::Saving;
use crate::raw::{ErasedLink, IdleStorage, LinkData};

pub struct LinkCodec {
    pub(super) values: ValueCodec,
    /// The value of the link with this id.
    pub(super) value: fn(IdleStorage<'_>, usize, u32) -> &dyn AnyData,
    /// Writes the value of each cut link that some reader has yet to see.
    pub(super) encode_cuts: fn(IdleStorage<'_>, usize, &mut Encoder<'_>) -> CodecResult,
    pub(super) encode_default: fn(&mut Encoder<'_>) -> CodecResult,
    pub(super) decode_one: fn(&mut Decoder<'_>) -> CodecResult<ErasedLink>,
}

struct AsLink<R>(PhantomData<R>);

impl<R: LinkData + Saveable> Saved for AsLink<R> {
    type Value = R;
    const SAVING: Saving<R> = R::SAVING;
}

impl LinkCodec {
    pub(crate) const fn of<R: LinkData + Saveable>() -> Self {
        Self {
            values: ValueCodec::of::<AsLink<R>>(),
            value: |storage, relation, id| storage.relation_of::<R>(relation).data_at(id),
            encode_cuts: |storage, relation, to| {
                let mut cuts = storage.relation_of::<R>(relation).cuts().wanted();
                cuts.try_for_each(|cut| to.push(&cut.value.value))
            },
            encode_default: |to| to.push(&R::default()),
            decode_one: |from| from.next(&R::SAVING).map(ErasedLink::new::<R>),
        }
    }
}

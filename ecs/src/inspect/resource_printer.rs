//! Lending a resource, or the events that wait, as `Debug`.

use core::fmt::Debug;

use crate::events::Event;
use crate::raw::{CellRef, Events, Resource};
use crate::save::Queued;

/// Lends the resource if it is present, or else each event with the queue or the timer that holds it.
pub struct ResourcePrinter(pub(super) fn(CellRef<'_>, PrintItem<'_>));

type PrintItem<'a> = &'a mut dyn FnMut(&dyn Debug, Option<Queued>);

/// A resource that is `Debug`, or the hidden resource of an event that is.
#[doc(hidden)]
pub trait PrintedResource {
    const PRINTER: ResourcePrinter;
}

impl<R: Resource + Debug> PrintedResource for R {
    const PRINTER: ResourcePrinter = ResourcePrinter(|cell, print| {
        if let Some(value) = cell.value_if_present::<R>() {
            print(value, None);
        }
    });
}

impl<E: Event + Debug> PrintedResource for Events<E> {
    const PRINTER: ResourcePrinter = ResourcePrinter(|cell, print| {
        cell.value::<Self>().queued().for_each(|(event, queued)| print(event, Some(queued)));
    });
}

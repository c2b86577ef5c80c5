use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use ecs::Threading;
use ecs::prelude::*;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Metadata, Subscriber};

use super::arena::{Arena, gust, is_even, populate, slow};

/// Writes `kind name(` on entering a span, and `)` on leaving it.
#[derive(Default)]
struct Outline {
    spans: Mutex<Vec<String>>,
    text: Arc<Mutex<String>>,
}

impl Subscriber for Outline {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "ecs"
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let mut label = span.metadata().name().to_owned();
        span.record(&mut |_: &Field, name: &dyn Debug| label += &format!(" {name:?}("));
        let mut spans = self.spans.lock().unwrap();
        spans.push(label.replace('"', ""));
        Id::from_u64(spans.len() as u64)
    }

    fn enter(&self, id: &Id) {
        *self.text.lock().unwrap() += &self.spans.lock().unwrap()[id.into_u64() as usize - 1];
    }

    fn exit(&self, _: &Id) {
        self.text.lock().unwrap().push(')');
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &tracing::Event<'_>) {}
}

schedule! { Tick for Arena { update: [populate, gust, #[run_if(is_even)] slow] } }

#[test]
fn spans_nest_as_the_tick_does() {
    let (mut tick, mut world) = (Tick::new(), World::<Arena>::new());
    world.set_threading(Threading::Single);
    let outline = Outline::default();
    let text = Arc::clone(&outline.text);
    // `tracing` caches whether anyone listens, and other tests run ticks on other threads.
    // With a second subscriber about, it asks each of them, whichever thread comes first.
    let _second = tracing::Dispatch::new(Outline::default());
    tracing::subscriber::with_default(outline, || tick.run(&mut world)).unwrap();
    let systems = "system populate()system gust()system is_even()commands populate()";
    assert_eq!(*text.lock().unwrap(), format!("tick Tick(stage update({systems}))"));
    assert_eq!(world.len(), 9);
}

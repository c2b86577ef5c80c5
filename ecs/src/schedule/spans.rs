//! Spans for `tracing`, or stand-ins of no size without that feature.

#[cfg(feature = "tracing")]
#[derive(Clone)]
pub struct TraceSpan(tracing::Span);

#[cfg(not(feature = "tracing"))]
#[derive(Clone)]
pub struct TraceSpan(());

macro_rules! spans {
    ($($kind:ident $text:literal),*) => {$(
        #[inline]
        pub fn $kind(_name: &'static str) -> Self {
            cfg_select! {
                feature = "tracing" => Self(tracing::info_span!(target: "ecs", $text, name = _name)),
                _ => Self(()),
            }
        }
    )*};
}

impl TraceSpan {
    spans!(tick "tick", stage "stage", system "system", commands "commands");

    /// Whether a subscriber listens.
    #[inline(always)]
    pub fn wanted() -> bool {
        cfg_select! {
            feature = "tracing" => tracing::span_enabled!(target: "ecs", tracing::Level::INFO),
            _ => false,
        }
    }

    /// Puts this thread in the span, until the result is dropped.
    #[inline(always)]
    pub fn entered(self) -> impl Sized {
        cfg_select! {
            feature = "tracing" => self.0.entered(),
            _ => self,
        }
    }
}

pub use crate::progress::{ANY_VALUE, state_value};
pub use crate::schedule::{StatePattern, in_state};

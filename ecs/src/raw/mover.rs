//! Movers.

use crate::meta::VTables;

#[doc(hidden)]
pub type Movers = VTables<()>;

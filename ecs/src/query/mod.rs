//! Finding the entities that match some terms and filters, and lending their components.

mod sorted;

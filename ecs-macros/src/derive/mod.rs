//! A module for each derive, and private modules for the parts that several derives share.

pub mod bundle;
pub mod component;
pub mod event;
pub mod query_data;
pub mod relation;
pub mod resource;
pub mod schema;
pub mod split;
pub mod system_param;

mod composite;
mod layout_facts;
mod member;
mod observers;
mod param_generics;
mod scalars;

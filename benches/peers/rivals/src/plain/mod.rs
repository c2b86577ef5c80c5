//! Hand-written `Vec`s that do one workload and nothing else: the practical limit.

mod loops;
mod structural;

use harness::{Contender, Workload, size};

pub fn contenders(workload: Workload) -> Vec<Contender> {
    vec![match workload {
        Workload::SimpleInsert => structural::simple_insert(),
        Workload::SimpleIter => loops::simple_iter(size::ENTITIES),
        Workload::FragIter => loops::frag_iter(),
        Workload::Schedule => loops::schedule(),
        Workload::HeavyCompute => loops::heavy_compute(),
        Workload::AddRemove => structural::add_remove(),
        Workload::SimpleIterMillion => loops::simple_iter(size::MILLION),
        Workload::HotField => loops::hot_field(),
        Workload::Steer => loops::steer_fields(),
        Workload::Bounce => loops::bounce_fields(),
        Workload::SteerGlam => loops::steer_vectors(),
        Workload::MoveTransform => loops::transform(),
        Workload::OpaqueCall => loops::opaque_call(),
        Workload::RandomGet => structural::random_get(),
        Workload::Churn => structural::churn(),
        Workload::ManySystems => loops::many_systems(),
        Workload::Commands => structural::commands(),
        _ => return Vec::new(),
    }]
}

//! Panics while a variant of a derived enum is in hand, and while items are cloned or compared.

use ecs::prelude::*;
use ecs::{CompareGuards, Satisfies};

use super::fuse::{Site, trip};
use super::game::*;
use super::inject::Leaves::{AllOrNothing, AnyPart};
use super::inject::inject;

impl CompareGuards for Tabled {}

#[derive(QueryData)]
enum Held<'a> {
    Sparse(Ref<'a, Sparse>, Mut<'a, Tracked>),
    Split(Mut<'a, Twins>, Mut<'a, Tracked>),
    Bare(Mut<'a, Tabled>),
}

fn rewrite(held: Held, site: Site) {
    match held {
        Held::Sparse(sparse, mut tracked) => *tracked = Tracked::of(sparse.number() + 1),
        Held::Split(mut twins, mut tracked) => {
            *twins = Twins(9, 9);
            *tracked = Tracked::of(9);
        }
        Held::Bare(mut tabled) => *tabled = Tabled::of(9),
    }
    trip(site);
}

#[system]
fn rewrite_the_changed(held: Held, changed: Satisfies<Changed<Tracked>>) {
    if *changed {
        rewrite(held, Site::System);
    }
}

#[test]
fn a_panic_with_a_variant_in_hand_loses_no_change() {
    inject(AnyPart, &[Site::Closure, Site::Drop], |it| {
        it.world.query::<Held>().for_each(|held| rewrite(held, Site::Closure));
    });
    inject(AnyPart, &[Site::Closure, Site::Drop], |it| {
        it.world.query::<Held>().iter_mut().for_each(|held| rewrite(held, Site::Closure));
    });
    inject(AnyPart, &[Site::System, Site::Drop], |it| it.world.run::<rewrite_the_changed>());
}

#[test]
fn a_panic_in_a_clone_or_a_comparison_changes_nothing() {
    inject(AllOrNothing, &[Site::Clone, Site::Drop], |it| {
        let query = it.world.query::<(&mut Tabled, Option<&Tracked>)>();
        query.as_readonly().iter().cloned().for_each(drop);
    });
    inject(AllOrNothing, &[Site::Eq], |it| {
        it.world.get::<Tabled>(it.parent) == it.world.get::<Tabled>(it.child)
    });
}

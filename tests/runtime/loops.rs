//! A `for` loop over a query, which `#[system]` rewrites, does what it says. So does `fold`.

use ecs::prelude::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(split, track)]
struct Count(u32, u8);
#[derive(Component)]
#[component(toggle)]
struct Lit;
#[derive(Component)]
#[component(sparse)]
struct Rare(u32);
#[derive(Component)]
struct Late;
#[derive(Resource, Default)]
struct Log(Vec<u32>);

#[derive(Schema)]
#[schema(components(Count, Lit, Rare, Late), resources(Log))]
struct Game;

/// The numbers up to 300 in order, over two tables. A seventh are unlit, and a third are rare.
fn world() -> World<Game> {
    let mut world = World::<Game>::new();
    for n in 0..300 {
        let rare = (n % 3 == 0).then_some(Rare(n));
        let entity = world.spawn((Count(n, 0), Lit, rare, (n >= 150).then_some(Late)));
        world.set_enabled::<Lit>(entity, n % 7 != 0).unwrap();
    }
    world
}

fn visits(world: &World<Game>) -> Vec<u8> {
    world.view::<&Count>().iter().map(|count| count.1).collect()
}

fn once_where(visited: impl Fn(u32) -> bool) -> Vec<u8> {
    (0..300).map(|n| visited(n).into()).collect()
}

macro_rules! leave_if {
    ($done:expr) => {
        if $done {
            break;
        }
    };
}

#[system]
fn until(In(last): In<u32>, mut all: Query<&mut Count>) {
    for mut count in &mut all {
        if count.0 % 2 == 1 {
            continue;
        }
        count.1 += 1;
        leave_if!(count.0 + 1 >= last);
    }
}

#[test]
fn break_and_continue_work_at_the_edges_of_blocks_and_tables() {
    for last in [0, 62, 64, 128, 148, 150, 298, 1000] {
        let mut world = world();
        world.run_with::<until>(last);
        assert_eq!(visits(&world), once_where(|n| n % 2 == 0 && n <= last), "until {last}");
    }
}

#[system]
fn pairs(all: Query<&Count>, lit: Query<&Count, With<Lit>>) -> Vec<(u32, u32)> {
    let mut found = Vec::new();
    'outer: for first in all.iter() {
        'inner: for second in lit.iter() {
            match (first.0, second.0) {
                (63, _) => continue 'outer,
                (66, _) => break 'outer,
                (.., 200) => break 'inner,
                (62.., 199) => found.push((first.0, second.0)),
                _ => continue 'inner,
            }
        }
    }
    found
}

#[test]
fn labels_name_the_loops_that_they_are_on() {
    assert_eq!(world().run_with::<pairs>(()), [(62, 199), (64, 199), (65, 199)]);
}

#[system]
fn search(In(wanted): In<u32>, mut all: Query<&mut Count>) -> Result<u32, String> {
    for mut count in all.iter_mut() {
        count.1 += 1;
        u8::try_from(count.0).map_err(|_| format!("{} is too large", count.0))?;
        if count.0 == wanted {
            return Ok(wanted);
        }
    }
    Ok(0)
}

#[test]
fn return_and_the_question_mark_keep_the_last_rows_writes() {
    let (mut found, mut failed) = (world(), world());
    assert_eq!(found.run_with::<search>(70), Ok(70));
    assert_eq!(visits(&found), once_where(|n| n <= 70));
    assert_eq!(failed.run_with::<search>(299), Err("256 is too large".into()));
    assert_eq!(visits(&failed), once_where(|n| n <= 256));
}

#[derive(SystemParam)]
#[allow(clippy::type_complexity)]
struct Both<'a> {
    set: ParamSet<'a, (Query<'a, &'static Count>, Query<'a, (Entity, &'static mut Count)>)>,
    list: Local<'a, Vec<u32>>,
}

/// Each of these compiled as a plain `for`.
#[system]
fn oddities(mut both: Both, mut log: ResMut<Log>, all: Query<&Rare>) -> Vec<String> {
    struct Unit;
    impl Drop for Unit {
        fn drop(&mut self) {}
    }
    let (mut names, name, _unit) = (Vec::new(), String::from("moved"), Unit);
    for count in both.set.p0() {
        if count.0 == 5 {
            names.push(name);
            break;
        }
    }
    let guards: Vec<_> = {
        let mut guards = Vec::new();
        for Rare(n) in all.iter().map(Ref::into_inner) {
            guards.push(*n);
        }
        guards
    };
    let mut query = both.set.p1();
    let mut held = Vec::new();
    for (_, count) in query.iter_mut() {
        held.push(count);
    }
    held.iter_mut().for_each(|count| count.1 += 1);
    drop(held);
    both.list.extend([1, 2]);
    for n in both.list.iter() {
        log.0.push(*n);
    }
    let mut sum = || {
        #[allow(unused_variables)]
        for rare in &all {}
        match guards.len() {
            0 => {}
            _ => {
                for rare in all.iter() {
                    log.0[0] += rare.0
                }
            }
        }
    };
    sum();
    let all = (0..2).map(|_| Default::default());
    for n in all {
        names.push(n);
    }
    names
}

#[test]
fn the_body_and_its_surroundings_mean_what_they_did() {
    let mut world = world();
    assert_eq!(world.run_with::<oddities>(()), ["moved", "", ""]);
    assert_eq!(world.resource::<Log>().0, [1 + (0..300).step_by(3).sum::<u32>(), 2]);
    assert_eq!(visits(&world), once_where(|_| true));
}

#[system]
fn hoard(all: Query<&mut Count>) {
    let mut held = Vec::new();
    for count in all {
        held.push(count);
    }
    held.iter_mut().for_each(|count| count.1 += 1);
}

#[system]
fn through_the_world(world: &mut World<Game>) {
    for count in world.query_filtered::<&mut Count, With<Lit>>().blocks_mut() {
        count.1.iter_mut().for_each(|visits| *visits += 1);
    }
}

#[test]
fn guards_outlive_their_turn_and_blocks_are_looped_over_too() {
    let mut world = world();
    world.run::<hoard>().unwrap();
    world.run::<through_the_world>().unwrap();
    assert_eq!(visits(&world), Vec::from_iter((0..300).map(|n| 1 + u8::from(n % 7 != 0))));
}

#[test]
fn a_fold_gives_what_next_would_have_under_every_filter() {
    macro_rules! check {
        ($($terms:ty, $filter:ty, $number:expr;)*) => {$({
            let world = world();
            let query = world.view_filtered::<$terms, $filter>();
            for skipped in [0, 1, 54, 55, 64, 65, 100, 150, 299, 300] {
                let mut rest = query.iter();
                (0..skipped).for_each(|_| _ = rest.next());
                let (mut stepped, mut folded) = (rest.clone(), Vec::new());
                rest.for_each(|item| folded.push($number(item)));
                let stepped = Vec::from_iter(std::iter::from_fn(|| stepped.next()).map($number));
                assert_eq!(folded, stepped, "{} after {skipped}", stringify!($terms, $filter));
                assert!(skipped != 0 || folded.len() > 40);
            }
        })*};
    }
    let (count, rare) = (|it: Ref<Count>| it.0, |it: Ref<Rare>| it.0);
    check! {
        &Count, (), count;
        &Count, With<Lit>, count;
        &Count, Without<Lit>, count;
        &Count, (Without<Rare>, With<Late>), count;
        &Count, With<Rare>, count;
        &Rare, (), rare;
    }
}

#[system]
fn up_to_100(mut all: Query<&mut Count, With<Lit>>) {
    for count in all.iter_mut() {
        leave_if!(count.0 == 100);
    }
}

#[system]
fn multiples_of_50(mut all: Query<Mut<Count>>) {
    all.iter_mut().filter(|count| count.0 % 50 == 0).for_each(|mut count| count.1 += 1);
}

#[system]
fn multiples_of_60(mut count: Mut<Count>, _: With<Lit>) {
    if count.0.is_multiple_of(60) {
        count.1 += 1;
    }
}

#[system]
fn note_changes(count: &Count, _: Changed<Count>, mut log: ResMut<Log>) {
    log.0.push(count.0);
}

#[test]
fn only_the_rows_that_were_lent_count_as_changed() {
    schedule! { Watch for Game { update: [note_changes] } }
    let (mut world, mut watch) = (world(), Watch::new());
    let mut changed = |world: &mut World<Game>| {
        watch.run(world).unwrap();
        std::mem::take(&mut world.resource_mut::<Log>().0)
    };
    assert_eq!(changed(&mut world).len(), 300);
    world.run::<up_to_100>().unwrap();
    assert_eq!(changed(&mut world), Vec::from_iter((0..=100).filter(|n| n % 7 != 0)));
    world.run::<multiples_of_50>().unwrap();
    assert_eq!(changed(&mut world), [0, 50, 100, 150, 200, 250]);
    world.run::<multiples_of_60>().unwrap();
    assert_eq!(changed(&mut world), [60, 120, 180, 240]);
}

#[system]
fn reuses_its_query(mut all: Query<(Entity, &mut Count)>) {
    for (entity, count) in all.iter() {
        if count.0 == 70 {
            all.get_mut(entity).unwrap().1.1 = 1;
            break;
        }
    }
}

#[system]
fn empties_its_world(world: &mut World<Game>) {
    for count in world.query::<&Count>() {
        if count.0 == 70 {
            *world = World::new();
            return;
        }
    }
}

#[test]
fn a_loop_lets_go_of_its_source_on_the_way_out() {
    let mut world = world();
    world.run_with::<reuses_its_query>(());
    assert_eq!(visits(&world), once_where(|n| n == 70));
    world.run_with::<empties_its_world>(());
    assert!(world.is_empty());
}

macro_rules! from_fragments {
    ($sum:expr, $label:lifetime) => {
        #[system]
        fn multiplies(mut all: Query<&mut Count>) {
            let product = $sum * 10;
            for mut count in &mut all {
                count.1 = product;
            }
        }

        #[system]
        fn labelled(all: Query<&Count>) -> u32 {
            let mut total = 0;
            $label: for count in &all {
                for nth in 0..3 {
                    if nth >= count.0 {
                        continue $label;
                    }
                    total += 1;
                }
            }
            total
        }
    };
}
from_fragments!(1 + 2, 'rows);

#[test]
fn the_fragments_of_a_macro_keep_their_meaning() {
    let mut world = world();
    world.run_with::<multiplies>(());
    assert_eq!(visits(&world), [30; 300]);
    assert_eq!(world.run_with::<labelled>(()), 1 + 2 + 297 * 3);
}

type Nth<const N: usize> = Count;

#[system]
fn const_block(world: &mut World<Game>) -> u32 {
    let mut total = 0;
    for count in world.query::<&Nth<{ 1 + 1 }>>() {
        total += count.0;
    }
    total
}

#[system]
fn patterns(mut list: Local<Vec<Result<u32, u32>>>, mut log: ResMut<Log>, all: Query<&Rare>) {
    list.extend([Ok(1), Err(2)]);
    for &Ok(number) | &Err(number) in list.iter() {
        log.0.push(number);
    }
    log.0.push(all.count() as u32);
    let mut note = |all| {
        for number in all {
            log.0.push(number);
        }
    };
    note([7]);
}

#[test]
fn patterns_and_generic_arguments_are_read_as_rustc_reads_them() {
    let mut world = world();
    assert_eq!(world.run_with::<const_block>(()), (0..300).sum::<u32>());
    world.run_with::<patterns>(());
    assert_eq!(world.resource::<Log>().0, [1, 2, 100, 7]);
}

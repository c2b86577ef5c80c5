//! Saves that were cut short, damaged or written by a later release.

use ecs::prelude::*;
use ecs::save::SaveErrorKind::*;
use ecs::save::Unknown;

use super::forged::seal;
use super::forms::{FORMS, Form, refusal};
use super::game::*;

/// A small world that has something of every kind, with its schedule's progress.
pub fn sample() -> World<Game> {
    let (mut world, mut tick) = played(0, 0);
    tick.set_enabled(Tick::UPDATE, false);
    let at = Position { x: 1.5, y: -2.0 };
    let [gone, a, b] = [0, 1, 1].map(|team| world.spawn((at, Team(team), Aura("é".into()))));
    let c = world.try_spawn((Slug("s1".into()), Off(Fuse(2)), Foe(a), Ghost)).unwrap();
    world.insert(b, (Poison(3), Name("b".into()))).unwrap();
    world.link::<ChildOf>(b, a).and(world.link::<ChildOf>(c, b)).unwrap();
    world.link::<Likes>(a, b).and(world.link::<Wields>(a, c)).unwrap();
    world.timers().repeat(Delay::ticks(2).owned_by(a), Hit(1)).unwrap();
    (0..4).for_each(|n| world.send(Hit(n)).unwrap());
    tick.run(&mut world).unwrap();
    world.despawn(gone).unwrap();
    world.resource_mut::<Log>().0.clear();
    tick.set_enabled(Tick::UPDATE, true);
    tick.record_progress(&mut world).unwrap();
    world
}

#[test]
fn a_save_that_is_cut_at_any_length_is_called_truncated() {
    for form in FORMS {
        let file = form.save(&sample());
        for len in 0..file.len() {
            let error = refusal(form.open::<Game>(&file[..len]));
            assert_eq!(error.kind(), Truncated, "{form:?} at {len}: {error}");
        }
    }
}

#[test]
fn any_flipped_bit_of_the_compact_form_is_refused_and_the_world_is_untouched() {
    let (file, (mut world, _)) = (sample().to_bytes().unwrap(), played(1, 5));
    let before = world.to_bytes().unwrap();
    for (at, bit) in (0..file.len()).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
        let mut file = file.clone();
        file[at] ^= 1 << bit;
        let kind = if at < 8 { NotASave } else { Corrupt };
        assert_eq!(refusal(world.load(&file, Unknown::Drop)).kind(), kind, "byte {at}");
    }
    assert_eq!(world.to_bytes().unwrap(), before);
}

#[test]
fn a_flipped_byte_of_text_is_refused_unless_it_means_the_same() {
    let world = sample();
    for form in [Form::Json, Form::Ron] {
        let file = form.save(&world);
        for at in 0..file.len() {
            let mut file = file.clone();
            file[at] ^= 1;
            if let Ok(loaded) = form.open::<Game>(&file) {
                assert_eq!(loaded.to_bytes(), world.to_bytes(), "{form:?} at {at}");
            }
        }
    }
}

#[test]
fn a_newer_format_is_called_newer() {
    let mut file = sample().to_bytes().unwrap();
    file[8] = 3;
    seal(&mut file);
    let files = [&*file, br#"{"format": 3, "novelty": 1}"#, b"(format: 3, novelty: 1)"];
    for (form, file) in FORMS.into_iter().zip(files) {
        assert_eq!(refusal(form.open::<Game>(file)).kind(), Newer);
    }
}

#[test]
fn a_save_in_another_form_is_not_called_damaged() {
    for (written, read) in FORMS.into_iter().flat_map(|one| FORMS.map(|other| (one, other))) {
        if written != read {
            let error = refusal(read.open::<Game>(&written.save(&sample())));
            assert_eq!(error.kind(), NotASave, "{written:?} as {read:?}: {error}");
        }
    }
}

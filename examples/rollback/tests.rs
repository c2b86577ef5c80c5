use super::*;

#[test]
fn at_any_lag_both_peers_end_as_a_game_with_no_network_does() {
    for (seed, lag) in [0, 1, 6, MOST_LAG as u64].into_iter().enumerate() {
        let mut random = Random::new(seed as u64);
        let script = script(300, &mut random);
        let (mut world, mut tick) = (duel::start(), duel::Tick::new());
        for &inputs in &script {
            world.insert_resource(duel::Inputs(inputs));
            tick.run(&mut world).unwrap();
        }
        assert_ne!(duel::score(&world), [0, 0]);

        for peer in play(&script, lag, &mut random).unwrap() {
            assert_eq!(peer.world.checksum(), world.checksum(), "with a lag of {lag}");
            assert_eq!(peer.rollbacks == 0, lag == 0);
        }
    }
}

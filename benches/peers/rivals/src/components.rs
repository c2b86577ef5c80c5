//! The components, with the derive of each peer that needs one.

harness::components!(
    #[derive(bevy_ecs::component::Component, flecs_ecs::macros::Component, shipyard::Component)]
);

seq_macro::seq!(N in 0..26 {
    harness::float_components!(
        #[derive(bevy_ecs::component::Component, flecs_ecs::macros::Component, shipyard::Component)]
        { #(Fragment~N { value } within 1.0;)* }
    );
});

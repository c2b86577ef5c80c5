//! Safe code that would be unsound, and so must not compile. Each case is two doctests that
//! differ in one piece: the first fails with the code given, and its twin compiles and runs.
//! rustdoc compares the codes only under `RUSTC_BOOTSTRAP=1`.

macro_rules! cases {
    ($($name:ident: $code:literal, $before:literal [$faulty:literal | $mended:literal] $after:literal;)*) => {$(
        #[doc = concat!("```compile_fail,", $code, "\n", game!(), $before, $faulty, $after, "\n```")]
        #[doc = concat!("```\n", game!(), $before, $mended, $after, "\n```")]
        mod $name {}
    )*};
}

macro_rules! game {
    () => {
        "use ecs::prelude::*;
        #[derive(Component)] struct Health(i32);
        #[derive(Component)] struct Undead;
        #[derive(Resource, Default)] struct Score(u32);
        #[derive(Event)] struct Ping;
        #[derive(Relation)] struct ChildOf;
        #[derive(Schema)]
        #[schema(components(Health, Undead), resources(Score), events(Ping), relations(ChildOf))]
        struct Game;
        let mut world = World::<Game>::new();
        let bunny = world.spawn(Health(9));
        "
    };
}

// A bound such as `HasRelation<R>` lets inference pick the hidden type that stands for `R`.
cases! {
    filter_on_a_relations_stand_in: "E0080",
        "fn count<S: Schema + " ["ecs::HasRelation<ChildOf>" | "ecs::Has<Undead>"] ">(world: &World<S>) {
            world.view_filtered::<Entity, Without<_>>().count();
        }
        count(&world);";
    term_for_a_relations_stand_in: "E0080",
        "fn count<S: Schema + " ["ecs::HasRelation<ChildOf>" | "ecs::Has<Undead>"] ">(world: &World<S>) {
            world.view::<&_>().count();
        }
        count(&world);";
    event_queue_as_a_resource_beside_its_timers: "E0080",
        "#[system] fn both<R: ecs::Listed>(_: ResMut<R>, _: Timers<Ping>) {}
        fn queue_of<S: ecs::HasResource<R>, R: Resource>() -> Option<R> { None }
        fn run<R: ecs::Listed>(world: &mut World<Game>, _: Option<R>) where Game: ecs::HasResource<R> {
            world.run::<both<R>>().unwrap();
        }
        fn infer<S: " ["ecs::HasEvent<Ping>" | "ecs::HasResource<Score>"] ">(world: &mut World<Game>) {
            let resource = queue_of::<S, _>();
            run(world, resource);
        }
        infer::<Game>(&mut world);";
    wrapped_parameter_aliases_another: "E0080",
        "#[derive(SystemParam)] struct Wrapper<P>(P);
        #[system] fn both(_: Wrapper<" ["ResMut" | "Res"] "<Score>>, _: Res<Score>) {}";
    wrapped_parameter_is_a_term: "E0080",
        "#[derive(SystemParam)] struct Wrapper<P>(P);
        #[system] fn heal(_: Wrapper<" ["&mut Health" | "Query<&mut Health>"] ">) {}
        world.run::<heal>().unwrap();";
    filter_in_a_generic_parameter: "E0080",
        "#[derive(SystemParam)]
        struct Claim<'a, C: Component> { score: Res<'a, Score>, only: " ["With<C>" | "Query<'a, (), With<C>>"] " }
        #[system] fn heal<C: Component>(_: &mut Health, _: Claim<C>) {}
        world.run::<heal<Undead>>().unwrap();";
}

// The variants of a derived enum.
cases! {
    variant_borrows_twice: "E0080",
        "#[derive(QueryData)]
        enum Item<'a> { Dead(Ref<'a, Undead>), Alive(" ["Mut" | "Ref"] "<'a, Health>, Ref<'a, Health>) }
        world.query::<Item>().count();";
    later_variant_aliases_another_term: "E0080",
        "#[derive(QueryData)] enum Item<'a> { Dead(Ref<'a, Undead>), Alive(Mut<'a, Health>) }
        world.query::<(Item, Option<&" ["Health" | "Undead"] ">)>().count();";
    nested_variant_reads_what_another_row_writes: "E0080",
        "#[derive(QueryData)]
        enum Inner<'a> { Parent(Option<Related<'a, ChildOf, &'static " ["Health" | "Undead"] ">>), Orphan }
        #[derive(QueryData)] enum Item<'a> { Own(Mut<'a, Health>), Other(Inner<'a>) }
        world.query::<Item>().count();";
    writing_variant_in_a_view: "E0277",
        "#[derive(QueryData)] enum Item<'a> { Dead(Ref<'a, Undead>), Alive(" ["Mut" | "Ref"] "<'a, Health>) }
        world.view::<Item>().count();";
}

// Lifetimes and variance.
cases! {
    read_only_view_outlives_a_write: "E0502",
        "let mut query = world.query::<&mut Health>();
        let health = query.as_readonly().get(bunny).unwrap()" ["" | ".0"] ";
        query.for_each(|_| {});
        let _kept = health;";
    guard_outlives_a_despawn: "E0502",
        "let health = world.get::<Health>(bunny).unwrap();"
        ["world.clear();" | "world.len();"] "assert_eq!(health.0, 9);";
    view_of_a_written_term_outlives_a_write: "E0502",
        "let mut query = world.query::<" ["&mut Health" | "&Health"] ">();
        let health = query.get(bunny).unwrap();
        query.for_each(|_| {});
        assert_eq!(health.0, 9);";
    row_escapes_a_loop: "E0521",
        "let mut kept = Vec::new();
        world.query::<&mut Health>().for_each(|health| kept.push(" ["health" | "health.0"] "));";
    two_members_of_a_set_at_once: "E0499",
        "#[system] fn both(mut set: ParamSet<(ResMut<Score>, ResMut<Score>)>) {
            let first = set.p0()" ["" | ".0"] ";
            set.p1().0 += 1;
            let _kept = first;
        }";
    static_parameter_behind_an_alias: "E0521",
        "type Kept<'a> = Res<" ["'static" | "'a"] ", Score>;
        #[system] fn keep(_: Kept) {}";
    parameter_escapes_its_wrapper: "E0521",
        "#[derive(SystemParam)] struct Wrapper<P>(P);
        type Kept<'a> = Wrapper<Res<" ["'static" | "'a"] ", Score>>;
        #[system] fn keep(_: Kept) {}";
    macro_tells_the_lifetimes_of_a_custom_parameter_apart: "E0277",
        "#[derive(Resource)] struct Pointer(&'static u8);
        macro_rules! pick {
            ('static) => { Res<'static, Score> };
            ($other:lifetime) => { Res<$other, " ["Pointer" | "Score"] "> };
        }
        #[derive(SystemParam)] struct Confused<'a>(pick!('a));
        #[system] fn read(_: Confused) {}
        world.run::<read>().unwrap();";
    macro_tells_a_custom_parameter_from_its_glue: "E0308",
        "#[derive(Resource)] struct Pointer(&'static u8);
        macro_rules! pick {
            ('own) => { Res<'own, " ["Pointer" | "Score"] "> };
            ($other:lifetime) => { Res<$other, Score> };
        }
        #[derive(SystemParam)] struct Confused<'own>(pick!('own));";
    macro_tells_a_query_item_from_its_glue: "E0308",
        "macro_rules! pick {
            ('own) => { Ref<'own, " ["Undead" | "Health"] "> };
            ($other:lifetime) => { Ref<$other, Health> };
        }
        #[derive(QueryData)] struct Confused<'own>(pick!('own));";
    macro_tells_a_bundle_from_its_glue: "E0277",
        "macro_rules! pick {
            (Self) => { " ["Undead" | "Health"] " };
            ($other:ty) => { Health };
        }
        #[derive(Bundle)] struct Confused(pick!(Self));";
    query_changes_its_terms_by_subtyping: "E0308",
        "#[derive(Component)] struct Hook<T: 'static>(T);
        type Any = Hook<for<'a> fn(&'a u8)>;
        fn coerce<'w>(query: Query<'w, &'static Any>) -> Query<'w, &'static "
        ["Hook<fn(&'static u8)>" | "Any"] "> { query }";
    guard_changes_its_component_by_subtyping: "E0308",
        "#[derive(Component)] struct Hook<T: 'static>(T);
        type Any = Hook<for<'a> fn(&'a u8)>;
        fn coerce(guard: Mut<'_, Any>) -> Mut<'_, " ["Hook<fn(&'static u8)>" | "Any"] "> { guard }";
    writing_iterator_is_cloned: "E0599",
        "world.query::<&mut Health>()." ["iter_mut" | "iter"] "().clone().count();";
}

// Threads.
cases! {
    spawner_leaves_its_thread: "E0277",
        "#[system] fn breed(mut spawn: Spawn<Undead>) {
            std::thread::scope(|scope| { " ["scope.spawn" | "std::iter::once_with"] "(|| spawn.spawn(Undead)); });
        }";
    main_thread_resource_leaves_its_thread: "E0277",
        "#[derive(Resource)] #[resource(main_thread)] struct Window(std::rc::Rc<u8>);
        #[system] fn draw(window: Res<Window>) {
            std::thread::scope(|scope| { " ["scope.spawn" | "std::iter::once_with"] "(|| *window.0); });
        }";
    schedule_with_a_cell_is_shared: "E0277",
        "#[system] fn count(_: Local<std::cell::Cell<u8>>) {}
        schedule! { Tick for Game { update: [count] } }
        fn cross<T: " ["Sync" | "Send"] ">() {}
        cross::<Tick>();";
}

// Impls by hand, and other worlds.
cases! {
    listed_resource_claims_to_be_external: "E0200",
        "" ["impl ecs::External for Score {}" | "impl Score {}"] "";
    system_is_defined_by_hand: "E0277",
        "#[system] fn heal(_: &mut Health) {}
        struct Mine;
        impl ecs::System for Mine { type Definition = " ["Mine" | "<heal as ecs::System>::Definition"] "; }
        world.run::<Mine>().unwrap();";
    filter_by_hand_is_used: "E0277",
        "struct Mine;
        impl ecs::QueryFilter for Mine { type Matcher = (); }
        world.view_filtered::<&Health, " ["Mine" | "()"] ">().count();";
    parameter_by_hand_is_used: "E0080",
        "struct Mine;
        impl SystemParam for Mine { type Item<'a> = Mine; type Data = (); type Input = (); type State = (); type Kind = (); }
        #[system] fn take(_: " ["Mine" | "Time"] ") {}";
    schedule_runs_a_world_of_another_schema: "E0308",
        "#[derive(Schema)] #[schema(components(Undead, Health))] struct Other;
        #[system] fn heal(_: &mut Health) {}
        schedule! { Tick for " ["Other" | "Game"] " { update: [heal] } }
        Tick::new().run(&mut world).unwrap();";
}

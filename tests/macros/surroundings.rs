//! The same program, from inside `macro_rules!`, among different names.

mod plain {
    program!(ecs);
}

#[no_implicit_prelude]
mod without_a_prelude {
    use ::ecs;

    program!(ecs);
}

mod among_the_users_own_names {
    #![allow(dead_code, non_camel_case_types, unused_macros, reason = "they are only in the way")]

    macro_rules! claim {
        ($($name:ident)*) => { $(struct $name;)* };
    }
    macro_rules! matches {
        () => {};
    }
    macro_rules! concat {
        () => {};
    }

    claim!(Option Some None Result Ok Err Box Default Send Sync Copy Sized Debug PhantomData);
    claim!(World Entity Query Component Resource Schema System Access Node State S T);
    claim!(Event Rate Edge Budget Duration Clone);
    claim!(usize u64 i128 f64 bool str);
    mod core {}
    mod std {}

    program!(ecs);
}

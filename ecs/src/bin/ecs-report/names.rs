//! What a function's name says about the function.

/// One of the two builds of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    Portable,
    Tuned,
}

/// Whose code a function is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Ecs,
    /// `core`, `alloc`, `std`, and the crates that `ecs` uses for threads and maps.
    Runtime,
    /// A function with no Rust path, such as libm's.
    C,
    /// The user's crates, and their other dependencies.
    User,
}

/// A symbol's path without its hash and type arguments. The result is the same in both of Rust's
/// manglings.
pub fn demangle(symbol: &str) -> String {
    let full = format!("{:#}", rustc_demangle::demangle(symbol));
    let (mut name, mut depth, mut previous) = (String::new(), 0, ' ');
    for (at, letter) in full.char_indices() {
        let opens_arguments = letter == '<'
            && (previous.is_alphanumeric() || matches!(previous, '_' | ':'))
            && !full[at..].starts_with("<impl ");
        match letter {
            '<' if depth > 0 => depth += 1,
            '<' if opens_arguments => {
                name.truncate(name.trim_end_matches(':').len());
                depth = 1;
            }
            '>' if depth > 0 && previous != '-' => depth -= 1,
            _ if depth == 0 => name.push(letter),
            _ => {}
        }
        previous = letter;
    }
    name
}

pub fn owner(name: &str) -> Owner {
    let crate_of = |path: &'_ str| Some(path.split_once("::")?.0.to_owned());
    // In `<T as Trait>::method`, a type parameter or a primitive has no crate, but the trait has.
    let mut paths = name.split(['<', '>', ' ', '&', '[', '(']);
    match paths.find_map(crate_of).as_deref() {
        None => Owner::C,
        Some("ecs") => Owner::Ecs,
        Some("" | "core" | "alloc" | "std" | "__rustc" | "hashbrown" | "rayon_core") => {
            Owner::Runtime
        }
        Some(_) => Owner::User,
    }
}

pub fn kernel(name: &str) -> Option<Kernel> {
    match name.rsplit_once("::")?.1 {
        "portable" => Some(Kernel::Portable),
        "tuned" => Some(Kernel::Tuned),
        _ => None,
    }
}

/// For a system's own function: the path of the scope that defines the system, and its name.
pub fn system(name: &str) -> Option<(&str, &str)> {
    kernel(name)?;
    let (before, after) = name.split_once("::__system_")?;
    let scope = before.rsplit(['<', ' ']).next()?;
    Some((scope.trim_end_matches("::_"), after.split([' ', '>', ':']).next()?))
}

/// Whether `path` is `module`, or an item within `module`.
pub fn is_within(path: &str, module: &str) -> bool {
    path.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// Whether an argument names a system: by the end of its path, or by a module and `::*`.
pub fn selects(pattern: &str, path: &str) -> bool {
    let path = format!("::{path}");
    match pattern.strip_suffix("::*") {
        Some(module) => path.contains(&format!("::{module}::")),
        None => path.ends_with(&format!("::{pattern}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn type_arguments_are_dropped() {
        let full =
            "<game::_::__system_age<fn() -> u8, a::B<u8>> as ecs::Function>::tuned::<game::G>";
        assert_eq!(demangle(full), "<game::_::__system_age as ecs::Function>::tuned");
        assert_eq!(demangle("core::f32::<impl f32>::sin"), "core::f32::<impl f32>::sin");
        assert_eq!(demangle("_ZN4game4drag17h0123456789abcdefE.llvm.42"), "game::drag");
    }

    #[test]
    fn only_a_kernel_is_a_system() {
        let own = "<game::ai::_::__system_flee as ecs::Function>::tuned";
        assert_eq!(system(own), Some(("game::ai", "flee")));
        assert_eq!(system(&format!("{own}::{{{{closure}}}}")), None);
        assert_eq!(system("ecs::query::sweep_with::tuned"), None);
    }

    #[test]
    fn a_method_belongs_to_its_type_or_else_its_trait() {
        assert_eq!(owner("<game::Pos as core::ops::Add>::add"), Owner::User);
        assert_eq!(owner("<&T as core::fmt::Debug>::fmt"), Owner::Runtime);
        assert_eq!(owner("<ecs::Iter as core::iter::Iterator>::next"), Owner::Ecs);
        assert_eq!(owner("ecs_game::drag"), Owner::User);
        assert_eq!(owner("sinf"), Owner::C);
    }

    #[test]
    fn a_pattern_matches_whole_segments() {
        let selected = ["fall", "physics::fall", "game::physics::fall", "physics::*", "game::*"];
        assert!(selected.iter().all(|pattern| selects(pattern, "game::physics::fall")));
        let passed_over = ["all", "game::fall", "physics", "sics::*", "fall::*", ""];
        assert!(!passed_over.iter().any(|pattern| selects(pattern, "game::physics::fall")));
    }
}

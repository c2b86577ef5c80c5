//! Helpers for reading and writing tokens that several macros share.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, GenericParam, Generics, Lifetime};

/// The longest tuple that the library's traits are implemented for.
pub const WIDEST_TUPLE: usize = 16;

/// Collects errors, so that all of them are reported and the rest is still expanded.
#[derive(Default)]
pub struct Errors(TokenStream);

impl Errors {
    pub fn push(&mut self, error: syn::Error) {
        self.0.extend(error.into_compile_error());
    }

    pub fn add(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn absorb(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}

/// Puts glue in a scope of its own, where `__ecs` is the library's hidden module.
pub fn scoped(krate: &impl ToTokens, glue: TokenStream) -> TokenStream {
    quote! {
        const _: () = {
            use #krate::__private::{self as __ecs, Otherwise as _};
            #glue
        };
    }
}

/// A constant expression that is different for each declaration.
pub fn key(name: &Ident) -> TokenStream {
    let name = name.to_string();
    quote! {
        __ecs::Name::key(::core::concat!(
            ::core::module_path!(), "::", #name, "@", ::core::file!(), ":", ::core::line!(), ":", ::core::column!()
        ))
    }
}

/// The identifier as it shows in messages.
pub fn plain(name: &Ident) -> String {
    name.unraw().to_string()
}

/// Tokens as they show in messages.
pub fn written(tokens: &impl ToTokens) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut text = String::new();
    for piece in tokens.to_token_stream().to_string().split_whitespace() {
        if text.ends_with(is_word) && piece.starts_with(is_word) {
            text.push(' ');
        }
        text.push_str(piece);
    }
    text.replace(',', ", ")
}

/// Whether any token, at any depth, is one that is `wanted`.
pub fn contains(tokens: &impl ToTokens, wanted: &impl Fn(&TokenTree) -> bool) -> bool {
    tokens.to_token_stream().into_iter().any(|token| match &token {
        TokenTree::Group(group) => contains(&group.stream(), wanted),
        _ => wanted(&token),
    })
}

/// Whether the tokens may name a type or const parameter. A macro call could.
pub fn is_generic(tokens: &impl ToTokens, generics: &Generics) -> bool {
    contains(tokens, &|token| match token {
        TokenTree::Ident(word) => {
            generics.type_params().any(|param| param.ident == *word)
                || generics.const_params().any(|param| param.ident == *word)
        }
        _ => matches!(token, TokenTree::Punct(mark) if mark.as_char() == '!'),
    })
}

/// The type that a derive is on, with `'static` for each of its lifetimes.
pub fn static_type(input: &DeriveInput) -> TokenStream {
    let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    with_lifetime(&quote!(#name #arguments), &input.generics, "'static")
}

/// Rebuilds tokens, at every depth. `replace` sees the tokens that are left at one depth, and
/// may swap some number of the first of them for others.
pub fn rewrite(
    tokens: TokenStream,
    replace: &impl Fn(&[TokenTree]) -> Option<(usize, TokenStream)>,
) -> TokenStream {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let (mut output, mut at) = (TokenStream::new(), 0);
    while at < tokens.len() {
        let (taken, new) = replace(&tokens[at..]).unwrap_or_else(|| match &tokens[at] {
            TokenTree::Group(old) => {
                let mut group = Group::new(old.delimiter(), rewrite(old.stream(), replace));
                group.set_span(old.span());
                (1, group.into_token_stream())
            }
            other => (1, other.to_token_stream()),
        });
        output.extend(new);
        at += taken;
    }
    output
}

/// A field's type as it must be written outside its struct: with the struct for `Self`.
pub fn outside(ty: &impl ToTokens, input: &DeriveInput) -> TokenStream {
    let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    let arguments = arguments.as_turbofish();
    rewrite(ty.to_token_stream(), &|tokens| match tokens {
        [TokenTree::Ident(word), ..] if word == "Self" => Some((1, quote!(#name #arguments))),
        _ => None,
    })
}

/// Tokens with `lifetime` in place of each lifetime that `generics` declares.
pub fn with_lifetime(tokens: &impl ToTokens, generics: &Generics, lifetime: &str) -> TokenStream {
    rewrite(tokens.to_token_stream(), &|tokens| match tokens {
        [TokenTree::Punct(tick), TokenTree::Ident(name), ..]
            if tick.as_char() == '\''
                && generics.lifetimes().any(|param| param.lifetime.ident == *name) =>
        {
            Some((2, Lifetime::new(lifetime, name.span()).into_token_stream()))
        }
        _ => None,
    })
}

/// The type and const parameters of an item, as lists with trailing commas, so that glue can
/// add its own. The item's lifetimes are `'static` in them.
pub struct Parameters {
    pub declared: TokenStream,
    pub arguments: TokenStream,
    pub bounds: TokenStream,
    /// A type that mentions each type parameter.
    pub phantom: TokenStream,
}

impl Parameters {
    pub fn none() -> Self {
        Self::of(&Generics::default())
    }

    pub fn of(generics: &Generics) -> Self {
        let (mut declared, mut arguments) = (TokenStream::new(), TokenStream::new());
        for param in &generics.params {
            let (name, declaration) = match param {
                GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => {
                    (ident, quote!(#ident: #bounds))
                }
                GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                    (ident, quote!(const #ident: #ty))
                }
                GenericParam::Lifetime(_) => continue,
            };
            declared.extend(quote!(#declaration,));
            arguments.extend(quote!(#name,));
        }
        let bounds = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let types = generics.type_params().map(|param| &param.ident);
        Self {
            declared: with_lifetime(&declared, generics, "'static"),
            arguments,
            bounds: with_lifetime(&quote!(#(#bounds,)*), generics, "'static"),
            phantom: quote!(::core::marker::PhantomData<fn() -> (#(*const #types,)*)>),
        }
    }

    /// As [`of`](Self::of), with the type in place of `Self`.
    pub fn of_type(input: &DeriveInput) -> Self {
        let parameters = Self::of(&input.generics);
        Self {
            bounds: outside(&parameters.bounds, input),
            declared: outside(&parameters.declared, input),
            ..parameters
        }
    }

    pub fn is_empty(&self) -> bool {
        self.arguments.is_empty()
    }
}

pub fn struct_fields<'a>(input: &'a DeriveInput, what: &str) -> syn::Result<&'a Fields> {
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        Data::Enum(syn::DataEnum { enum_token: syn::token::Enum { span }, .. })
        | Data::Union(syn::DataUnion { union_token: syn::token::Union { span }, .. }) => {
            Err(syn::Error::new(*span, format!("only a struct can be {what}")))
        }
    }
}

pub fn forbid_lifetimes(generics: &Generics, what: &str) -> syn::Result<()> {
    generics.lifetimes().next().map_or(Ok(()), |lifetime| {
        let message = format!(
            "{what} can't borrow, as it must be `'static`; store an owned value or an `Entity`"
        );
        Err(syn::Error::new_spanned(lifetime, message))
    })
}

/// Leaves `#[cfg(..)]` in a macro's input to the compiler. If there is one to decide, this
/// returns two calls, of which it keeps one: with `cfg(true)` in its place, and `cfg(false)`.
pub fn split_on_cfg(
    input: &TokenStream,
    call: impl Fn(TokenStream) -> TokenStream,
) -> Option<TokenStream> {
    let undecided = std::cell::OnceCell::new();
    let decide = |verdict: bool| {
        rewrite(input.clone(), &|tokens| {
            let condition = cfg_condition(tokens)?;
            let text = condition.to_string();
            let open = !matches!(&*text, "true" | "false");
            (open && undecided.get_or_init(|| condition).to_string() == text)
                .then(|| (2, quote!(#[cfg(#verdict)])))
        })
    };
    let (kept, dropped) = (decide(true), decide(false));
    let condition = undecided.get()?;
    let (kept, dropped) = (call(kept), call(dropped));
    Some(quote! {
        #[cfg(#condition)] #kept
        #[cfg(not(#condition))] #dropped
    })
}

fn cfg_condition(tokens: &[TokenTree]) -> Option<TokenStream> {
    let [TokenTree::Punct(hash), TokenTree::Group(body), ..] = tokens else { return None };
    let list: syn::MetaList = syn::parse2(body.stream()).ok()?;
    (hash.as_char() == '#' && list.path.is_ident("cfg")).then_some(list.tokens)
}

/// Whether attributes that have been through [`split_on_cfg`] switch their item off.
pub fn is_off(attributes: &[syn::Attribute]) -> bool {
    let is_false =
        |list: &syn::MetaList| list.path.is_ident("cfg") && list.tokens.to_string() == "false";
    attributes.iter().any(|attribute| attribute.meta.require_list().is_ok_and(is_false))
}

/// The attributes of a list's entry, where only `cfg` means anything. True if it is kept.
pub fn parse_entry_cfg(input: syn::parse::ParseStream<'_>) -> syn::Result<bool> {
    let attributes = input.call(syn::Attribute::parse_outer)?;
    match attributes.iter().find(|a| !a.path().is_ident("cfg") && !a.path().is_ident("doc")) {
        Some(other) => {
            Err(syn::Error::new_spanned(other, "only `#[cfg(..)]` can go on an entry of a list"))
        }
        None => Ok(!is_off(&attributes)),
    }
}

/// The definition of `__State`, which keeps a type that may be private out of public impls.
pub fn state_wrapper(inner: &TokenStream, parameters: &Parameters) -> TokenStream {
    let Parameters { declared, arguments, bounds, phantom } = parameters;
    quote! {
        #[repr(transparent)]
        pub struct __State<#declared>(#inner, #phantom) where #bounds;

        impl<#declared> ::core::default::Default for __State<#arguments> where #bounds {
            fn default() -> Self {
                Self(::core::default::Default::default(), ::core::marker::PhantomData)
            }
        }

        impl<#declared> ::core::clone::Clone for __State<#arguments>
        where
            for<'__x> #inner: ::core::clone::Clone,
            #bounds
        {
            #[inline]
            fn clone(&self) -> Self {
                Self(::core::clone::Clone::clone(&self.0), ::core::marker::PhantomData)
            }

            #[inline]
            fn clone_from(&mut self, __source: &Self) {
                ::core::clone::Clone::clone_from(&mut self.0, &__source.0);
            }
        }
    }
}

//! The options inside `#[component(..)]`, `#[system(..)]` and the like.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, LitStr, Member, Path, Token, Type};

use crate::cfg::parse_entry_cfg;
use crate::errors::Errors;

/// How an option is written.
#[derive(Clone, Copy)]
pub enum Form {
    /// `sparse`
    Flag,
    /// `name = "text"`
    Text,
    /// `was = "text"`, any number of times
    Texts,
    /// `capacity = 2 * 1024`
    Number,
    /// `target = field`, or `target = 0`
    Field,
    /// `module = Type`
    Type,
    /// `after = a` or `after(a, b)`, any number of times
    Types,
}

enum Value {
    Flag,
    Text(LitStr),
    Number(Box<Expr>),
    Field(Member),
    Types(Vec<Type>),
}

/// The options that were given. Every macro also takes `crate = path`.
pub struct Options {
    given: Vec<(Ident, Value)>,
    pub krate: TokenStream,
}

impl Options {
    /// Reads every attribute called `name`.
    pub fn of_attributes(
        attributes: &[Attribute],
        name: &str,
        known: &[(&str, Form)],
        errors: &mut Errors,
    ) -> Self {
        let mut options = Self::parse(TokenStream::new(), known, errors);
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident(name)) {
            match attribute.meta.require_list() {
                Ok(list) => options.read(list.tokens.clone(), known, errors),
                Err(error) => errors.push(error),
            }
        }
        options
    }

    pub fn parse(tokens: TokenStream, known: &[(&str, Form)], errors: &mut Errors) -> Self {
        let mut options = Self { given: Vec::new(), krate: quote!(::ecs) };
        options.read(tokens, known, errors);
        options
    }

    fn read(&mut self, tokens: TokenStream, known: &[(&str, Form)], errors: &mut Errors) {
        let all = |input: ParseStream<'_>| {
            while !input.is_empty() {
                // Parsing a fork keeps the tokens that a bad option leaves unread from being a
                // second error.
                let ahead = input.fork();
                match self.read_one(&ahead, known) {
                    Ok(()) => syn::parse::discouraged::Speculative::advance_to(input, &ahead),
                    Err(error) => errors.push(error),
                }
                while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                    input.parse::<TokenTree>()?;
                }
            }
            Ok(())
        };
        if let Err(error) = all.parse2(tokens) {
            errors.push(error);
        }
    }

    fn read_one(&mut self, input: ParseStream<'_>, known: &[(&str, Form)]) -> syn::Result<()> {
        let name = Ident::parse_any(input)
            .map_err(|error| syn::Error::new(error.span(), "expected an option's name"))?;
        let misused = |usage: &str| {
            syn::Error::new(name.span(), format!("write this option as `{name}{usage}`"))
        };
        if name == "crate" {
            input.parse::<Token![=]>().map_err(|_| misused(" = path"))?;
            let path = input.call(Path::parse_mod_style).map_err(|_| misused(" = path"))?;
            self.krate = path.into_token_stream();
        } else {
            let (_, form) = known.iter().find(|(known, _)| name == known).ok_or_else(|| {
                unknown(&name, known.iter().map(|(name, _)| *name).chain(["crate"]))
            })?;
            if !matches!(form, Form::Types | Form::Texts)
                && self.given.iter().any(|(earlier, _)| *earlier == name)
            {
                return Err(syn::Error::new(
                    name.span(),
                    format!("`{name}` is given twice; remove one"),
                ));
            }
            let assigned = input.parse::<Option<Token![=]>>()?.is_some();
            let listed = input.peek(syn::token::Paren);
            let value = match form {
                Form::Flag if !assigned && !listed => Value::Flag,
                Form::Flag => return Err(misused("")),
                Form::Text | Form::Texts if assigned && input.peek(LitStr) => {
                    Value::Text(input.parse()?)
                }
                Form::Number if assigned => {
                    Value::Number(input.parse().map_err(|_| misused(" = value"))?)
                }
                Form::Field if assigned => {
                    Value::Field(input.parse().map_err(|_| misused(" = field"))?)
                }
                Form::Field => return Err(misused(" = field")),
                Form::Number => return Err(misused(" = value")),
                Form::Text | Form::Texts => return Err(misused(" = \"..\"")),
                Form::Type | Form::Types if assigned && !listed => {
                    Value::Types(vec![input.parse().map_err(|_| misused(" = Name"))?])
                }
                Form::Types if !assigned && listed => Value::Types(types(input)?),
                Form::Type => return Err(misused(" = Name")),
                Form::Types => return Err(misused("(A, B)")),
            };
            self.given.push((name, value));
        }
        if input.is_empty() || input.peek(Token![,]) {
            Ok(())
        } else {
            Err(input.error("expected `,`"))
        }
    }

    /// The option's name as it was written, if it was given.
    pub fn flag(&self, wanted: &str) -> Option<&Ident> {
        self.given.iter().map(|(name, _)| name).find(|name| *name == wanted)
    }

    pub fn text(&self, wanted: &str) -> Option<&LitStr> {
        self.texts(wanted).next()
    }

    pub fn texts(&self, wanted: &str) -> impl Iterator<Item = &LitStr> {
        self.given.iter().filter_map(move |(name, value)| match value {
            Value::Text(text) if name == wanted => Some(text),
            _ => None,
        })
    }

    pub fn number(&self, wanted: &str) -> Option<&Expr> {
        self.given.iter().find_map(|(name, value)| match value {
            Value::Number(number) if name == wanted => Some(&**number),
            _ => None,
        })
    }

    pub fn field(&self, wanted: &str) -> Option<&Member> {
        self.given.iter().find_map(|(name, value)| match value {
            Value::Field(field) if name == wanted => Some(field),
            _ => None,
        })
    }

    pub fn types(&self, wanted: &str) -> Vec<&Type> {
        let lists = self.given.iter().filter_map(|(name, value)| match value {
            Value::Types(types) if name == wanted => Some(types),
            _ => None,
        });
        lists.flatten().collect()
    }
}

fn types(input: ParseStream<'_>) -> syn::Result<Vec<Type>> {
    let list;
    syn::parenthesized!(list in input);
    let entry = |entry: ParseStream<'_>| {
        let unnamed = |error: syn::Error| syn::Error::new(error.span(), "expected a type's name");
        Ok((parse_entry_cfg(entry)?, entry.parse::<Type>().map_err(unnamed)?))
    };
    let entries = list.parse_terminated(entry, Token![,])?;
    Ok(entries.into_iter().filter_map(|(kept, ty)| kept.then_some(ty)).collect())
}

pub fn unknown<'a>(name: &Ident, names: impl Iterator<Item = &'a str> + Clone) -> syn::Error {
    let given = name.to_string();
    let nearest =
        names.clone().map(|known| (strsim::damerau_levenshtein(&given, known), known)).min();
    let advice = match nearest {
        Some((distance, nearest)) if distance <= nearest.len().div_ceil(3) => {
            format!("did you mean `{nearest}`?")
        }
        _ => format!("expected one of `{}`", names.collect::<Vec<_>>().join("`, `")),
    };
    syn::Error::new(name.span(), format!("unknown option `{given}`; {advice}"))
}

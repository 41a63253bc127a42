//! Parses the type under `#[derive(Logic)]`, and writes the headers of its impls.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Fields, GenericParam, Generics, LitStr, Member, Path, Token, Type, WherePredicate};

use super::fields::{Direction, Field, Form};
use crate::diagnostic::{Diagnostics, Mistake, mistake};
use crate::syntax::{is_unfinished, opaque};
use crate::tokens::{code, grouped, name_hash};

/// The most fields of one struct or variant.
const MAX_FIELDS: usize = 255;

pub struct Input {
    pub name: Ident,
    pub generics: Generics,
    pub cases: Vec<Case>,
    pub is_enum: bool,
    /// The path of `kanren_core`.
    pub krate: TokenStream,
    /// The name that `#[logic(name = "..")]` gives the type in place of its path.
    pub stored_name: Option<LitStr>,
    /// The integer type of an enum's discriminants.
    pub repr: Ident,
}

/// A struct, or one variant of an enum.
pub struct Case {
    pub name: Ident,
    /// The path that constructs it, inside an `impl`.
    pub path: TokenStream,
    /// The fields that its terms have: all but the `skipped`.
    pub fields: Vec<Field>,
    pub skipped: Vec<Field>,
    /// The expression after a variant's `=`.
    pub discriminant: Option<TokenStream>,
}

impl Input {
    /// A mistake in an option is noted and skipped, so that the type's uses draw no errors of their own.
    pub fn new(tokens: TokenStream, diagnostics: &mut Diagnostics) -> Result<Self, Mistake> {
        let (input, discriminants) = parse(tokens)?;
        let (mut krate, mut stored_name) = (code!(::kanren_core), None);
        for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("logic")) {
            let parsed = attribute.parse_nested_meta(|option| {
                if option.path.is_ident("crate") {
                    let path = module_path(option.value()?)?;
                    krate = code!(#path);
                } else if option.path.is_ident("name") {
                    stored_name = Some(option.value()?.parse()?);
                } else {
                    return Err(option.error("unknown option; `logic` takes `crate = path` and `name = \"text\"`"));
                }
                Ok(())
            });
            diagnostics.recover(parsed.map_err(Mistake::from));
        }
        let cases = match &input.data {
            Data::Struct(data) => vec![Case::new(&input.ident, code!(Self), &data.fields, diagnostics)?],
            Data::Enum(data) => {
                let case = |(syn::Variant { attrs, ident, fields, .. }, discriminant): (&syn::Variant, _)| {
                    refuse_options(attrs, diagnostics);
                    Case::new(ident, code!(Self::#ident), fields, diagnostics).map(|case| Case { discriminant, ..case })
                };
                data.variants.iter().zip(discriminants).map(case).collect::<Result<_, _>>()?
            }
            Data::Union(data) => return mistake(data.union_token.span, "a union cannot be a term; use an enum"),
        };
        let (is_enum, repr) = (matches!(input.data, Data::Enum(_)), repr(&input.attrs));
        Ok(Self { name: input.ident, generics: input.generics, cases, is_enum, krate, stored_name, repr })
    }

    /// The bounds on the parameters, wherever they are written.
    pub fn predicates(&self) -> Vec<WherePredicate> {
        let declared = self.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Lifetime(syn::LifetimeParam { lifetime, bounds, .. }) if !bounds.is_empty() => {
                Some(code!(#lifetime: #bounds))
            }
            GenericParam::Type(syn::TypeParam { ident, bounds, .. }) if !bounds.is_empty() => {
                Some(code!(#ident: #bounds))
            }
            _ => None,
        });
        let listed = self.generics.where_clause.iter().flat_map(|clause| clause.predicates.iter().cloned());
        declared.filter_map(|predicate| syn::parse2(predicate).ok()).chain(listed).collect()
    }

    /// `impl<..> implemented for Type<..> where ..`, with the type's own bounds.
    pub fn header(&self, implemented: &TokenStream) -> TokenStream {
        self.header_with(&self.generics, implemented)
    }

    /// As [`header`](Self::header), with the bounds that let each field convert in `direction`.
    pub fn converting_header(&self, implemented: &TokenStream, direction: Direction) -> TokenStream {
        let bound: TokenStream = if direction == Direction::Both { code!(__k::Logic) } else { code!(__k::ToTerm) };
        let mut types: Vec<TokenStream> = self.generics.type_params().map(|it| it.ident.to_token_stream()).collect();
        let mut required: Vec<WherePredicate> = Vec::new();
        for case in &self.cases {
            for field in &case.fields {
                types.append(&mut self.associated_types(field.static_type()));
            }
            required.extend(case.fields.iter().chain(&case.skipped).filter_map(|field| field.requirement(direction)));
        }
        let mut generics: Generics = self.generics.clone();
        let predicates = &mut generics.make_where_clause().predicates;
        predicates.extend(types.iter().filter_map(|ty| syn::parse2::<WherePredicate>(code!(#ty: #bound)).ok()));
        // Without parameters, a requirement that is not met is reported once, where the field is converted.
        if !self.generics.params.is_empty() {
            predicates.extend(required);
        }
        self.header_with(&generics, implemented)
    }

    fn header_with(&self, generics: &Generics, implemented: &TokenStream) -> TokenStream {
        let ((parameters, _, bounds), (_, arguments, _)) = (generics.split_for_impl(), self.generics.split_for_impl());
        let name = &self.name;
        code!(#[automatically_derived] impl #parameters #implemented for #name #arguments #bounds)
    }

    /// The header for a trait that takes the hash of the name of `case`. A struct has the trait for every hash, since
    /// an alias may give it any name.
    pub fn header_for(&self, case: &Case, implemented: impl Fn(TokenStream) -> TokenStream) -> TokenStream {
        if self.is_enum {
            return self.header(&implemented(name_hash(&case.name).into_token_stream()));
        }
        let mut generics: Generics = self.generics.clone();
        generics.params.push(syn::parse_quote!(const __NAME: ::core::primitive::u64));
        self.header_with(&generics, &implemented(code!(__NAME)))
    }

    /// Whether a field's type plainly holds this type behind a pointer, as in `Box<Self>`.
    pub fn is_behind_pointer(&self, ty: &TokenStream) -> bool {
        let words: Vec<String> = ty.clone().into_iter().map(|token| token.to_string()).collect();
        words.windows(4).any(|four| {
            let [pointer, _, target, after] = four else { return false };
            let is_own: bool = (target == "Self" || self.name == target) && after != ":";
            is_own && ["Box", "Rc", "Arc"].contains(&pointer.as_str())
        })
    }

    /// Each `T::Name` in a type, where `T` is a parameter.
    fn associated_types(&self, ty: TokenStream) -> Vec<TokenStream> {
        let (tokens, mut found) = (Vec::from_iter(ty), Vec::new());
        for at in 0..tokens.len() {
            match &tokens[at..] {
                [TokenTree::Group(group), ..] => found.extend(self.associated_types(group.stream())),
                [TokenTree::Ident(owner), TokenTree::Punct(colon), TokenTree::Punct(_), TokenTree::Ident(name), ..]
                    if colon.as_char() == ':'
                        && self.generics.type_params().any(|parameter| parameter.ident == *owner) =>
                {
                    found.push(code!(#owner::#name));
                }
                _ => {}
            }
        }
        found
    }
}

impl Case {
    fn new(name: &Ident, path: TokenStream, fields: &Fields, diagnostics: &mut Diagnostics) -> Result<Self, Mistake> {
        if fields.len() > MAX_FIELDS {
            return mistake(name.span(), format!("a term has at most {MAX_FIELDS} fields; group some in a struct"));
        }
        if let Some(field) = fields.iter().find(|field| is_unfinished(&field.ty.to_token_stream())) {
            return mistake(field.ty.span(), "this type ends in `+`; remove it");
        }
        let fields = fields.members().zip(fields).map(|(member, field)| Field::new(member, field, diagnostics));
        let (skipped, fields) = fields.partition(|field| field.form == Form::Skipped);
        Ok(Self { name: name.clone(), path, fields, skipped, discriminant: None })
    }

    /// The name of each field, if it has one.
    pub fn field_names(&self) -> impl Iterator<Item = Option<&Ident>> {
        self.fields.iter().map(|field| if let Member::Named(name) = &field.member { Some(name) } else { None })
    }
}

/// The integer type in `#[repr(..)]`, or else `isize`.
fn repr(attributes: &[syn::Attribute]) -> Ident {
    let lists = attributes.iter().filter(|it| it.path().is_ident("repr")).filter_map(|it| it.meta.require_list().ok());
    let integer = |word: String| word.starts_with(['i', 'u']).then(|| Ident::new(&word, Span::mixed_site()));
    let mut words = lists.flat_map(|list| list.tokens.clone()).map(|token| token.to_string());
    words.find_map(integer).unwrap_or_else(|| Ident::new("isize", Span::mixed_site()))
}

/// For each variant, the expression after its `=`.
type Discriminants = Vec<Option<TokenStream>>;

/// Parses a type's definition. Without its feature `full`, `syn` parses few expressions, so the discriminants are taken
/// out first, and `opaque` hides the others.
fn parse(tokens: TokenStream) -> syn::Result<(DeriveInput, Discriminants)> {
    let (mut tokens, mut discriminants) = (Vec::from_iter(tokens), Vec::new());
    let is_enum = tokens.iter().any(|token| matches!(token, TokenTree::Ident(word) if word == "enum"));
    if is_enum && let Some(TokenTree::Group(body)) = tokens.last_mut() {
        let variants: TokenStream;
        (variants, discriminants) = split_discriminants.parse2(body.stream())?;
        *body = grouped(body.delimiter(), body.span(), variants);
    }
    Ok((syn::parse2(opaque(tokens.into_iter().collect()))?, discriminants))
}

/// The variants without their discriminants, and the discriminants.
fn split_discriminants(variants: ParseStream) -> syn::Result<(TokenStream, Discriminants)> {
    let (mut kept, mut discriminants) = (TokenStream::new(), Vec::new());
    while !variants.is_empty() {
        while !(variants.is_empty() || variants.peek(Token![=]) || variants.peek(Token![,])) {
            kept.extend([variants.parse::<TokenTree>()?]);
        }
        discriminants.push(variants.parse::<Option<Token![=]>>()?.map(|_| discriminant(variants)).transpose()?);
        variants.parse::<Option<Token![,]>>()?.to_tokens(&mut kept);
    }
    Ok((kept, discriminants))
}

fn discriminant(input: ParseStream) -> syn::Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !(input.is_empty() || input.peek(Token![,])) {
        // Paths and the types of casts go whole, since a comma between their arguments ends no variant.
        if input.peek(Token![as]) {
            input.parse::<Token![as]>()?.to_tokens(&mut tokens);
            Type::without_plus(input)?.to_tokens(&mut tokens);
        } else if input.cursor().group(Delimiter::None).is_none() && input.fork().parse::<syn::ExprPath>().is_ok() {
            input.parse::<syn::ExprPath>()?.to_tokens(&mut tokens);
        } else {
            tokens.extend([input.parse::<TokenTree>()?]);
        }
    }
    if tokens.is_empty() { Err(input.error("expected a discriminant after `=`")) } else { Ok(tokens) }
}

/// A path that `use` can take, bare or in a string.
fn module_path(input: ParseStream) -> syn::Result<Path> {
    let path: Path = if input.peek(LitStr) { input.parse::<LitStr>()?.parse()? } else { input.parse()? };
    match path.segments.iter().find(|segment| !segment.arguments.is_none()) {
        Some(segment) => Err(syn::Error::new(segment.ident.span(), "the path to a crate takes no `<..>`")),
        None => Ok(path),
    }
}

fn refuse_options(attributes: &[syn::Attribute], diagnostics: &mut Diagnostics) {
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("logic")) {
        let message: &str = "`logic` options go on the type or on a field, not on a variant";
        diagnostics.error(attribute.bracket_token.span.join(), message);
    }
}

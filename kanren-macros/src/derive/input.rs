//! What the derive needs to know of a type.

use proc_macro2::{Ident, TokenStream};
use syn::{Data, DeriveInput, Error, Fields, Generics, LitStr, Member, Type};

use crate::tokens::code;

/// The most fields of one struct or variant.
const MAX_FIELDS: usize = 255;

pub struct Input {
    pub name: Ident,
    pub generics: Generics,
    pub cases: Vec<Case>,
    pub is_enum: bool,
    pub krate: TokenStream,
    /// The name that `#[logic(name = "..")]` gives the type in place of its path.
    pub stored_name: Option<LitStr>,
}

/// A struct, or one variant of an enum.
pub struct Case {
    pub name: Ident,
    /// The path that constructs it, inside an `impl`.
    pub path: TokenStream,
    pub fields: Vec<(Member, Type)>,
}

impl Input {
    pub fn new(input: DeriveInput) -> syn::Result<Self> {
        let (mut krate, mut stored_name) = (code!(::kanren_core), None);
        for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("logic")) {
            attribute.parse_nested_meta(|option| {
                if option.path.is_ident("crate") {
                    let value = option.value()?;
                    let path: syn::Path =
                        if value.peek(LitStr) { value.parse::<LitStr>()?.parse()? } else { value.parse()? };
                    krate = code!(#path);
                } else if option.path.is_ident("name") {
                    stored_name = Some(option.value()?.parse()?);
                } else {
                    return Err(option.error("unknown option; `logic` takes `crate = path` and `name = \"text\"`"));
                }
                Ok(())
            })?;
        }
        let cases = match &input.data {
            Data::Struct(data) => vec![Case::new(&input.ident, code!(Self), &data.fields)?],
            Data::Enum(data) => {
                let case =
                    |syn::Variant { ident, fields, .. }: &syn::Variant| Case::new(ident, code!(Self::#ident), fields);
                data.variants.iter().map(case).collect::<syn::Result<_>>()?
            }
            Data::Union(data) => {
                return Err(Error::new(data.union_token.span, "a union cannot be a term; use an enum"));
            }
        };
        let is_enum = matches!(input.data, Data::Enum(_));
        Ok(Self { name: input.ident, generics: input.generics, cases, is_enum, krate, stored_name })
    }

    /// `impl<..> implemented for Type<..> where ..`, with `bound` on each type parameter and `extra` as one more
    /// parameter.
    pub fn header(
        &self,
        implemented: &TokenStream,
        bound: Option<TokenStream>,
        extra: Option<syn::GenericParam>,
    ) -> TokenStream {
        let mut generics = self.generics.clone();
        generics.params.extend(extra);
        for parameter in self.generics.type_params().map(|parameter| &parameter.ident).filter(|_| bound.is_some()) {
            generics.make_where_clause().predicates.push(syn::parse_quote!(#parameter: #bound));
        }
        let ((parameters, _, bounds), (_, arguments, _)) = (generics.split_for_impl(), self.generics.split_for_impl());
        let name = &self.name;
        code!(#[automatically_derived] impl #parameters #implemented for #name #arguments #bounds)
    }
}

impl Case {
    fn new(name: &Ident, path: TokenStream, fields: &Fields) -> syn::Result<Self> {
        if fields.len() > MAX_FIELDS {
            return Err(Error::new(
                name.span(),
                format!("a term has at most {MAX_FIELDS} fields; group some in a struct"),
            ));
        }
        if let Some(attribute) =
            fields.iter().flat_map(|field| &field.attrs).find(|attribute| attribute.path().is_ident("logic"))
        {
            return Err(Error::new_spanned(attribute, "`logic` options go on the type, not on a field"));
        }
        Ok(Self {
            name: name.clone(),
            path,
            fields: fields.members().zip(fields.iter().map(|field| field.ty.clone())).collect(),
        })
    }
}

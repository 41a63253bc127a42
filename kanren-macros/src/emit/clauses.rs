//! A disjunction with many arms, as a static array that the engine's `search/clauses.rs` indexes.
//!
//! Each arm has a `Head` for each parameter of the step, which says what the arm requires of it, and a step of its own. An arm
//! that only unifies parameters with literals is a *row*: its heads say all, and it needs no code.

use proc_macro2::TokenStream;

use super::selection::requirements;
use super::step::conjuncts;
use super::{Block, Emitter, Mode, template, words};
use crate::constant_ir::path_function;
use crate::ir::{Data, Goal, Term, Var};
use crate::tokens::{code, with_constant};

/// The most arms that one step tries itself: a frame has one bit for each.
const MAX_ARMS: usize = 20;
/// The same where no arm needs code.
const MAX_ROWS: usize = 8;

impl<'a> Emitter<'a> {
    /// Whether a disjunction of `arms`, in a step with these `parameters`, is to be indexed.
    pub(super) fn is_indexed(&mut self, arms: &[Goal], parameters: &[Var]) -> bool {
        arms.len() > MAX_ARMS || arms.len() > MAX_ROWS && arms.iter().all(|arm| self.row(arm, parameters).is_some())
    }

    /// Writes a whole step, and queues one for each arm that is no row.
    pub(super) fn indexed_disjunction(&mut self, arms: &'a [Goal], parameters: &[Var], block: &mut Block) {
        let clauses = arms.chunks(1).map(|arm| {
            if let Some(heads) = self.row(&arm[0], parameters) {
                return code!(__k::Clause(&[#(#heads),*], ::core::option::Option::None));
            }
            let required: Vec<(Var, &Term)> = requirements(conjuncts(arm), block);
            let heads = parameters.iter().map(|parameter| {
                let mut heads = required.iter().filter(|(var, _)| var == parameter).filter_map(|(_, term)| head(term));
                heads.next().unwrap_or_else(|| code!(__k::Head::Any))
            });
            let step = self.schedule(parameters.to_vec(), arm, Mode::Quick);
            code!(__k::Clause(&[#(#heads),*], ::core::option::Option::Some(#step)))
        });
        let array = code!(static __CLAUSES: __k::Clauses = __k::Clauses::new(&[#(#clauses),*]););
        let args = self.names(parameters);
        block.push(code!(#array return __search.choose(&__CLAUSES, [#(#args),*]);));
    }

    /// The heads of an arm that only unifies some `parameters` with literals.
    fn row(&mut self, arm: &Goal, parameters: &[Var]) -> Option<Vec<TokenStream>> {
        let mut heads: Vec<Option<TokenStream>> = vec![None; parameters.len()];
        for goal in conjuncts(std::slice::from_ref(arm)) {
            let (Goal::Unify(Term::Var(var, _), term) | Goal::Unify(term, Term::Var(var, _))) = goal else {
                return None;
            };
            if matches!(term, Term::Blank) {
                continue;
            }
            let at: usize = parameters.iter().position(|parameter| parameter == var)?;
            if heads[at].is_some() || !template::fits(term) {
                return None;
            }
            heads[at] = Some(match words::atom(term) {
                Some(atom) => code!(__k::Head::Word(#atom)),
                None => {
                    let template = self.template(term, &mut Block::new([].into())).if_ground()?;
                    code!(__k::Head::Template(#template))
                }
            });
        }
        Some(heads.into_iter().map(|head| head.unwrap_or_else(|| code!(__k::Head::Any))).collect())
    }
}

/// The `Head` for the outermost layer of `term`, if that tells anything.
fn head(term: &Term) -> Option<TokenStream> {
    let layer: u64 = match term {
        _ if words::atom(term).is_some() => words::atom(term)?,
        Term::List(..) => words::PAIR.into(),
        Term::Tuple(fields, _) => words::tuple(fields.len()).into(),
        Term::Data(Data { constructor, captured: None, .. }) => {
            let case = path_function(&constructor.path, true);
            return Some(code!(__k::Head::Key(|| ::core::option::Option::Some(#case().key()))));
        }
        Term::Constant(path) => {
            let key: TokenStream = with_constant(path, |value| code!(__k::Word::unit_key(#value)));
            return Some(code!(__k::Head::Key(|| #key)));
        }
        _ => words::long_text(term)?.0.into(),
    };
    Some(code!(__k::Head::Word(#layer)))
}

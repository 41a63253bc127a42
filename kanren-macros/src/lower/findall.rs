//! Lowering `findall!`, to a soft cut that is never committed.
//!
//! Its first goal is the user's, and then a step that adds the answer to what the soft cut's flag holds. Once the
//! answers have run out, its other goal gives the result. All that is in a closure, which waits until its outer
//! variables are ground.

use proc_macro2::{Ident, Span, TokenStream};

use super::control::{native, reified, soft_cut};
use super::declaration::Finiteness;
use super::term::Place;
use super::{Lowering, as_terms};
use crate::ir::{Goal, Literal, Task, Term, Var, Vars};
use crate::syntax::arithmetic::Scalar;
use crate::syntax::ast::{self, Binding, Findings, Summary};
use crate::tokens::code;

/// `findall!(summary(result), |bindings| body)`, with its result lowered.
struct FindAll<'g> {
    summary: Summary,
    result: Term,
    bindings: &'g [Binding],
    body: &'g ast::Goal,
    span: Span,
}

impl Lowering<'_> {
    pub(super) fn find_all(&mut self, findings: &Findings, bindings: &[Binding], body: &ast::Goal, span: Span) -> Goal {
        let result: Term = self.term(&findings.result, Place::Argument);
        let key: Option<Term> = findings.key.as_ref().map(|key| self.term(key, Place::Argument));
        let declared: Option<&TokenStream> =
            if let Term::Var(var, _) = result { self.scope[var].ty.as_ref() } else { None };
        let is_float = |ty: &TokenStream| Scalar::written_as(ty).is_some_and(Scalar::is_float);
        let has_floats =
            || declared.is_some_and(is_float) || bindings.iter().any(|it| it.ty.as_ref().is_some_and(is_float));
        let summary: Summary = match findings.summary {
            Summary::Sum if has_floats() => Summary::FloatSum,
            written => written,
        };
        let findall: FindAll = FindAll { summary, result, bindings, body, span };
        self.after_evaluations(|this| match key {
            Some(key) => this.groups(findall, key),
            None => this.one_group(findall),
        })
    }

    /// Without `by`, all the answers make one result.
    fn one_group(&mut self, findall @ FindAll { summary, span, .. }: FindAll) -> Goal {
        let output: Var = self.scope.hidden("result");
        let (first_inner, flag) = (self.scope.next_var(), self.scope.hidden("token"));
        let (item, goal) = self.item_and_goal(&findall);
        let (bag, end_args) = (Term::var(flag), as_terms(&[flag, output]));
        let (add, end) = if summary == Summary::List {
            let gather: Goal = native(code!(__k::gather(__search, __words)), vec![bag, item.clone()]);
            (gather, native(code!(__k::gathered(__search, __words)), end_args))
        } else {
            let (site, name) = (self.site(span, &[]), summary_path(summary));
            let summarized: Goal = native(code!(__k::summarized(__search, &#site, #name, __words)), end_args);
            (self.summarize(summary, vec![bag, Term::List(Vec::new(), None, span), item.clone()], span), summarized)
        };
        let search: Goal = soft_cut(flag, vec![reified(goal, item), add.doing(Task::Settle)], end);
        self.waiting(vec![(output, findall.result)], first_inner, search, span)
    }

    /// With `by key`, there is a result for each value of the key. The goal runs on a copy of the key, so that binding
    /// the key's variables wakes nothing outside.
    fn groups(&mut self, findall @ FindAll { summary, span, .. }: FindAll, key: Term) -> Goal {
        self.check(None, &key);
        let (output, outer_key, outer_vars) =
            (self.scope.hidden("result"), self.scope.hidden("key"), self.scope.hidden("variables"));
        let (first_inner, flag, inner_key) =
            (self.scope.next_var(), self.scope.hidden("token"), self.scope.hidden("key"));
        let originals: Vec<Var> = key.vars().into_iter().collect();
        let copies: Vec<Var> = originals.iter().map(|&var| self.scope.twin(var)).collect();
        originals.iter().zip(&copies).for_each(|(&original, &copy)| self.scope.redirect(original, copy));
        let (item, goal) = self.item_and_goal(&findall);
        originals.iter().zip(&copies).for_each(|(&original, &copy)| self.scope.redirect(copy, original));

        let declarations: Vec<Goal> =
            copies.iter().filter_map(|&copy| self.declaration(copy, Finiteness::Parts, span)).collect();
        let (originals, copies) =
            (Term::List(as_terms(&originals), None, span), Term::List(as_terms(&copies), None, span));
        let pair = |first: Var, second: Term| Term::Tuple(vec![Term::var(first), second], span);
        let sides: Vec<Term> = vec![pair(outer_key, Term::var(outer_vars)), pair(inner_key, copies)];
        let goal: Goal =
            Goal::All(vec![native(code!(__k::detach(__search, __words)), sides), Goal::All(declarations), goal]);
        let add: Goal = self.summarize(summary, vec![Term::var(flag), Term::var(inner_key), item.clone()], span);
        let (site, end_args) = (self.site(span, &[]), as_terms(&[flag, outer_key, output]));
        let end: Goal = native(code!(__k::grouped(__search, &#site, __words)), end_args).doing(Task::Groups);
        let search: Goal = soft_cut(flag, vec![reified(goal, pair(inner_key, item)), add.doing(Task::Settle)], end);
        let given: Vec<(Var, Term)> = vec![(output, findall.result), (outer_key, key), (outer_vars, originals)];
        self.waiting(given, first_inner, search, span)
    }

    /// The *item*, which is the variables between the bars as one term, and the goal. Also checks the result's type.
    fn item_and_goal(&mut self, &FindAll { summary, ref result, bindings, body, span }: &FindAll) -> (Term, Goal) {
        let (vars, goal): (Vec<Var>, Goal) = self.fresh(bindings, body);
        let mut items: Vec<Term> =
            vars.iter().zip(bindings).map(|(&var, binding)| Term::Var(var, binding.name.span())).collect();
        let item: Term = if items.len() == 1 { items.remove(0) } else { Term::Tuple(items, span) };
        let made: Term = match summary {
            Summary::List | Summary::Set => Term::List(vec![item.clone()], None, span),
            Summary::Count => Term::Literal(Literal::Int(0), result.span().unwrap_or(span)),
            Summary::Sum | Summary::FloatSum | Summary::Min | Summary::Max => item.clone(),
        };
        self.check_pair(result, &made);
        (item, goal)
    }

    /// The step that adds one answer to a summary. Its `args` are the flag, the key and the item.
    fn summarize(&self, summary: Summary, args: Vec<Term>, span: Span) -> Goal {
        let (site, summary) = (self.site(span, &[]), summary_path(summary));
        native(code!(__k::summarize(__search, &#site, #summary, __words)), args)
    }

    /// Binds each hidden variable of `given` to its term, and then runs `search` once its other outer variables are
    /// ground. So the result and the key need not be ground.
    fn waiting(&self, given: Vec<(Var, Term)>, first_inner: Var, search: Goal, span: Span) -> Goal {
        let mut closure = self.closure(first_inner, None, search);
        let (mut awaited, mut named, mut goals) = (closure.outer.clone(), Vars::new(), Vec::new());
        for (hidden, term) in given {
            awaited.retain(|&var| var != hidden);
            named.extend(term.vars());
            goals.push(Goal::Unify(Term::var(hidden), term));
        }
        // An explanation shows the goal with the values that its closure holds.
        closure.outer.extend(named.into_iter().filter(|var| !awaited.contains(var)));
        goals.push(self.when_ground(awaited, closure, span));
        Goal::All(goals)
    }
}

fn summary_path(summary: Summary) -> TokenStream {
    let name: Ident = Ident::new(&format!("{summary:?}"), Span::call_site());
    code!(__k::Summary::#name)
}

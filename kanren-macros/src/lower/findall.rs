//! Lowering `findall!`, to a soft cut whose commit flag holds what has been found.

use proc_macro2::{Ident, Span, TokenStream};

use super::Lowering;
use super::control::{native, reified, soft_cut};
use super::declaration::Least;
use super::term::Place;
use crate::ir::{Goal, Literal, Task, Term, Var, Vars};
use crate::syntax::ast::{self, Binding, Findings, Summary};
use crate::tokens::code;

impl Lowering<'_> {
    pub(super) fn find_all(&mut self, findings: &Findings, bindings: &[Binding], body: &ast::Goal, span: Span) -> Goal {
        let result: Term = self.term(&findings.result, Place::Argument);
        let key: Option<Term> = findings.key.as_ref().map(|key| self.term(key, Place::Argument));
        let declared: Option<&TokenStream> =
            if let Term::Var(var, _) = result { self.scope[var].ty.as_ref() } else { None };
        let mut types = bindings.iter().filter_map(|binding| binding.ty.as_ref()).chain(declared);
        let summary: Summary = match findings.summary {
            Summary::Sum if types.any(|ty| ["f64", "f32"].contains(&&*ty.to_string())) => Summary::FloatSum,
            written => written,
        };
        self.after_evaluations(|this| match key {
            Some(key) => this.groups(summary, result, key, bindings, body, span),
            None => this.one_group(summary, result, bindings, body, span),
        })
    }

    fn one_group(
        &mut self,
        summary: Summary,
        result: Term,
        bindings: &[Binding],
        body: &ast::Goal,
        span: Span,
    ) -> Goal {
        let output: Var = self.scope.hidden("result");
        let (first_inner, flag) = (self.scope.next_var(), self.scope.hidden("token"));
        let (item, goal) = self.item_and_goal(summary, &result, bindings, body, span);
        let (bag, ends) = (Term::var(flag), vec![Term::var(flag), Term::var(output)]);
        let (add, end) = if summary == Summary::List {
            let gather: Goal = native(code!(__k::gather(__search, __words)), vec![bag, item.clone()]);
            (gather, native(code!(__k::gathered(__search, __words)), ends))
        } else {
            let (site, name) = (self.site(span, &[]), summary_path(summary));
            let summarized: Goal = native(code!(__k::summarized(__search, &#site, #name, __words)), ends);
            (self.summarize(summary, vec![bag, Term::List(Vec::new(), None, span), item.clone()], span), summarized)
        };
        let search: Goal = soft_cut(flag, vec![reified(goal, item), add.doing(Task::Settle)], end);
        self.waiting(vec![(output, result)], first_inner, search, span)
    }

    /// The goal runs on a copy of the key, so that binding that wakes nothing outside.
    fn groups(
        &mut self,
        summary: Summary,
        result: Term,
        key: Term,
        bindings: &[Binding],
        body: &ast::Goal,
        span: Span,
    ) -> Goal {
        self.check(None, &key);
        let [output, outer_key, outer_vars] = ["result", "key", "variables"].map(|name| self.scope.hidden(name));
        let (first_inner, flag, inner_key) =
            (self.scope.next_var(), self.scope.hidden("token"), self.scope.hidden("key"));
        let originals: Vec<Var> = key.vars().into_iter().collect();
        let copies: Vec<Var> = originals.iter().map(|&var| self.scope.twin(var)).collect();
        originals.iter().zip(&copies).for_each(|(&original, &copy)| self.scope.redirect(original, copy));
        let (item, goal) = self.item_and_goal(summary, &result, bindings, body, span);
        originals.iter().zip(&copies).for_each(|(&original, &copy)| self.scope.redirect(copy, original));

        let declarations: Vec<Goal> =
            copies.iter().filter_map(|&copy| self.declaration(copy, Least::Parts, span)).collect();
        let [originals, copies] =
            [originals, copies].map(|vars| Term::List(vars.into_iter().map(Term::var).collect(), None, span));
        let pair = |first: Var, second: Term| Term::Tuple(vec![Term::var(first), second], span);
        let sides: Vec<Term> = vec![pair(outer_key, Term::var(outer_vars)), pair(inner_key, copies)];
        let goal: Goal =
            Goal::All(vec![native(code!(__k::detach(__search, __words)), sides), Goal::All(declarations), goal]);
        let add: Goal = self.summarize(summary, vec![Term::var(flag), Term::var(inner_key), item.clone()], span);
        let (site, ends) = (self.site(span, &[]), [flag, outer_key, output].map(Term::var).into());
        let end: Goal = native(code!(__k::grouped(__search, &#site, __words)), ends).doing(Task::Groups);
        let search: Goal = soft_cut(flag, vec![reified(goal, pair(inner_key, item)), add.doing(Task::Settle)], end);
        self.waiting(vec![(output, result), (outer_key, key), (outer_vars, originals)], first_inner, search, span)
    }

    /// The term between the bars and the goal, after checking that `result` is of the type that they make.
    fn item_and_goal(
        &mut self,
        summary: Summary,
        result: &Term,
        bindings: &[Binding],
        body: &ast::Goal,
        span: Span,
    ) -> (Term, Goal) {
        let (item, goal) = self.scoped(|this| {
            let vars: Vec<Var> = bindings.iter().map(|binding| this.declare(binding)).collect();
            let mut items: Vec<Term> =
                vars.iter().zip(bindings).map(|(&var, binding)| Term::Var(var, binding.name.span())).collect();
            let body: Goal = this.goal(body);
            (
                if items.len() == 1 { items.remove(0) } else { Term::Tuple(items, span) },
                this.with_declarations(&vars, bindings, body),
            )
        });
        let made: Term = match summary {
            Summary::List | Summary::Set => Term::List(vec![item.clone()], None, span),
            Summary::Count => Term::Literal(Literal::Int(0), result.span().unwrap_or(span)),
            Summary::Sum | Summary::FloatSum | Summary::Min | Summary::Max => item.clone(),
        };
        self.check_pair(result, &made);
        (item, goal)
    }

    fn summarize(&self, summary: Summary, args: Vec<Term>, span: Span) -> Goal {
        let (site, summary) = (self.site(span, &[]), summary_path(summary));
        native(code!(__k::summarize(__search, &#site, #summary, __words)), args)
    }

    /// Binds each variable of `given`, and runs `search` once all its other variables from outside are ground.
    fn waiting(&self, given: Vec<(Var, Term)>, first_inner: Var, search: Goal, span: Span) -> Goal {
        let mut closure = self.closure(first_inner, None, search);
        let awaited: Vec<Var> =
            closure.outer.iter().copied().filter(|var| given.iter().all(|it| it.0 != *var)).collect();
        // An explanation shows the goal with the values that its closure holds.
        let named: Vars = given.iter().flat_map(|(_, term)| term.vars()).collect();
        closure.outer.extend(named.into_iter().filter(|var| !awaited.contains(var)));
        let bindings = given.into_iter().map(|(var, term)| Goal::Unify(Term::var(var), term));
        Goal::All(bindings.chain([self.when_ground(awaited, closure, span)]).collect())
    }
}

fn summary_path(summary: Summary) -> TokenStream {
    let name: Ident = Ident::new(&format!("{summary:?}"), Span::call_site());
    code!(__k::Summary::#name)
}

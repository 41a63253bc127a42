% The tabled closure of a graph, for SWI-Prolog.

:- dynamic(edge/2).
:- table reach/2.

reach(X, Y) :- reach(X, Z), edge(Z, Y).
reach(X, Y) :- edge(X, Y).

workload(closure, [X,Y], (abolish_all_tables, reach(X, Y))) :-
    forall(between(0, 999, I), (link(I, I + 1), link(I, 7*I + 3))).

link(From, Expression) :- To is Expression mod 1000, assertz(edge(From, To)).

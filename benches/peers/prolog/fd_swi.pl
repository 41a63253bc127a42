% What integers.pl needs, from SWI-Prolog's clpfd.

:- use_module(library(clpfd)).

within(Vars, Low, High) :- Vars ins Low..High.
% Each workload gets whichever of the two constraints is faster on it.
different(Vars) :- all_different(Vars).
different_cells(Vars) :- all_distinct(Vars).
search(Vars) :- labeling([ff], Vars).
search_least(Cost, Vars) :- once(labeling([ff, min(Cost)], Vars)).

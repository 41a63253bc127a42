% What integers.pl needs, from GNU Prolog's solver.

within(Vars, Low, High) :- fd_domain(Vars, Low, High).
different(Vars) :- fd_all_different(Vars).
different_cells(Vars) :- fd_all_different(Vars).
search(Vars) :- fd_labeling(Vars, [variable_method(first_fail)]).
search_least(Cost, Vars) :- once(fd_minimize(search(Vars), Cost)).

% Questions about a package index, for SWI-Prolog. benches/service adds the facts, and questions(Workload, Goals).

:- table needed_by/2.

needed_by(Library, Package) :- depends(Package, Library).
needed_by(Library, Package) :- needed_by(Library, Between), depends(Package, Between).

affected(Library, Maintainer) :- needed_by(Library, Package), maintains(Maintainer, Package).

% Prints the workload, how many of its questions hold, and the seconds that they took from empty tables.
round :-
    forall(questions(Workload, Goals),
           ( abolish_all_tables,
             get_time(Start), include(call, Goals, Held), get_time(End),
             length(Held, Count), Seconds is End - Start,
             format('~w ~w ~9f~n', [Workload, Count, Seconds]) )).

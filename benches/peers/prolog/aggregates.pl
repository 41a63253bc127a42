% Shortest routes and groups, for SWI-Prolog. benches/aggregates.rs gives the file of facts.

:- initialization(main, main).
:- dynamic road/3.
:- table route(_, _, min).

route(From, To, Km) :- road(From, To, Km).
route(From, To, Km) :- route(From, Mid, Before), road(Mid, To, Last), Km is Before + Last.

workload(routes, 1, Km, route(0, _, Km)).
workload(sum_by_node, 2, Total, aggregate(sum(Km), To^road(_, To, Km), Total)).
workload(sum_by_length, 2, Total, aggregate(sum(To), From^road(From, To, _), Total)).

main([File]) :-
    setup_call_cleanup(open(File, read, In), load(In), close(In)),
    forall(( workload(Name, Rounds, Value, Goal), between(1, Rounds, _) ),
           ( get_time(Start), findall(Value, Goal, Values), get_time(End),
             length(Values, Count), sum_list(Values, Sum), Seconds is End - Start,
             format('~w ~w ~w ~9f~n', [Name, Count, Sum, Seconds]) )).

load(In) :- repeat, read(In, Fact), ( Fact == end_of_file -> ! ; assertz(Fact), fail ).

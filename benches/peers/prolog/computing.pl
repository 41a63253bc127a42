% Programs that count and compare.

tak(X, Y, Z, Z) :- X =< Y.
tak(X, Y, Z, Out) :-
    X > Y, X1 is X - 1, tak(X1, Y, Z, A), Y1 is Y - 1, tak(Y1, Z, X, B), Z1 is Z - 1, tak(Z1, X, Y, C), tak(A, B, C, Out).

fib(0, 0).
fib(1, 1).
fib(N, Out) :- N > 1, N1 is N - 1, fib(N1, A), N2 is N - 2, fib(N2, B), Out is A + B.

qsort([], Tail, Tail).
qsort([X|Rest], Out, Tail) :- part(Rest, X, Low, High), qsort(High, Sorted, Tail), qsort(Low, Out, [X|Sorted]).
part([], _, [], []).
part([X|Rest], P, Low, High) :- ( X =< P -> Low = [X|More], part(Rest, P, More, High) ; High = [X|More], part(Rest, P, Low, More) ).

placing([], Placed, Placed).
placing(Free, Placed, Out) :- pick(Q, Free, Rest), safe(Q, 1, Placed), placing(Rest, [Q|Placed], Out).
pick(X, [X|Rest], Rest).
pick(X, [A|D], [A|R]) :- pick(X, D, R).
safe(_, _, []).
safe(Q, D, [Other|Rest]) :- abs(Q - Other) =\= D, D1 is D + 1, safe(Q, D1, Rest).

sieve([], []).
sieve([P|Rest], [P|More]) :- strike(Rest, P, Kept), sieve(Kept, More).
strike([], _, []).
strike([X|Rest], P, Kept) :- ( X mod P =:= 0 -> strike(Rest, P, Kept) ; Kept = [X|More], strike(Rest, P, More) ).

look(Key, [Key-Value|_], Value).
look(Key, [Other-_|Rest], Value) :- Other \== Key, look(Key, Rest, Value).
lookups([], _).
lookups([Key|Rest], Pairs) :- look(Key, Pairs, _), lookups(Rest, Pairs).

mem(X, [X|_]).
mem(X, [_|Rest]) :- mem(X, Rest).
unique([], Seen, Seen).
unique([X|Rest], Seen, Out) :- ( mem(X, Seen), unique(Rest, Seen, Out) ; \+ mem(X, Seen), unique(Rest, [X|Seen], Out) ).

permute([], []).
permute(L, [X|More]) :- pick(X, L, Rest), permute(Rest, More).
ascending([_]).
ascending([A,B|Rest]) :- A =< B, ascending([B|Rest]).

range(Low, High, List) :- findall(I, between(Low, High, I), List).
scattered(Count, Modulus, List) :- findall(X, (between(1, Count, I), X is I * 7919 mod Modulus), List).

workload(tak, Out, tak(18, 12, 6, Out)).
workload(fib, Out, fib(21, Out)).
workload(qsort, Out, qsort(List, Out, [])) :- scattered(1000, 1009, List).
workload(placing, Out, placing(Rows, [], Out)) :- range(1, 8, Rows).
workload(sieve, Out, sieve(List, Out)) :- range(2, 2000, List).
workload(lookups, Keys, lookups(Keys, Pairs)) :- range(1, 300, Keys), findall(K-K, between(1, 300, K), Pairs).
workload(unique, Out, unique(List, [], Out)) :- scattered(500, 251, List).
workload(slow_sort, Out, (permute(List, Out), ascending(Out))) :- scattered(8, 11, List).

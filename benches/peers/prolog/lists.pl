% Lists and the zebra puzzle. Pure clauses only, as logru reads this file too.

app([], S, S).
app([A|D], S, [A|R]) :- app(D, S, R).

nrev([], []).
nrev([A|D], Out) :- nrev(D, T), app(T, [A], Out).

mem(X, [X|_]).
mem(X, [_|Rest]) :- mem(X, Rest).

righto(X, Y, [X,Y|_]).
righto(X, Y, [_|Rest]) :- righto(X, Y, Rest).

nexto(X, Y, L) :- righto(X, Y, L).
nexto(X, Y, L) :- righto(Y, X, L).

zebra(H) :-
    same(H, [[_,_,_,_,_], [_,_,_,_,_], [_,_,_,_,_], [_,_,_,_,_], [_,_,_,_,_]]),
    mem([english,red,_,_,_], H),
    mem([swede,_,_,_,dogs], H),
    mem([dane,_,tea,_,_], H),
    righto([_,green,_,_,_], [_,white,_,_,_], H),
    mem([_,green,coffee,_,_], H),
    mem([_,_,_,pallmall,birds], H),
    mem([_,yellow,_,dunhill,_], H),
    same(H, [_, _, [_,_,milk,_,_], _, _]),
    same(H, [[norwegian,_,_,_,_]|_]),
    nexto([_,_,_,blend,_], [_,_,_,_,cats], H),
    mem([_,_,bier,bluemasters,_], H),
    nexto([_,_,_,_,horses], [_,_,_,dunhill,_], H),
    mem([german,_,_,prince,_], H),
    nexto([norwegian,_,_,_,_], [_,blue,_,_,_], H),
    nexto([_,_,_,blend,_], [_,_,water,_,_], H),
    mem([_,_,_,_,fish], H).

same(X, X).

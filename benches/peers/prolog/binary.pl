% Arithmetic on bit lists, least significant bit first, after Kiselyov, Byrd, Friedman and Shan.
% It follows kanren's `binary` goal for goal. logru reads this file too, so it has only pure clauses and no operators.

full_adder(0, 0, 0, 0, 0).
full_adder(1, 0, 0, 1, 0).
full_adder(0, 1, 0, 1, 0).
full_adder(1, 1, 0, 0, 1).
full_adder(0, 0, 1, 1, 0).
full_adder(1, 0, 1, 0, 1).
full_adder(0, 1, 1, 0, 1).
full_adder(1, 1, 1, 1, 1).

adder(0, N, [], N).
adder(0, [], [B|M], [B|M]).
adder(1, N, [], Sum) :- adder(0, N, [1], Sum).
adder(1, [], [B|M], Sum) :- adder(0, [1], [B|M], Sum).
adder(Carry, [1], [1], [Low,High]) :- full_adder(Carry, 1, 1, Low, High).
adder(Carry, [1], M, Sum) :- add_bits(Carry, [1], M, Sum).
adder(Carry, N, [1], Sum) :- =(N, [_,_|_]), =(Sum, [_,_|_]), adder(Carry, [1], N, Sum).
adder(Carry, N, M, Sum) :- =(N, [_,_|_]), add_bits(Carry, N, M, Sum).

add_bits(Carry, [A|N], [B|M], [C|Sum]) :-
    =(M, [_|_]), =(Sum, [_|_]), full_adder(Carry, A, B, C, Next), adder(Next, N, M, Sum).

add(N, M, Sum) :- adder(0, N, M, Sum).

mul([], _, []).
mul([_|_], [], []).
mul([1], M, M) :- =(M, [_|_]).
mul(N, [1], N) :- =(N, [_,_|_]).
mul([0|N], M, [0|P]) :- =(N, [_|_]), =(P, [_|_]), =(M, [_,_|_]), mul(N, M, P).
mul([1|N], [0|M], P) :- =(N, [_|_]), =(M, [_|_]), mul([0|M], [1|N], P).
mul([1|N], [1|M], P) :-
    =(N, [_|_]), =(M, [_|_]),
    bounded(Half, P, [1|N], [1|M]), mul(N, [1|M], Half), add([0|Half], [1|M], P).

bounded([], [_|_], _, _).
bounded([_|Q], [_|P], [], [_|M]) :- bounded(Q, P, M, []).
bounded([_|Q], [_|P], [_|N], M) :- bounded(Q, P, N, M).

as_wide([], []).
as_wide([1], [1]).
as_wide([_|N], [_|M]) :- =(N, [_|_]), =(M, [_|_]), as_wide(N, M).

narrower([], [_|_]).
narrower([1], [_,_|_]).
narrower([_|N], [_|M]) :- =(N, [_|_]), =(M, [_|_]), narrower(N, M).

no_wider(N, M) :- as_wide(N, M).
no_wider(N, M) :- narrower(N, M).

less(N, M) :- narrower(N, M).
less(N, M) :- as_wide(N, M), add(N, [_|_], M).

at_most(N, N).
at_most(N, M) :- less(N, M).

split([], _, [], []).
split([0,B|N], [], [], [B|N]).
split([1|N], [], [1], N).
split([0,B|N], [_|Width], [], High) :- split([B|N], Width, [], High).
split([1|N], [_|Width], [1], High) :- split(N, Width, [], High).
split([B|N], [_|Width], [B|Low], High) :- =(Low, [_|_]), split(N, Width, Low, High).

divide(N, M, [], N) :- less(N, M).
divide(N, M, [1], R) :- as_wide(M, N), add(R, M, N), less(R, M).
divide(N, M, Q, R) :-
    =(Q, [_|_]), narrower(M, N), less(R, M),
    split(N, R, NLow, NHigh), split(Q, R, QLow, QHigh),
    divide_halves(NHigh, QHigh, NLow, QLow, M, R).

divide_halves([], [], NLow, QLow, M, R) :- add(R, Product, NLow), mul(M, QLow, Product).
divide_halves(NHigh, QHigh, NLow, QLow, M, R) :-
    =(NHigh, [_|_]), mul(M, QLow, Product), add(R, Product, Total), add(NLow, Excess, Total),
    split(Excess, R, [], RHigh), divide(NHigh, M, QHigh, RHigh).

log2([1], _, []).
log2(N, Width, [1]) :- =(N, [_,_|_]), split(N, Width, _, [1]).
log2(N, Width, [0|Q]) :-
    =(Q, [_|_]), narrower(Width, N), app(Width, [1|Width], Twice), log2(N, Twice, Q).
log2(N, Width, [1|Q]) :-
    =(Q, [_|_]), =(High, [_|_]), split(N, Width, _, High),
    app(Width, [1|Width], Twice), log2(High, Twice, Q).

repeated_mul([_|_], [], [1]).
repeated_mul(N, [1], N).
repeated_mul(N, Q, Power) :-
    =(Q, [_,_|_]), add(Fewer, [1], Q), repeated_mul(N, Fewer, Lower), mul(Lower, N, Power).

% N = Base^Q + R, with Q as large as it can be.
logarithm(N, Base, [], R) :- below_base(N, Base), add(R, [1], N).
logarithm(N, Base, [1], R) :- =(Base, [_,_|_]), as_wide(N, Base), add(R, Base, N).
logarithm(N, [1], [_|_], R) :- add(R, [1], N).
logarithm(N, [], [_|_], N).
logarithm([A,B|Rest], [0,1], Q, R) :-
    =(Rest, [_|_]), log2([A,B|Rest], [], Q), split([A,B|Rest], Rest, R, _).
logarithm(N, Base, Q, R) :-
    at_most([1,1], Base), narrower(Base, N), wide_base(N, Base, Q, R).

below_base([1], [1]).
below_base(N, Base) :- less(N, Base).

wide_base(N, Base, Q, R) :-
    log2(Base, [], BaseLog), add(BaseLog, [1], BaseWidth), narrower(Q, N),
    add(Q, [1], Above), mul(BaseWidth, Above, Limit), less(NLog, Limit),
    log2(N, [], NLog), add(NLog, [1], NWidth),
    divide(NWidth, BaseWidth, AboveLeast, _), add(Least, [1], AboveLeast), no_wider(Least, Q),
    repeated_mul(Base, Least, LeastPower), divide(NWidth, BaseLog, Most, _),
    add(Least, Range, Most), add(Least, Extra, Q), at_most(Extra, Range),
    repeated_mul(Base, Extra, ExtraPower), mul(LeastPower, ExtraPower, Power),
    mul(Base, Power, Next), add(Power, R, N), less(N, Next).

% Programs of many kinds. kanren's side follows them clause for clause.

mem(X, [X|_]).
mem(X, [_|T]) :- mem(X, T).
app([], L, L).
app([H|T], L, [H|R]) :- app(T, L, R).
sel(X, [X|T], T).
sel(X, [H|T], [H|R]) :- sel(X, T, R).
len([], N, N).
len([_|T], A, N) :- B is A+1, len(T, B, N).
range(A, B, []) :- A > B, !.
range(A, B, [A|T]) :- C is A+1, range(C, B, T).

% sat
cnf(0, _, []) :- !.
cnf(N, S, [[A,B,C]|Cs]) :- lit(S, S1, A), lit(S1, S2, B), lit(S2, S3, C), M is N-1, cnf(M, S3, Cs).
lit(S, T, L) :- T is (S*75+74) mod 65537, V is T mod 20 + 1, ( T // 32 mod 2 =:= 0 -> L = V ; L is 0-V ).
dpll([], []) :- !.
dpll(Cs, [L|M]) :- mem([L], Cs), !, assign(Cs, L, Ds), dpll(Ds, M).
dpll([[L|C]|Cs], [K|M]) :- ( K = L ; K is 0-L ), assign([[L|C]|Cs], K, Ds), dpll(Ds, M).
assign([], _, []) :- !.
assign([C|Cs], L, Ds) :- mem(L, C), !, assign(Cs, L, Ds).
assign([C|Cs], L, [[D|E]|Ds]) :- N is 0-L, del(C, N, [D|E]), assign(Cs, L, Ds).
del([], _, []) :- !.
del([X|T], Y, R) :- X =:= Y, !, del(T, Y, R).
del([X|T], Y, [X|R]) :- del(T, Y, R).

% knights
jump(1, 2).
jump(2, 1).
jump(2, -1).
jump(1, -2).
jump(-1, -2).
jump(-2, -1).
jump(-2, 1).
jump(-1, 2).
tour(0, _, _, P, P).
tour(N, X, Y, P, R) :-
    N > 0, jump(A, B), U is X+A, U >= 1, U =< 4, V is Y+B, V >= 1, V =< 3,
    \+ mem((U,V), P), M is N-1, tour(M, U, V, [(U,V)|P], R).
tours(R) :- mem(X, [1,2,3,4]), mem(Y, [1,2,3]), tour(11, X, Y, [(X,Y)], R).

% infer
look(X, [Y-T|_], U) :- X =:= Y, !, U = T.
look(X, [_|E], T) :- look(X, E, T).
ty(_, num(_), int).
ty(E, ref(X), T) :- look(X, E, T).
ty(E, lam(X, B), fun(S, T)) :- ty([X-S|E], B, T).
ty(E, ap(F, A), T) :- ty(E, F, fun(S, T)), ty(E, A, S).
ty(E, plus(A, B), int) :- ty(E, A, int), ty(E, B, int).
ty(E, pair(A, B), prod(S, T)) :- ty(E, A, S), ty(E, B, T).
ty(E, fst(A), S) :- ty(E, A, prod(S, _)).
prog(0, plus(ref(0), num(1))) :- !.
prog(N, ap(lam(N, fst(pair(ap(ref(N), P), P))), lam(99, plus(ref(99), ref(0))))) :- M is N-1, prog(M, P).

% turing
rule(a, 0, 1, right, b).
rule(a, 1, 1, left, b).
rule(b, 0, 1, left, a).
rule(b, 1, 0, left, c).
rule(c, 0, 1, right, halt).
rule(c, 1, 1, left, d).
rule(d, 0, 1, right, d).
rule(d, 1, 0, right, a).
turing(halt, _, _, _, N, N) :- !.
turing(S, L, C, R, N, M) :- rule(S, C, W, D, T), shift(D, L, W, R, L1, C1, R1), K is N+1, turing(T, L1, C1, R1, K, M).
shift(left, [], W, R, [], 0, [W|R]).
shift(left, [C|L], W, R, L, C, [W|R]).
shift(right, L, W, [], [W|L], 0, []).
shift(right, L, W, [C|R], [W|L], C, R).
beavers(0, S, S) :- !.
beavers(N, S, T) :- turing(a, [], 0, [], S, U), M is N-1, beavers(M, U, T).

% huffman
leaves([], []).
leaves([X|Xs], R) :- W is X*X*37 mod 101 + 1, leaves(Xs, T), ins(T, W, leaf(X), R).
ins([V-U|T], W, X, [V-U|R]) :- V < W, !, ins(T, W, X, R).
ins(T, W, X, [W-X|T]).
huff([_-T], T) :- !.
huff([V-A,W-B|T], H) :- S is V+W, ins(T, S, node(A, B), R), huff(R, H).
path(leaf(X), X, T, T).
path(node(A, _), X, [0|P], T) :- path(A, X, P, T).
path(node(_, B), X, [1|P], T) :- path(B, X, P, T).
coded([], _, []).
coded([X|Xs], H, Bits) :- once(path(H, X, Bits, T)), coded(Xs, H, T).
decoded([], _, []).
decoded([B|Bs], H, [X|Xs]) :- path(H, X, [B|Bs], T), decoded(T, H, Xs).
huffman(N) :- range(1, 100, Xs), leaves(Xs, L), huff(L, H), coded(Xs, H, Bits), decoded(Bits, H, Xs), len(Bits, 0, N).

% blocks
act(S, [[B|T2],T1|R], stack(B, C)) :- sel([B|T1], S, S1), sel(T2, S1, R), T2 = [C|_].
act(S, [[B],[C|T]|R], drop(B)) :- sel([B,C|T], S, R).
plan(S, G, []) :- mem(G, S).
plan(S, G, [A|As]) :- act(S, T, A), plan(T, G, As).

% life
life(0, G, G) :- !.
life(N, [R|G], H) :- dead(R, D), app(G, [D], G1), rows(D, R, G1, G2), M is N-1, life(M, G2, H).
dead([], []).
dead([_|T], [0|R]) :- dead(T, R).
rows(_, _, [], []).
rows(A, B, [C|G], [R|H]) :- cells(A, B, C, 0, R), rows(B, C, G, H).
cells([A], [B], [C], L, [X]) :- !, N is L+A+C, fate(B, N, X).
cells([A,D|As], [B,E|Bs], [C,F|Cs], L, [X|Xs]) :-
    N is L+A+C+D+E+F, fate(B, N, X), M is A+B+C, cells([D|As], [E|Bs], [F|Cs], M, Xs).
fate(_, 3, X) :- !, X = 1.
fate(1, 2, X) :- !, X = 1.
fate(_, _, 0).
board([], _, []).
board([Y|Ys], Xs, [R|G]) :- line(Xs, Y, R), board(Ys, Xs, G).
line([], _, []).
line([X|Xs], Y, [C|R]) :- C is (X*X*7+Y*Y*Y*3+X*Y) mod 11 mod 2, line(Xs, Y, R).

% parser
expr(V, A, C) :- term(T, A, B), sums(T, V, B, C).
sums(L, V, [plus|A], C) :- term(R, A, B), sums(add(L, R), V, B, C).
sums(V, V, A, A).
term(V, A, C) :- factor(T, A, B), prods(T, V, B, C).
prods(L, V, [times|A], C) :- factor(R, A, B), prods(mul(L, R), V, B, C).
prods(V, V, A, A).
factor(num(N), [num(N)|A], A).
factor(V, [open|A], B) :- expr(V, A, [close|B]).
text(0, [num(7)|T], T) :- !.
text(N, [open|A], D) :- M is N-1, text(M, A, [plus|B]), text(M, B, [close,times,num(N)|D]).
value(num(N), N).
value(add(A, B), V) :- value(A, X), value(B, Y), V is (X+Y) mod 9973.
value(mul(A, B), V) :- value(A, X), value(B, Y), V is X*Y mod 9973.

% subset
subset_sum(_, 0, []).
subset_sum([X|Xs], N, [X|S]) :- X =< N, M is N-X, subset_sum(Xs, M, S).
subset_sum([_|Xs], N, S) :- N > 0, subset_sum(Xs, N, S).

% lcs
lcs([], _, R, R).
lcs([X|Xs], Ys, R, S) :- row(Ys, X, R, 0, 0, T), lcs(Xs, Ys, T, S).
row([], _, [], _, _, []).
row([Y|Ys], X, [U|Us], D, L, [V|Vs]) :- ( X =:= Y -> V is D+1 ; V is max(U, L) ), row(Ys, X, Us, U, V, Vs).
word([], _, []).
word([X|Xs], K, [C|Cs]) :- C is X*X*K mod 13 mod 4, word(Xs, K, Cs).

% deriv
d(add(U, V), add(DU, DV)) :- !, d(U, DU), d(V, DV).
d(sub(U, V), sub(DU, DV)) :- !, d(U, DU), d(V, DV).
d(mul(U, V), add(mul(DU, V), mul(U, DV))) :- !, d(U, DU), d(V, DV).
d(quo(U, V), quo(sub(mul(DU, V), mul(U, DV)), mul(V, V))) :- !, d(U, DU), d(V, DV).
d(lg(U), quo(DU, U)) :- !, d(U, DU).
d(x, 1) :- !.
d(_, 0).

workload(sat, Q, (cnf(80, 5, C), dpll(C, Q))).
workload(knights, Q, tours(Q)).
workload(infer, Q, (prog(8, P), ty([0-int], P, Q))).
workload(turing, Q, beavers(30, 0, Q)).
workload(huffman, Q, huffman(Q)).
workload(blocks, Q, (Q = [_,_,_,_,_], plan([[c,a],[b,d],[e]], [a,b,c,d], Q))).
workload(life, Q, (range(1, 16, R), board(R, R, G), life(20, G, Q))).
workload(parser, Q, (text(8, T, []), expr(E, T, []), value(E, Q))).
workload(subset, Q, subset_sum([31,7,59,23,41,11,67,19,53,29,13,61,37,17,43,47], 300, Q)).
workload(lcs, Q, (range(1, 100, R), word(R, 3, A), word(R, 5, B), dead(R, Z), lcs(A, B, Z, S), app(_, [Q], S))).
workload(deriv, Q, (d(quo(mul(add(x, 1), lg(x)), sub(mul(x, x), 2)), Q), d(Q, B), d(B, C), d(C, D), d(D, _))).

% The workloads over lists.pl and binary.pl.

upto(N, List) :- findall(I, between(1, N, I), List).

workload(nrev30, Out, nrev(List, Out)) :- upto(30, List).
workload(zebra, Houses, zebra(Houses)).
workload(splits, [X,Y], app(X, Y, List)) :- upto(1000, List).
workload(power, N, logarithm(N, [1,1], [1,0,1], [])).
workload(logarithm, Q, logarithm([1,1,0,0,1,1,1,1], [1,1], Q, [])).

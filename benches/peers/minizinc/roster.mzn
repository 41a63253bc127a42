% A roster. The search goes by the weight of failures, with random values and restarts.
include "global_cardinality.mzn";

int: people;
int: days;
array[int] of int: staffing;

array[1..people, 1..days] of var 0..3: shift;
constraint forall(d in 1..days)(global_cardinality(shift[.., d], [1, 2, 3], staffing));
constraint forall(p in 1..people)(count(shift[p, ..], 3) <= 5);
constraint forall(p in 1..people, d in 6..days)(count(shift[p, d - 5..d], 0) >= 1);
constraint forall(p in 1..people, d in 2..days)(shift[p, d] = 0 \/ shift[p, d] >= shift[p, d - 1]);

array[1..people * days] of var int: answer :: add_to_output;
constraint answer = array1d(shift);
solve :: int_search(answer, dom_w_deg, indomain_random) :: restart_luby(100) satisfy;

% The shortest round trip. The search takes first the leg with the greatest regret.
include "circuit.mzn";

int: towns;
array[int] of int: distance;

array[1..towns] of var 1..towns: next;
array[1..towns] of var int: legs = [distance[(i - 1) * towns + next[i]] | i in 1..towns];
var int: total = sum(legs);
constraint circuit(next);

array[1..towns + 1] of var int: answer :: add_to_output;
constraint answer = [total] ++ [town - 1 | town in next];
solve :: seq_search([int_search(legs, max_regret, indomain_min), int_search(next, first_fail, indomain_min)])
  minimize total;

% A job shop. The search orders each pair of tasks on a machine, by their weight of failures.
include "disjunctive_strict.mzn";

int: steps;
array[int] of int: machine;
array[int] of int: duration;
set of int: Tasks = index_set(machine);

array[Tasks] of var 0..sum(duration): start;
var 0..sum(duration): finish;
constraint forall(i in Tasks)(start[i] + duration[i] <= if i mod steps = 0 then finish else start[i + 1] endif);
constraint forall(m in 0..steps - 1)(
  disjunctive_strict([start[i] | i in Tasks where machine[i] = m], [duration[i] | i in Tasks where machine[i] = m])
);

function var bool: goes_first(int: i, int: j) :: promise_total = let {
  var bool: is_first;
  constraint is_first <-> start[i] + duration[i] <= start[j];
  constraint not is_first <-> start[j] + duration[j] <= start[i];
} in is_first;
array[int] of var bool: orders = [goes_first(i, j) | i, j in Tasks where i < j /\ machine[i] = machine[j]];

array[1..card(Tasks) + 1] of var int: answer :: add_to_output;
constraint answer = [finish] ++ start;
solve :: seq_search([bool_search(orders, dom_w_deg, indomain_max), int_search(answer, smallest, indomain_min)])
  minimize finish;

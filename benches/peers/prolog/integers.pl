% The finite-domain workloads, with the same models as benches/compare/ours/integers.rs.

workload(queens, Rows, queens(10, Rows)).
workload(send_more, Digits, send_more(Digits)).
workload(sudoku, Cells, sudoku(Cells, Units)) :- puzzle(Cells), units(Cells, Units).
workload(job_shop, [End|Starts], job_shop(End, Starts)).

queens(N, Rows) :- length(Rows, N), within(Rows, 1, N), safe(Rows), search(Rows).

safe([]).
safe([Row|Rows]) :- unattacked(Rows, Row, 1), safe(Rows).

unattacked([], _, _).
unattacked([Other|Rows], Row, Gap) :-
    Row #\= Other, Row #\= Other + Gap, Row + Gap #\= Other,
    Next is Gap + 1,
    unattacked(Rows, Row, Next).

send_more(Digits) :-
    Digits = [S,E,N,D,M,O,R,Y],
    within(Digits, 0, 9), different(Digits), S #> 0, M #> 0,
    1000*S + 100*E + 10*N + D + 1000*M + 100*O + 10*R + E #= 10000*M + 1000*O + 100*N + 10*E + Y,
    search(Digits).

puzzle([8,_,_,_,_,_,_,_,_, _,_,3,6,_,_,_,_,_, _,7,_,_,9,_,2,_,_,
        _,5,_,_,_,7,_,_,_, _,_,_,_,4,5,7,_,_, _,_,_,1,_,_,_,3,_,
        _,_,1,_,_,_,_,6,8, _,_,8,5,_,_,_,1,_, _,9,_,_,_,_,4,_,_]).

units(Cells, Units) :-
    findall(Places, (member(Kind, [row,column,box]), between(0, 8, N), places(Kind, N, Places)), All),
    maplist(maplist(cell(Cells)), All, Units).

places(Kind, N, Places) :- findall(P, (between(0, 8, I), place(Kind, N, I, P)), Places).

place(row, N, I, P) :- P is 9*N + I.
place(column, N, I, P) :- P is 9*I + N.
place(box, N, I, P) :- P is 27*(N//3) + 3*(N mod 3) + 9*(I//3) + I mod 3.

cell(Cells, Place, Cell) :- nth0(Place, Cells, Cell).

sudoku(Cells, Units) :- within(Cells, 1, 9), maplist(different_cells, Units), search(Cells).

% Each job is a list of Machine-Duration.
jobs([[2-1, 0-3, 1-6, 3-7, 5-3, 4-6],
      [1-8, 2-5, 4-10, 5-10, 0-10, 3-4],
      [2-5, 3-4, 5-8, 0-9, 1-1, 4-7],
      [1-5, 0-5, 2-5, 3-3, 4-8, 5-9],
      [2-9, 1-3, 4-5, 5-4, 0-3, 3-1],
      [1-3, 3-3, 5-9, 0-10, 4-4, 2-1]]).

job_shop(End, Starts) :-
    jobs(Jobs),
    within([End], 0, 100),
    job_tasks(Jobs, End, Tasks),
    maplist(start, Tasks, Starts),
    share_machines(Tasks, Vars, [End|Starts]),
    search_least(End, Vars).

start(task(_, Start, _), Start).

job_tasks([], _, []).
job_tasks([Job|Jobs], End, Tasks) :- in_order(Job, _, End, Tasks, Rest), job_tasks(Jobs, End, Rest).

in_order([], End, End, Tasks, Tasks).
in_order([Machine-Length|Steps], Start, End, [task(Machine, Start, Length)|Tasks], Rest) :-
    within([Start], 0, 100),
    in_order(Steps, Next, End, Tasks, Rest),
    Start + Length #=< Next.

share_machines([], Orders, Orders).
share_machines([Task|Tasks], Orders, Rest) :-
    take_turns(Tasks, Task, Orders, Later),
    share_machines(Tasks, Later, Rest).

take_turns([], _, Orders, Orders).
take_turns([task(Machine, B, BLength)|Tasks], task(Machine, A, ALength), [Order|Orders], Rest) :-
    !,
    within([Order], 0, 1),
    (Order #= 0 #/\ A + ALength #=< B) #\/ (Order #= 1 #/\ B + BLength #=< A),
    take_turns(Tasks, task(Machine, A, ALength), Orders, Rest).
take_turns([_|Tasks], Task, Orders, Rest) :- take_turns(Tasks, Task, Orders, Rest).

% The worker's side of the protocol in benches/compare/job.rs, over workload(Name, Answer, Goal).

:- initialization(serve).

serve :-
    catch(prompt(_, ''), _, true), % Only SWI-Prolog prompts.
    read(Name),
    workload(Name, Answer, Goal),
    reply(0),
    repeat,
    read(Request),
    respond(Request, Answer, Goal),
    fail.

respond(end_of_file, _, _) :- !, halt.
respond(show, Answer, Goal) :- !, forall(Goal, (write(Answer), nl)), reply(0).
respond(Runs, Answer, Goal) :-
    ( between(2, Runs, _), findall(Answer, Goal, _), fail ; true ),
    findall(Answer, Goal, Answers),
    length(Answers, Count),
    reply(Count).

reply(Count) :- write('done '), write(Count), nl, flush_output.

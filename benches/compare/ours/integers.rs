//! The finite-domain workloads, with the same models as `peers/prolog/integers.pl`.

use kanren_core::prelude::*;

defrel! {
    pub fn queens(n, rows) {
        lengtho(rows, n);
        fd!(rows in 1..=n);
        safe(rows);
        fd::label(rows);
    }

    pub fn send_more(digits) {
        fresh!(|s, e, n, d, m, o, r, y| {
            digits == [s, e, n, d, m, o, r, y];
            fd!(digits in 0..=9);
            fd::distinct(digits);
            fd!(s > 0 && m > 0);
            fd!(1000 * s + 100 * e + 10 * n + d + 1000 * m + 100 * o + 10 * r + e
                == 10000 * m + 1000 * o + 100 * n + 10 * e + y);
            fd::label(digits);
        })
    }

    pub fn sudoku(clues, cells) {
        fresh!(|rows| {
            given(clues, cells);
            fd!(cells in 1..=9);
            distinct_rows(cells, rows);
            distinct_columns(rows);
            distinct_bands(rows);
            fd::label(cells);
        })
    }

    pub fn job_shop(jobs, end, starts) {
        fresh!(|tasks, unknowns| {
            fd!(end in 0..=100);
            job_tasks(jobs, end, tasks);
            task_starts(tasks, starts);
            share_machines(tasks, unknowns, [end, ..starts]);
            fd::minimize(end, unknowns);
        })
    }
}

defne! {
    fn safe(rows) {
        ([]),
        ([row, ..rest]) => { unattacked(rest, row, 1); safe(rest) },
    }

    fn unattacked(rows, row, gap) {
        ([], _, _),
        ([other, ..rest], _, _) => fresh!(|next| {
            fd!(row != other && row != other + gap && row + gap != other);
            fd!(next == gap + 1);
            unattacked(rest, row, next);
        }),
    }
}

defne! {
    fn given(clues, cells) {
        ([], []),
        ([None, ..more], [_, ..rest]) => given(more, rest),
        ([Some(digit), ..more], [digit, ..rest]) => given(more, rest),
    }

    fn distinct_rows(cells, rows) {
        ([], []),
        ([a, b, c, d, e, f, g, h, i, ..more], [row, ..rest]) => {
            row == [a, b, c, d, e, f, g, h, i];
            fd::distinct(row);
            distinct_rows(more, rest);
        },
    }

    fn distinct_columns(rows) {
        ([[], ..]),
        (_) => fresh!(|column, rest| { first_column(rows, column, rest); fd::distinct(column); distinct_columns(rest) }),
    }

    fn first_column(rows, column, rest) {
        ([], [], []),
        ([[cell, ..tail], ..more], [cell, ..cells], [tail, ..tails]) => first_column(more, cells, tails),
    }

    fn distinct_bands(rows) {
        ([]),
        ([top, middle, bottom, ..rest]) => { distinct_boxes(top, middle, bottom); distinct_bands(rest) },
    }

    fn distinct_boxes(top, middle, bottom) {
        ([], [], []),
        ([a, b, c, ..tops], [d, e, f, ..middles], [g, h, i, ..bottoms]) => {
            fd::distinct([a, b, c, d, e, f, g, h, i]);
            distinct_boxes(tops, middles, bottoms);
        },
    }
}

// A task is (machine, start, length). A relation that takes `rest` gives a list that ends in it.
defne! {
    fn job_tasks(jobs, end, tasks) {
        ([], _, []),
        ([job, ..more], _, _) => fresh!(|rest| { in_order(job, _, end, tasks, rest); job_tasks(more, end, rest) }),
    }

    fn in_order(steps, start, end, tasks, rest) {
        ([], end, _, rest, _),
        ([(machine, length), ..more], _, _, [(machine, start, length), ..later], _) => fresh!(|next| {
            fd!(start in 0..=100);
            in_order(more, next, end, later, rest);
            fd!(start + length <= next);
        }),
    }

    fn task_starts(tasks, starts) {
        ([], []),
        ([(_, start, _), ..more], [start, ..rest]) => task_starts(more, rest),
    }

    fn share_machines(tasks, orders, rest) {
        ([], rest, _),
        ([task, ..more], _, _) => fresh!(|later| {
            take_turns(more, task, orders, later);
            share_machines(more, later, rest);
        }),
    }

    fn take_turns(tasks, task, orders, rest) {
        ([], _, rest, _),
        ([(machine, b, b_length), ..more], (machine, a, a_length), [order, ..later], _) => {
            fd!(order in 0..=1);
            fd!((order == 0 && a + a_length <= b) || (order == 1 && b + b_length <= a));
            take_turns(more, task, later, rest);
        },
        ([(other, _, _), ..more], (machine, _, _), _, _) => { other != machine; take_turns(more, task, orders, rest) },
    }
}

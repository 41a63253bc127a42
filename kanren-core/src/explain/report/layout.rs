//! Fitting text into lines and columns.

use std::fmt;

use crate::term::{sorting, start_of};

/// The most characters of a goal on a line of its own.
pub(crate) const WIDTH: usize = 100;
/// The most characters of a goal that has its location beside it.
pub(crate) const GOAL_WIDTH: usize = 80;
/// No term or text is cut shorter than this.
pub(crate) const MIN_WIDTH: usize = 12;
/// Stands for what is left out or hidden.
pub(crate) const ELLIPSIS: &str = "…";

pub(crate) fn indented(lines: Vec<String>) -> Vec<String> {
    lines.iter().map(|line| format!("  {line}")).collect()
}

pub(crate) fn length(text: &str) -> usize {
    text.chars().count()
}

/// At most `width` characters of what `value` prints, ending in `…` if there was more.
pub(crate) fn clip(value: impl fmt::Display, width: usize) -> String {
    start_of(value, width.max(MIN_WIDTH), |_| 1).unwrap_or_else(|mut start| {
        start.pop();
        start + ELLIPSIS
    })
}

/// `count` of `noun`, such as "1 call" or "12,000 calls".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// The number, with commas between its thousands.
pub(crate) fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// Of the positions below `count`, the `room` that have the lowest `rank`, in their own order.
pub(crate) fn best<R: Ord>(count: usize, room: usize, rank: impl Fn(usize) -> R) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..count);
    sorting::sort_by_key(&mut positions, |&at| rank(at));
    positions.truncate(room);
    sorting::sort_by(&mut positions, Ord::cmp);
    positions
}

/// The lines of a table whose first and last columns are text, and whose others are numbers.
pub(crate) fn table(rows: Vec<Vec<String>>) -> Vec<String> {
    let columns: usize = rows.first().map_or(0, Vec::len);
    let width = |at: usize| rows.iter().map(|row| length(&row[at])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns).map(width).collect();
    let line = |row: &Vec<String>| {
        let mut line: String = String::new();
        for (at, (text, &width)) in row.iter().zip(&widths).enumerate() {
            line +=
                &if at == 0 || at + 1 == columns { format!("{text:width$}  ") } else { format!("{text:>width$}  ") };
        }
        line.trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

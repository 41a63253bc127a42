//! A module of `mistakes/derive.rs`, for a renaming that is not in the file that uses it.

pub(crate) use crate::Shape::Square as Circle;

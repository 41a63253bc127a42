//! The inputs that both kanren's workloads and the checks need.

/// The product that the search with many branches takes apart.
pub const PRODUCT: i64 = 5040;

/// The length of the list that the search with one branch reverses.
pub const LONG_LIST: i64 = 5000;

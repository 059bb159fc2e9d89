//! The checks of a Gold Chase solution.

use super::check::Check;

pub const CHECKS: &[Check] = &[];

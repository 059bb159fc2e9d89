//! The checks of a Mazewar player.

use super::check::Check;

pub const CHECKS: &[Check] = &[];

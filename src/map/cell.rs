//! The bits of one board cell, generated from `goldchase.h`. A cell with none set is empty floor.

include!(concat!(env!("OUT_DIR"), "/cell.rs"));

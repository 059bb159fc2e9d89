//! What the server knows of the evening: who is here, and at which table.

pub mod background;
pub mod guests;
pub mod room;

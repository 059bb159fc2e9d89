//! Who may log in: the password, and the limits on guessing it and on pending logins.

pub mod guesses;
pub mod logins;
pub mod password;

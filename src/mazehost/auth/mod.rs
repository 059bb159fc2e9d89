//! Who may log in: the password, and the limits on guessing it and on pending logins.

mod logins;
mod password;

pub use logins::{ADDRESS_PAUSE, PendingLogin, PendingLogins};
pub use password::{Credential, PASSWORD_VARIABLE, Passwords};

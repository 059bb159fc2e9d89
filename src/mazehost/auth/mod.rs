//! Who may log in: the password, and the limits on guessing it and on pending logins.

mod guesses;
mod logins;
mod password;

pub use guesses::ADDRESS_PAUSE;
pub use logins::{PendingLogin, PendingLogins};
pub use password::{Credential, PASSWORD_VARIABLE, Passwords};

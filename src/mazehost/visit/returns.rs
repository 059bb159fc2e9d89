//! Lets a new login continue the visit of a guest with the same name whose link is lost.
//!
//! A password that has been replaced can do nothing else, and does this only from the address that
//! the guest had. So a guest who has been removed cannot come in under another's name.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tokio::{sync::oneshot, task::JoinSet};

use crate::{
    mazehost::{
        auth::{Credential, Passwords},
        ssh::{Connection, Link},
    },
    name::Name,
};

#[derive(Default)]
pub struct Returns(Mutex<Vec<Expected>>);

struct Expected {
    name: Name,
    credential: Credential,
    /// It is gone once the connection has closed.
    link: Weak<Link>,
    successor: oneshot::Sender<Connection>,
}

impl Returns {
    /// The connection, if one ever comes, that takes over from this one.
    pub fn expect(&self, name: &Name, connection: &Connection) -> oneshot::Receiver<Connection> {
        let (successor, receiver) = oneshot::channel();
        let link = Arc::downgrade(&connection.link);
        let (name, credential) = (name.clone(), connection.credential);
        self.list().push(Expected { name, credential, link, successor });
        receiver
    }

    pub fn expects(&self, name: &Name, credential: Credential) -> bool {
        self.list().iter().any(|it| it.name.matches(name) && it.credential.matches(credential))
    }

    /// Fails, and gives the connection back, if it can continue no visit whose link is lost.
    pub async fn hand_over(
        &self,
        name: &Name,
        connection: Connection,
        passwords: &Passwords,
    ) -> Result<(), Connection> {
        let opens = |theirs| {
            connection.credential.matches(theirs) || passwords.is_current(connection.credential)
        };
        let may_continue = |it: &&Expected| it.name.matches(name) && opens(it.credential);
        let mut checks = JoinSet::new();
        for link in self.list().iter().filter(may_continue).map(|it| it.link.clone()) {
            checks.spawn(async move {
                let Some(open) = link.upgrade() else { return Some(link) };
                (!open.is_alive().await).then_some(link)
            });
        }
        while let Some(check) = checks.join_next().await {
            let Ok(Some(lost)) = check else { continue };
            // Another login may have taken it meanwhile.
            if let Some(visit) = self.list().extract_if(.., |it| it.link.ptr_eq(&lost)).next() {
                return visit.successor.send(connection);
            }
        }
        Err(connection)
    }

    fn list(&self) -> MutexGuard<'_, Vec<Expected>> {
        let mut list = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        list.retain(|it| !it.successor.is_closed());
        list
    }
}

//! Lets a new login continue the visit of a guest with the same name whose link is lost.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tokio::{sync::oneshot, task::JoinSet};

use crate::{
    mazehost::ssh::{connection::Connection, link::Link},
    name::Name,
};

#[derive(Default)]
pub struct Returns(Mutex<Vec<Expected>>);

struct Expected {
    name: Name,
    /// It is gone once the connection has closed.
    link: Weak<Link>,
    successor: oneshot::Sender<Connection>,
}

impl Returns {
    /// The connection, if one ever comes, that takes over from this one.
    pub fn expect(&self, name: &Name, connection: &Connection) -> oneshot::Receiver<Connection> {
        let (successor, receiver) = oneshot::channel();
        let link = Arc::downgrade(&connection.output.link);
        self.list().push(Expected { name: name.clone(), link, successor });
        receiver
    }

    /// Fails, and gives the connection back, if no guest of that name has lost their link.
    pub async fn hand_over(&self, name: &Name, connection: Connection) -> Result<(), Connection> {
        let mut checks = JoinSet::new();
        for link in self.list().iter().filter(|it| it.name.matches(name)).map(|it| it.link.clone())
        {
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

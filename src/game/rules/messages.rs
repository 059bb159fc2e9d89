//! Who gets a message.

use super::{Effect, Event, INBOX_CAPACITY, Message, Person, Recipient, Reply, Rules, Speaker};

/// The most that the handout's message box takes.
pub const MAX_MESSAGE_CHARS: usize = 110;

impl Rules<'_> {
    /// A message to all is an event. A private one goes to an inbox, as does any in a plain game,
    /// whose players read one at a time.
    pub(super) fn say(&mut self, sender: Person, to: Option<Recipient>, text: &str) -> Reply {
        let state = self.state;
        let from = Speaker { seat: state.seat_of(sender.id), name: state.name(sender.slot) };
        let mut recipients = Vec::from_iter(to);
        if to.is_none() {
            self.event(Event::Said { from: from.clone(), text: text.into() });
            let readers = state.players().filter(|it| {
                !self.format().has_rounds() && it.person.id != sender.id && !it.person.kind.is_bot()
            });
            recipients.extend(readers.map(|it| Recipient { seat: it.seat, id: it.person.id }));
        }
        let message = Message { from, text: text.into(), is_private: to.is_some() };
        let mut missed = Vec::new();
        for Recipient { seat, id } in recipients {
            if state.seat_of(id) == Some(seat) && state.unread(seat) < INBOX_CAPACITY {
                self.effect(Effect::Deliver(seat, message.clone()));
            } else {
                missed.push(seat);
            }
        }
        Reply::Sent { missed }
    }
}

//! What has happened lately, which stays for a while in the feed, in banners and on the map.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use super::legend::Legend;
use crate::{
    mazewar::{
        picture::Heading,
        rules::Id,
        view::{Event, Hit, Identity, View},
    },
    ui::{
        Colour, Feed, Style,
        frame::{self, Row},
    },
};

const NEWS_TIME: Duration = Duration::from_secs(10);
const CHAT_TIME: Duration = Duration::from_secs(30);
/// For a player's third line within [`NEWS_TIME`], and any after it.
const CHATTER_TIME: Duration = Duration::from_secs(6);
const ANSWER_TIME: Duration = Duration::from_secs(4);
const BANNER_TIME: Duration = Duration::from_millis(1500);
/// How long a player is shown where it was tagged from, and where it is now.
const RESPAWN_TIME: Duration = Duration::from_secs(3);

/// Reverse video shows even on a terminal with no colours.
const GOOD: Style = Style::new(Colour::GREEN, Colour::BLACK).standout();
const BAD: Style = Style::new(Colour::RED, Colour::WHITE).standout();
pub const NOTICE: Style = Style::new(Colour::YELLOW, Colour::BLACK);

/// The banners and the spotlight each come with the time at which they expire.
#[derive(Debug, Default)]
pub struct News {
    pub feed: Feed,
    /// The banner for our latest tag.
    tag: Option<(Row, Instant)>,
    /// The latest hit on our rat, and its banner.
    hit: Option<(Hit, Row, Instant)>,
    /// Our rat has been put in a new place, which the player must find on the map.
    spotlight: Option<Instant>,
    /// The times of each recent speaker's last line but one, and last line.
    speakers: BTreeMap<Id, [Option<Instant>; 2]>,
}

impl News {
    pub fn record(&mut self, now: Instant, event: &Event, view: &View, legend: Legend) {
        // A newcomer's coat can still change, and this line cannot.
        let has_coat = !matches!(event, Event::Joined(_));
        let name = |&Identity { id, ref name, coat }: &Identity| {
            frame::styled(&legend.name(id, name), legend.style(id, has_coat.then_some(coat)))
        };
        let my_name = || view.me.as_ref().map(|me| name(&me.identity())).unwrap_or_default();
        let plain = |text: &str| frame::styled(text, Style::PLAIN);
        let notice = |text: &str| frame::styled(text, NOTICE);
        let tag = |shooter, victim| [shooter, plain(" tagged "), victim].concat();
        let mut lifetime = NEWS_TIME;
        let line = match event {
            Event::Tagged(victim) => {
                let banner = format!(" You tagged {} ", frame::text(&name(victim)));
                self.tag = Some((frame::styled(&banner, GOOD), now + BANNER_TIME));
                tag(my_name(), name(victim))
            }
            Event::TaggedBy(hit) => {
                let shooter = name(&hit.shooter);
                let banner = format!(" Tagged by {} from {} ", frame::text(&shooter), side_of(hit));
                self.hit = Some((hit.clone(), frame::styled(&banner, BAD), now + RESPAWN_TIME));
                self.spotlight = Some(now + RESPAWN_TIME);
                tag(shooter, my_name())
            }
            Event::Tag { shooter, victim } => tag(name(shooter), name(victim)),
            Event::Joined(player) => [name(player), plain(" joined")].concat(),
            Event::Found(player) => [name(player), plain(" is here")].concat(),
            Event::Left(player) => [name(player), plain(" left")].concat(),
            Event::LostContact(player) => [plain("Lost contact with "), name(player)].concat(),
            Event::Away(player) => [name(player), plain(" is away")].concat(),
            Event::Back(player) => [name(player), plain(" is back")].concat(),
            Event::Chat(line) => {
                lifetime = self.chat_time(now, line.from.id);
                let text = frame::styled(line.text.as_str(), Style::PLAIN.bold());
                [name(&line.from), plain(": "), text].concat()
            }
            Event::MatchCalled { length } => notice(&format!("A match of {length} is called")),
            Event::MatchStarted => {
                self.spotlight = view.me.as_ref().map(|_| now + RESPAWN_TIME);
                notice("The match is on")
            }
            Event::MatchOver => notice("The match is over"),
        };
        self.feed.push(line, now, lifetime);
    }

    /// Adds a line to the feed in answer to a key.
    pub fn answer(&mut self, now: Instant, text: &str) {
        self.feed.push(frame::styled(text, NOTICE), now, ANSWER_TIME);
    }

    /// Adds a line from outside the game, such as a host's announcement.
    pub fn announce(&mut self, now: Instant, text: &str) {
        self.feed.push(frame::styled(text, NOTICE.bold()), now, CHAT_TIME);
    }

    pub fn expire(&mut self, now: Instant) {
        self.feed.expire(now);
        self.tag.take_if(|(_, until)| *until <= now);
        self.hit.take_if(|(.., until)| *until <= now);
        self.spotlight.take_if(|until| *until <= now);
    }

    /// When something next expires.
    pub fn deadline(&self) -> Option<Instant> {
        let (tag, hit) = (self.tag.as_ref().map(|it| it.1), self.hit.as_ref().map(|it| it.2));
        [self.feed.deadline(), tag, hit, self.spotlight].into_iter().flatten().min()
    }

    /// A row for our latest tag and one for the latest hit on us, since both can happen at once.
    pub fn banners(&self) -> Vec<Row> {
        self.tag.iter().map(|it| &it.0).chain(self.hit.iter().map(|it| &it.1)).cloned().collect()
    }

    pub fn hit(&self) -> Option<&Hit> {
        self.hit.as_ref().map(|(hit, ..)| hit)
    }

    pub fn has_spotlight(&self) -> bool {
        self.spotlight.is_some()
    }

    /// A full feed drops what expires first, so a player who keeps on talking cannot hide the news.
    fn chat_time(&mut self, now: Instant, speaker: Id) -> Duration {
        let is_recent = |time: Option<Instant>| time.is_some_and(|time| now < time + NEWS_TIME);
        self.speakers.retain(|_, &mut [_, last]| is_recent(last));
        let times = self.speakers.entry(speaker).or_default();
        let is_chatter = is_recent(times[0]);
        *times = [times[1], Some(now)];
        if is_chatter { CHATTER_TIME } else { CHAT_TIME }
    }
}

/// Where the missile came from, as the victim faced.
fn side_of(hit: &Hit) -> &'static str {
    match Heading::new(hit.origin.dir, hit.victim.dir) {
        Heading::Towards => "ahead",
        Heading::Away => "behind",
        Heading::Left => "the right",
        Heading::Right => "the left",
    }
}

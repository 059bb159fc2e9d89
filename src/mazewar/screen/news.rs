//! What has happened lately: events, kept on the screen for a while in the feed and elsewhere.

use std::time::{Duration, Instant};

use super::legend::Legend;
use crate::{
    mazewar::{
        picture::Heading,
        rules::player::Id,
        view::{Event, Hit, Identity},
    },
    term::{Colour, Style},
    ui::{Feed, frame, frame::Row},
};

const NEWS_TIME: Duration = Duration::from_secs(10);
const CHAT_TIME: Duration = Duration::from_secs(30);
/// One player's lines beyond so many in [`NEWS_TIME`] are chatter.
const CHATTER_LINES: usize = 2;
const CHATTER_TIME: Duration = Duration::from_secs(6);
const ANSWER_TIME: Duration = Duration::from_secs(4);
const BANNER_TIME: Duration = Duration::from_millis(1500);
/// How long a player is shown where it was tagged from, and where it is now.
const RESPAWN_TIME: Duration = Duration::from_secs(3);
const PODIUM_TIME: Duration = Duration::from_secs(15);
/// Players are still pressing keys as a match ends. Until this has passed, none closes the podium.
const LEAST_PODIUM_TIME: Duration = Duration::from_secs(3);

/// Standing out swaps ink and paper, and still shows on a terminal with no colours.
const GOOD: Style = Style::new(Colour::GREEN, Colour::BLACK).standout();
const BAD: Style = Style::new(Colour::RED, Colour::WHITE).standout();
pub const NOTICE: Style = Style::new(Colour::YELLOW, Colour::BLACK);

/// Something that is shown until a set time.
#[derive(Debug)]
struct Timed<T> {
    value: T,
    until: Instant,
}

#[derive(Debug, Default)]
pub struct News {
    pub feed: Feed,
    /// The name of the rat that we tagged.
    tag: Option<Timed<String>>,
    /// The hit on our rat, and the shooter's name.
    hit: Option<Timed<(Hit, String)>>,
    /// Who said each recent line that was not chatter.
    speakers: Vec<Timed<Id>>,
    spotlight_until: Option<Instant>,
    podium_since: Option<Instant>,
}

impl News {
    /// `me` is `None` for a spectator, whose events are all about others.
    pub fn record(
        &mut self,
        now: Instant,
        event: Event,
        me: Option<&Identity>,
        legend: &mut Legend,
    ) {
        // A newcomer's coat can still change, and this line cannot.
        let has_coat = !matches!(event, Event::Joined(_));
        let mut name = |Identity { id, name, coat }: &Identity| {
            legend.add(*id, name);
            let label = legend.label(*id, name, has_coat.then_some(*coat));
            frame::row([(&*label.text, label.style)])
        };
        let plain = |text: &str| frame::row([(text, Style::PLAIN)]);
        let my_name = me.map(&mut name).unwrap_or_default();
        let notice = |text: &str| frame::row([(text, NOTICE)]);
        let line = match &event {
            Event::Tagged(victim) => {
                let victim = name(victim);
                self.tag = Some(Timed { value: frame::text(&victim), until: now + BANNER_TIME });
                [my_name, plain(" tagged "), victim].concat()
            }
            Event::TaggedBy(hit) => {
                let shooter = name(&hit.shooter);
                let value = (hit.clone(), frame::text(&shooter));
                self.hit = Some(Timed { value, until: now + RESPAWN_TIME });
                [shooter, plain(" tagged "), my_name].concat()
            }
            Event::Tag { shooter, victim } => {
                [name(shooter), plain(" tagged "), name(victim)].concat()
            }
            Event::Joined(player) => [name(player), plain(" joined")].concat(),
            Event::Found(player) => [name(player), plain(" is here")].concat(),
            Event::Left(player) => [name(player), plain(" left")].concat(),
            Event::LostContact(player) => [plain("Lost contact with "), name(player)].concat(),
            Event::Away(player) => [name(player), plain(" is away")].concat(),
            Event::Back(player) => [name(player), plain(" is back")].concat(),
            Event::Chat(line) => {
                let text = frame::row([(line.text.as_str(), Style::PLAIN.bold())]);
                [name(&line.from), plain(": "), text].concat()
            }
            Event::MatchCalled { length } => notice(&format!("A match of {length} is called")),
            Event::MatchStarted => notice("The match is on"),
            Event::MatchOver => notice("The match is over"),
        };
        match event {
            Event::MatchCalled { .. } | Event::MatchStarted => self.podium_since = None,
            Event::MatchOver => self.podium_since = Some(now),
            _ => {}
        }
        if moves_our_rat(&event) {
            self.spotlight_until = Some(now + RESPAWN_TIME);
        }
        let time = match event {
            Event::Chat(line) => self.chat_time(now, line.from.id),
            _ => NEWS_TIME,
        };
        self.feed.push(line, now, time);
    }

    /// The feed makes room for what lasts longest, so a short time keeps chatter from hiding news.
    fn chat_time(&mut self, now: Instant, speaker: Id) -> Duration {
        self.speakers.retain(|earlier| now < earlier.until);
        let mut earlier: Vec<_> =
            self.speakers.iter_mut().filter(|it| it.value == speaker).collect();
        if earlier.len() == CHATTER_LINES {
            // It stays chatter until the player pauses.
            earlier.iter_mut().for_each(|it| it.until = now + CHATTER_TIME);
            return CHATTER_TIME;
        }
        self.speakers.push(Timed { value: speaker, until: now + NEWS_TIME });
        CHAT_TIME
    }

    /// Adds a line to the feed in answer to a key.
    pub fn answer(&mut self, now: Instant, text: &str) {
        self.feed.push(frame::row([(text, NOTICE)]), now, ANSWER_TIME);
    }

    /// Whether there has been time to read the podium.
    pub fn is_podium_read(&self, now: Instant) -> bool {
        self.podium_since.is_some_and(|since| since + LEAST_PODIUM_TIME <= now)
    }

    pub fn close_podium(&mut self) {
        self.podium_since = None;
    }

    /// Drops whatever has been shown for long enough.
    pub fn expire(&mut self, now: Instant) {
        self.feed.expire(now);
        self.tag.take_if(|tag| tag.until <= now);
        self.hit.take_if(|hit| hit.until <= now);
        self.spotlight_until.take_if(|until| *until <= now);
        self.podium_since.take_if(|since| *since + PODIUM_TIME <= now);
    }

    /// When something next expires.
    pub fn deadline(&self) -> Option<Instant> {
        let times = [
            self.feed.deadline(),
            self.tag.as_ref().map(|tag| tag.until),
            self.hit.as_ref().map(|hit| hit.until),
            self.spotlight_until,
            self.podium_since.map(|since| since + PODIUM_TIME),
        ];
        times.into_iter().flatten().min()
    }

    /// A row for our latest tag and one for the latest hit on us, since both can happen at once.
    pub fn banners(&self) -> Vec<Row> {
        let tag = self.tag.iter().map(|tag| (format!(" You tagged {} ", tag.value), GOOD));
        let hit = self.hit.iter().map(|Timed { value: (hit, shooter), .. }| {
            (format!(" Tagged by {shooter} from {} ", side_of(hit)), BAD)
        });
        tag.chain(hit).map(|(text, style)| frame::row([(&*text, style)])).collect()
    }

    pub fn hit(&self) -> Option<&Hit> {
        self.hit.as_ref().map(|hit| &hit.value.0)
    }

    /// Whether the rat has just been put in a new place, which the player must find on the map.
    pub fn has_spotlight(&self) -> bool {
        self.spotlight_until.is_some()
    }

    pub fn has_podium(&self) -> bool {
        self.podium_since.is_some()
    }
}

pub fn moves_our_rat(event: &Event) -> bool {
    matches!(event, Event::TaggedBy(_) | Event::MatchStarted)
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

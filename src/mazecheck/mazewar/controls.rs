//! Steering the student's rat, by the framework's keys or the commands of `mazewar --headless`.

use super::*;

/// A command, as a line and as keys.
type Input = (&'static str, &'static str);

pub const FORWARD: Input = ("forward", "d");
pub const LEFT: Input = ("left", "s");
pub const RIGHT: Input = ("right", "f");
/// The framework fires only with the mouse, so this is the key of `mazewar`.
pub const FIRE: Input = ("fire", "k");
/// The second key confirms, if the player asks.
pub const QUIT: Input = ("quit", "qq");
/// A press and release of the middle button, as an xterm reports them.
const MIDDLE_CLICK: &str = "\x1b[<1;2;2M\x1b[<1;2;2m";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Controls {
    Lines,
    Keys,
}

impl Controls {
    /// Finds what turns the rat, and leaves it as it started.
    pub fn find(harness: &mut Harness) -> Outcome<Self> {
        harness.begin_joined()?;
        let mut guesses = [Self::Keys, Self::Lines];
        if harness.program.is_in_line_mode() {
            guesses.reverse();
        }
        for controls in guesses {
            if controls.has_effect(harness, RIGHT, |it| it.pose.dir == START.dir.turned_right())?
                && controls.has_effect(harness, LEFT, |it| it.pose == START)?
            {
                return Ok(controls);
            }
            harness.program.send("\n");
        }
        not_judged("It takes neither the framework's keys nor --headless commands.")
    }

    pub fn give(self, harness: &mut Harness, (line, keys): Input) {
        let text = if self == Self::Lines { line } else { keys };
        let needs_enter = self == Self::Lines || harness.program.is_in_line_mode();
        harness.type_in(&[text, if needs_enter { "\n" } else { "" }].concat());
    }

    pub fn has_effect(
        self,
        harness: &mut Harness,
        input: Input,
        effect: impl Fn(&State) -> bool,
    ) -> Outcome<bool> {
        self.give(harness, input);
        // A program may end on input that it does not know, which the protocol does not forbid.
        harness.may_exit = true;
        let has_effect = harness.ask(ms(1500), effect);
        harness.may_exit = false;
        has_effect
    }

    /// Fires the first shot, and returns the input that did it.
    pub fn fire(self, harness: &mut Harness) -> Outcome<Input> {
        let mouse = harness.program.screen().mouse_protocol_encoding();
        let click = (mouse == vt100::MouseProtocolEncoding::Sgr).then_some(("fire", MIDDLE_CLICK));
        for input in [FIRE].into_iter().chain(click) {
            if self.has_effect(harness, input, |it| it.score != 0 || !it.shots.is_empty())? {
                return Ok(input);
            }
        }
        not_judged("Neither `fire`, k nor the middle button fires.")
    }
}

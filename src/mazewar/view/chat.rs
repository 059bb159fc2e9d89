//! What players say to each other.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

use super::Identity;
use crate::plain_text::is_control;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatLine {
    pub from: Identity,
    /// Which of that player's lines this is, from 1 up.
    pub number: u32,
    pub text: ChatText,
}

/// One line of text that is harmless on a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChatText(Arc<str>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChatTextError {
    #[error("a line of chat takes 1 to {} bytes, not {}", ChatText::MAX_BYTES, .0)]
    Length(usize),
    #[error("a line of chat cannot hold the control character U+{:04X}", u32::from(*.0))]
    Control(char),
}

impl ChatText {
    pub const MAX_BYTES: usize = 200;

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for ChatText {
    type Err = ChatTextError;

    fn from_str(text: &str) -> Result<Self, ChatTextError> {
        if !(1..=Self::MAX_BYTES).contains(&text.len()) {
            return Err(ChatTextError::Length(text.len()));
        }
        match text.chars().find(|&letter| is_control(letter)) {
            Some(letter) => Err(ChatTextError::Control(letter)),
            None => Ok(Self(text.into())),
        }
    }
}

impl fmt::Display for ChatText {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.0)
    }
}

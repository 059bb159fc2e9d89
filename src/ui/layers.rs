//! What lies over a screen and hears its keys first: the help, a chat prompt, a question.

/// What a layer did with a key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Response<Action> {
    /// The key goes on to whatever lies beneath.
    Pass,
    CloseAndPass,
    Consume,
    Close,
    /// The layer closes, and asks for something.
    Done(Action),
}

impl<Action> Response<Action> {
    pub fn map<Other>(self, convert: impl FnOnce(Action) -> Other) -> Response<Other> {
        match self {
            Self::Pass => Response::Pass,
            Self::CloseAndPass => Response::CloseAndPass,
            Self::Consume => Response::Consume,
            Self::Close => Response::Close,
            Self::Done(action) => Response::Done(convert(action)),
        }
    }
}

/// The layers that are open, from the bottom up.
#[derive(Clone, Debug)]
pub struct LayerStack<Layer>(Vec<Layer>);

impl<Layer> Default for LayerStack<Layer> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Layer> LayerStack<Layer> {
    pub fn open(&mut self, layer: Layer) {
        self.0.push(layer);
    }

    /// For a layer that opens by itself, and must not take the keys from what the user has opened.
    pub fn open_beneath(&mut self, layer: Layer) {
        self.0.insert(0, layer);
    }

    pub fn close(&mut self, is_meant: impl Fn(&Layer) -> bool) {
        self.0.retain(|layer| !is_meant(layer));
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Layer> {
        self.0.iter()
    }

    pub fn top(&self) -> Option<&Layer> {
        self.0.last()
    }

    /// Offers a key to each layer from the top down. Returns the response of the one that takes
    /// it, or `Pass` if none does.
    pub fn press<Action>(
        &mut self,
        mut offer: impl FnMut(&mut Layer) -> Response<Action>,
    ) -> Response<Action> {
        for index in (0..self.0.len()).rev() {
            let response = offer(&mut self.0[index]);
            if !matches!(response, Response::Pass | Response::Consume) {
                self.0.remove(index);
            }
            if !matches!(response, Response::Pass | Response::CloseAndPass) {
                return response;
            }
        }
        Response::Pass
    }
}

#[cfg(test)]
mod tests {
    use super::{Response::*, *};

    #[test]
    fn a_key_goes_down_until_a_layer_takes_it() {
        let mut stack = LayerStack(vec![Consume, Done(1), Pass, CloseAndPass]);
        assert_eq!(stack.press(|layer| layer.clone()), Done(1));
        assert_eq!(stack.0, [Consume, Pass]);
        assert_eq!(stack.press(|layer| layer.clone()), Consume);
        stack.close(|layer| *layer == Consume);
        assert_eq!(stack.press(|layer| layer.clone()), Pass);
    }
}

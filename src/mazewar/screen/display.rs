//! Decides when a scene is worth drawing, and draws it.

use std::time::{Duration, Instant};

use crate::{
    grid::Size,
    mazewar::picture::Graphics,
    term::{Charset, Key, Screen},
    ui::{Compositor, Layers, frame::Area},
};

/// All that a view needs to know of the terminal.
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    pub size: Size,
    pub graphics: Graphics,
    pub charset: Charset,
}

impl Surface {
    pub fn of(screen: &Screen) -> Self {
        let (size, charset) = (screen.size(), screen.charset());
        Self { size, graphics: Graphics::new(screen.colours(), charset), charset }
    }

    /// All but the last row.
    pub fn above_bar(self) -> Area {
        Area::new(0, 0, self.size.width, self.bar().origin.y)
    }

    /// The last row, unless it is the only one.
    pub fn bar(self) -> Area {
        let rows = usize::from(self.size.height > 1);
        Area::new(0, self.size.height - rows, self.size.width, rows)
    }
}

pub struct SceneDisplay<Scene> {
    compositor: Compositor,
    screen: Screen,
    /// What the terminal shows. Most datagrams leave it as it is.
    shown: Option<Scene>,
    /// No frame is drawn before this, unless a key is pressed.
    next_frame: Option<Instant>,
}

impl<Scene: PartialEq> SceneDisplay<Scene> {
    pub fn new(screen: Screen) -> Self {
        Self { compositor: Compositor::default(), screen, shown: None, next_frame: None }
    }

    pub fn surface(&self) -> Surface {
        Surface::of(&self.screen)
    }

    /// Lets the next frame be drawn at once.
    pub fn hurry(&mut self) {
        self.next_frame = None;
    }

    pub fn handle_key(&mut self, key: Key) {
        self.hurry();
        if key == Key::Resize {
            self.shown = None;
            self.compositor.clear();
        }
    }

    /// Whether a frame may be drawn now. If not, ask again at [`Self::deadline`].
    pub fn is_due(&mut self, now: Instant) -> bool {
        self.next_frame.take_if(|time| *time <= now);
        self.next_frame.is_none()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.next_frame
    }

    /// Does nothing if the scene is the one that is shown.
    pub fn show(
        &mut self,
        now: Instant,
        scene: Scene,
        views: impl FnOnce(&Scene, Surface) -> Layers,
    ) {
        if self.shown.as_ref() != Some(&scene) {
            let layers = views(&scene, self.surface());
            self.compositor.show(&self.screen, layers);
            self.shown = Some(scene);
            self.next_frame = Some(now + frame_time(self.screen.size()));
        }
    }
}

/// The least time between frames, since in a crowd the scene changes hundreds of times a second.
/// A large window's frames cost more, but it too gets two for each step of a missile.
fn frame_time(window: Size) -> Duration {
    Duration::from_millis((window.area() as u64 / 100).clamp(60, 100))
}

//! The event loop's side of the window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hack_devices::MouseEvent;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::{KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::ModifiersState;
use winit::window::{Window, WindowId};

use crate::canvas::{Canvas, Frame, Placement};
use crate::keys::Control;
use crate::layout::{Stroke, Typist};
use crate::mouse::Mouse;
use crate::picture::{HEIGHT, WIDTH};
use crate::player::Player;
use crate::{Computer, Error, Options};

/// A little under two ticks: drawing more often would only wait for the monitor.
const DRAW_GAP: Duration = Duration::from_millis(12);

pub(crate) struct App<'a> {
    player: Player<'a>,
    typist: Typist,
    mouse: Mouse,
    view: Option<(Canvas, Arc<Window>)>,
    /// As last reported. Asking X11 panics if another program has destroyed the window.
    size: PhysicalSize<u32>,
    title: String,
    modifiers: ModifiersState,
    next_tick: Instant,
    next_draw: Instant,
    outcome: Result<(), Error>,
}

impl<'a> App<'a> {
    pub fn new(computer: &'a mut dyn Computer, options: &'a Options) -> Self {
        App {
            player: Player::new(computer, options),
            typist: Typist::new(options.keys_as_typed),
            mouse: Mouse::default(),
            view: None,
            size: PhysicalSize::default(),
            title: options.name.clone(),
            modifiers: ModifiersState::empty(),
            next_tick: Instant::now(),
            next_draw: Instant::now(),
            outcome: Ok(()),
        }
    }

    pub fn finish(self) -> Result<(), Error> {
        self.outcome
    }

    fn open(&mut self, events: &ActiveEventLoop) -> Result<(), Box<dyn std::error::Error>> {
        let attributes = Window::default_attributes()
            .with_title(&self.title)
            .with_inner_size(LogicalSize::new(2 * WIDTH, 2 * HEIGHT))
            .with_min_inner_size(PhysicalSize::new(WIDTH, HEIGHT));
        let window = Arc::new(events.create_window(attributes)?);
        // A display scaled by a fraction would otherwise leave a border round the picture.
        let scale = (2.0 * window.scale_factor()).floor().max(1.0) as u32;
        let _ = window.request_inner_size(PhysicalSize::new(scale * WIDTH, scale * HEIGHT));
        self.size = window.inner_size();
        self.view = Some((Canvas::new(&window)?, window));
        self.player.start_clock();
        Ok(())
    }

    fn fail(&mut self, events: &ActiveEventLoop, cause: &dyn std::error::Error) {
        self.outcome = Err(Error::Drawing(cause.to_string()));
        events.exit();
    }

    fn draw(&mut self, events: &ActiveEventLoop) {
        let Some((canvas, window)) = &mut self.view else { return };
        match canvas.draw(window, self.size, &self.player.picture) {
            Ok(Frame::Shown) => {}
            Ok(Frame::PutOff) => self.player.picture.is_new = true,
            Err(cause) => self.fail(events, &*cause),
        }
    }

    fn button(&mut self, button: MouseButton, is_down: bool) {
        self.player.mouse(self.mouse.set_button(button, is_down));
        if is_down && let Some(click) = self.mouse.click(button, Instant::now()) {
            self.player.mouse(MouseEvent::Clicked(click, self.mouse.place));
        }
    }

    fn key(&mut self, event: &KeyEvent) {
        let now = Instant::now();
        // Ctrl with Alt is how some layouts type brackets.
        let is_chord = (self.modifiers.control_key() || self.modifiers.super_key())
            && !self.modifiers.alt_key();
        let stroke = Stroke::new(event, self.modifiers);
        if !event.state.is_pressed() {
            self.player.keyboard.release(event.physical_key, now);
        } else if is_chord {
            if let Some(control) = stroke.in_chord().and_then(Control::of_chord) {
                self.player.control(control);
                self.next_tick = now;
            }
        } else {
            for code in self.typist.codes(&stroke) {
                self.player.keyboard.release(event.physical_key, now);
                self.player.keyboard.press(event.physical_key, code, now);
            }
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.view.is_none()
            && let Err(cause) = self.open(events)
        {
            self.fail(events, &*cause);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => self.player.keyboard.release_all(Instant::now()),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                self.key(&event);
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.player.mouse(self.mouse.move_to(position, Placement::within(self.size)));
            }
            WindowEvent::MouseInput { button, state, .. } => {
                self.button(button, state.is_pressed())
            }
            WindowEvent::Resized(size) => (self.size, self.player.picture.is_new) = (size, true),
            WindowEvent::Occluded(false) => self.player.picture.is_new = true,
            WindowEvent::RedrawRequested if !events.exiting() => self.draw(events),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some((_, window)) = self.view.as_ref().filter(|_| !events.exiting()) else { return };
        if Instant::now() >= self.next_tick {
            self.next_tick = self.player.tick(Instant::now());
            let title = self.player.title();
            if title != self.title {
                window.set_title(&title);
                self.title = title;
            }
        }
        if self.player.is_closing() {
            events.exit();
        }
        if self.player.picture.is_new && Instant::now() >= self.next_draw {
            (self.player.picture.is_new, self.next_draw) = (false, Instant::now() + DRAW_GAP);
            window.request_redraw();
        }
        events.set_control_flow(ControlFlow::WaitUntil(self.next_tick));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display is still connected.
        if self.view.take().is_some() {
            self.player.close();
        }
    }
}

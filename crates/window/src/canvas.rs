//! Puts the picture on the window, scaled by a whole number: on the GPU if there is one.

use std::error::Error;
use std::num::NonZeroU32;
use std::sync::Arc;

use winit::dpi::PhysicalSize;
use winit::window::Window;

use crate::gpu::Gpu;
use crate::picture::{HEIGHT, Picture, WIDTH};
use crate::quiet;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// What became of a picture.
pub(crate) enum Frame {
    Shown,
    /// The window could not take it just now, so it must be drawn again.
    PutOff,
}

/// Where the picture lies: centred, and as large as whole pixels allow.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub left: u32,
    pub top: u32,
    pub scale: u32,
}

impl Placement {
    pub fn within(size: PhysicalSize<u32>) -> Placement {
        let scale = (size.width / WIDTH).min(size.height / HEIGHT).max(1);
        Placement {
            left: size.width.saturating_sub(WIDTH * scale) / 2,
            top: size.height.saturating_sub(HEIGHT * scale) / 2,
            scale,
        }
    }
}

pub(crate) enum Canvas {
    Gpu(Box<Gpu>),
    Software(softbuffer::Surface<Arc<Window>, Arc<Window>>),
}

impl Canvas {
    pub fn new(window: &Arc<Window>) -> Outcome<Canvas> {
        match quiet::without_stderr(|| Gpu::new(window)) {
            Some(gpu) => Ok(Canvas::Gpu(Box::new(gpu))),
            None => Canvas::software(window),
        }
    }

    fn software(window: &Arc<Window>) -> Outcome<Canvas> {
        let context = softbuffer::Context::new(window.clone())?;
        Ok(Canvas::Software(softbuffer::Surface::new(&context, window.clone())?))
    }

    pub fn draw(
        &mut self,
        window: &Arc<Window>,
        size: PhysicalSize<u32>,
        picture: &Picture,
    ) -> Outcome<Frame> {
        let Some((width, height)) = NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height))
        else {
            return Ok(Frame::Shown);
        };
        match self {
            Canvas::Gpu(gpu) => match gpu.draw(size, picture) {
                Some(frame) => Ok(frame),
                None => {
                    *self = Canvas::software(window)?;
                    Ok(Frame::PutOff)
                }
            },
            Canvas::Software(surface) => {
                surface.resize(width, height)?;
                let mut buffer = surface.buffer_mut()?;
                scale_into(&mut buffer, size, picture);
                buffer.present()?;
                Ok(Frame::Shown)
            }
        }
    }
}

/// Draws the picture on black.
fn scale_into(buffer: &mut [u32], size: PhysicalSize<u32>, picture: &Picture) {
    let Placement { left, top, scale } = Placement::within(size);
    let [width, left, top, scale] = [size.width, left, top, scale].map(|number| number as usize);
    let colours = [picture.palette().ink, picture.palette().paper];
    let [ink, paper] = colours.map(|[red, green, blue]| u32::from_be_bytes([0, red, green, blue]));
    buffer.fill(0);
    for (y, band) in (0..HEIGHT).zip(buffer[top * width..].chunks_mut(width * scale)) {
        let (first, copies) = band.split_at_mut(width);
        for (x, pixel) in (0..WIDTH).zip(first[left..].chunks_mut(scale)) {
            pixel.fill(if picture.is_ink(x, y) { ink } else { paper });
        }
        copies.chunks_exact_mut(width).for_each(|row| row.copy_from_slice(first));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_stay_square_at_any_window_size() {
        let mut picture = Picture::new(std::time::Instant::now());
        let mut screen = [u16::MAX; 8192];
        screen[0] = !1;
        picture.observe(&screen, 0, false);
        picture.show_latest();
        let white = |width: usize, height: usize| {
            let mut buffer = vec![7; width * height];
            scale_into(&mut buffer, PhysicalSize::new(width as u32, height as u32), &picture);
            let lit = (0..buffer.len()).filter(|&index| buffer[index] != 0);
            lit.map(|index| (index % width, index / width)).collect::<Vec<_>>()
        };
        assert_eq!(white(1100, 520), [(38, 4), (39, 4), (38, 5), (39, 5)]);
        assert_eq!(white(100, 50), [(0, 0)]);
    }
}

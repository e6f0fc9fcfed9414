//! Puts the picture on the window, scaled by a whole number: on the GPU if there is one.

use std::error::Error;
use std::num::NonZeroU32;
use std::sync::Arc;

use pixels::{Pixels, PixelsBuilder, SurfaceTexture, wgpu};
use winit::window::Window;

use crate::picture::{HEIGHT, Picture, WIDTH};

type Outcome<T> = Result<T, Box<dyn Error>>;

pub(crate) enum Canvas {
    Gpu(Box<Pixels<'static>>, (NonZeroU32, NonZeroU32)),
    Software(softbuffer::Surface<Arc<Window>, Arc<Window>>),
}

impl Canvas {
    pub fn new(window: &Arc<Window>) -> Outcome<Canvas> {
        let surface = SurfaceTexture::new(WIDTH, HEIGHT, window.clone());
        let pixels = PixelsBuilder::new(WIDTH, HEIGHT, surface).build().ok();
        // A GPU that is emulated costs far more than a plain copy, so it must be asked for by name.
        let pixels = pixels.filter(|pixels| {
            pixels.adapter().get_info().device_type != wgpu::DeviceType::Cpu
                || std::env::var_os("WGPU_ADAPTER_NAME").is_some()
        });
        if let Some(pixels) = pixels {
            return Ok(Canvas::Gpu(Box::new(pixels), (NonZeroU32::MIN, NonZeroU32::MIN)));
        }
        let context = softbuffer::Context::new(window.clone())?;
        Ok(Canvas::Software(softbuffer::Surface::new(&context, window.clone())?))
    }

    pub fn draw(&mut self, window: &Window, picture: &Picture) -> Outcome<()> {
        let size = window.inner_size();
        let Some(size) = NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height)) else {
            return Ok(());
        };
        let (width, height) = size;
        match self {
            Canvas::Gpu(pixels, surface_size) => {
                if std::mem::replace(surface_size, size) != size {
                    pixels.resize_surface(width.get(), height.get())?;
                }
                for (index, pixel) in (0..).zip(pixels.frame_mut().chunks_exact_mut(4)) {
                    let level =
                        if picture.is_black(index % WIDTH, index / WIDTH) { 0 } else { 255 };
                    pixel.copy_from_slice(&[level, level, level, 255]);
                }
                Ok(pixels.render()?)
            }
            Canvas::Software(surface) => {
                surface.resize(width, height)?;
                let mut buffer = surface.buffer_mut()?;
                scale_into(&mut buffer, width.get() as usize, picture);
                Ok(buffer.present()?)
            }
        }
    }
}

/// Centres the picture in `buffer`, on black, as large as whole pixels allow.
fn scale_into(buffer: &mut [u32], width: usize, picture: &Picture) {
    let (columns, rows, height) = (WIDTH as usize, HEIGHT as usize, buffer.len() / width);
    let scale = (width / columns).min(height / rows).max(1);
    let left = width.saturating_sub(columns * scale) / 2;
    let top = height.saturating_sub(rows * scale) / 2;
    buffer.fill(0);
    for (y, band) in (0..HEIGHT).zip(buffer[top * width..].chunks_mut(width * scale)) {
        let (first, copies) = band.split_at_mut(width);
        for (x, pixel) in (0..WIDTH).zip(first[left..].chunks_mut(scale)) {
            pixel.fill(if picture.is_black(x, y) { 0 } else { 0xFF_FFFF });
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
            scale_into(&mut buffer, width, &picture);
            let lit = (0..buffer.len()).filter(|&index| buffer[index] != 0);
            lit.map(|index| (index % width, index / width)).collect::<Vec<_>>()
        };
        assert_eq!(white(1100, 520), [(38, 4), (39, 4), (38, 5), (39, 5)]);
        assert_eq!(white(100, 50), [(0, 0)]);
    }
}

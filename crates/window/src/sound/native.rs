//! On Windows and macOS, the system's own interface. Both mix in floating point.

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{OutputCallbackInfo, Sample};

use super::SharedVoice;

/// It plays for as long as the result is kept.
pub fn open(voice: SharedVoice) -> Option<impl Sized> {
    let device = cpal::default_host().default_output_device()?;
    let config = device.default_output_config().ok()?.config();
    let (channels, rate) = (usize::from(config.channels.max(1)), config.sample_rate);
    let fill = move |buffer: &mut [f32], _: &OutputCallbackInfo| {
        let mut voice = voice.listen();
        for frame in buffer.chunks_mut(channels) {
            frame.fill(voice.next_sample(rate).to_sample());
        }
    };
    let stream = device.build_output_stream(config, fill, drop, None).ok()?;
    stream.play().ok()?;
    Some(stream)
}

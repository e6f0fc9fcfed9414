//! On Linux, PulseAudio's protocol, which PipeWire speaks too. It needs no system library.

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{ChannelMap, PlaybackStreamParams, SampleFormat, SampleSpec};
use pulseaudio::{AsPlaybackSource, Client};

use super::SharedVoice;

const RATE: u32 = 48_000;
/// A twentieth of a second. The server's own choice would delay each tone by two.
const BUFFER_BYTES: u32 = RATE / 20 * size_of::<i16>() as u32;

/// It plays for as long as the result is kept.
pub fn open(voice: SharedVoice) -> Option<impl Sized> {
    let client = Client::from_env(c"hack").ok()?;
    let parameters = PlaybackStreamParams {
        sample_spec: SampleSpec { format: SampleFormat::S16Le, channels: 1, sample_rate: RATE },
        channel_map: ChannelMap::mono(),
        buffer_attr: BufferAttr { target_length: BUFFER_BYTES, ..BufferAttr::default() },
        flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
        ..PlaybackStreamParams::default()
    };
    let fill = move |buffer: &mut [u8]| {
        let mut voice = voice.lock();
        for sample in buffer.as_chunks_mut().0 {
            *sample = voice.next_sample(RATE).to_le_bytes();
        }
        buffer.len()
    };
    let stream = client.create_playback_stream(parameters, fill.as_playback_source());
    Some((pollster::block_on(stream).ok()?, client))
}

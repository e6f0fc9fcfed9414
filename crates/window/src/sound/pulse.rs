//! On Linux, PulseAudio's protocol, which PipeWire speaks too. It needs no system library.

use std::os::unix::net::UnixStream;

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{ChannelMap, PlaybackStreamParams, SampleFormat, SampleSpec};
use pulseaudio::{AsPlaybackSource, Client};

use super::SharedVoice;

const COOKIE_BYTES: usize = 256;
const RATE: u32 = 48_000;
/// A twentieth of a second. The server's own choice would delay each tone by two seconds.
const BUFFER_BYTES: u32 = RATE / 20 * size_of::<i16>() as u32;

/// It plays for as long as the result is kept.
pub fn open(voice: SharedVoice) -> Option<impl Sized> {
    let socket = UnixStream::connect(pulseaudio::socket_path_from_env()?).ok()?;
    // A server that trusts its own user reads no cookie, but still wants one of the right size.
    let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
    let cookie = cookie.unwrap_or_else(|| vec![0; COOKIE_BYTES]);
    let client = Client::new_unix(c"hack", socket, Some(cookie)).ok()?;
    let parameters = PlaybackStreamParams {
        sample_spec: SampleSpec { format: SampleFormat::S16Le, channels: 1, sample_rate: RATE },
        channel_map: ChannelMap::mono(),
        buffer_attr: BufferAttr { target_length: BUFFER_BYTES, ..BufferAttr::default() },
        flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
        ..PlaybackStreamParams::default()
    };
    let fill = move |buffer: &mut [u8]| {
        let mut voice = voice.listen();
        for sample in buffer.as_chunks_mut().0 {
            *sample = voice.next_sample(RATE).to_le_bytes();
        }
        buffer.len()
    };
    let stream = client.create_playback_stream(parameters, fill.as_playback_source());
    Some((pollster::block_on(stream).ok()?, client))
}

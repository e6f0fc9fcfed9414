//! The queue of tones, timed by the computer's clock.

use std::io::Cursor;

use crate::voice::{MOST_QUEUED_MILLIS, Tone};

pub const HIGHEST_HERTZ: i16 = 20_000;
const WAV_RATE: u32 = 44_100;
const LONGEST_WAV_MILLIS: u64 = 30 * 60 * 1000;
const IN_MEMORY: &str = "half an hour of sound can always be encoded in memory";

#[derive(Default)]
pub struct Speaker {
    /// The millisecond at which the last tone ends.
    quiet_at: u64,
    /// For the sound card. A run with none takes nothing, so the first minute's worth is all.
    unheard: Vec<Tone>,
    /// Each tone with the millisecond at which it starts, if the sound is kept.
    score: Option<Vec<(u64, Tone)>>,
    is_score_cut: bool,
}

impl Speaker {
    pub(crate) fn new(keeps_sound: bool) -> Speaker {
        Speaker { score: keeps_sound.then(Vec::new), ..Speaker::default() }
    }

    pub(crate) fn reset(&mut self) {
        *self = Speaker::new(self.score.is_some());
    }

    /// Tells whether the tone is taken. One that cannot be heard is a rest.
    pub(crate) fn queue(&mut self, hertz: i16, millis: i16, now: u64) -> bool {
        let Ok(millis @ 1..) = u16::try_from(millis) else { return millis == 0 };
        let start = self.quiet_at.max(now);
        let end = start.saturating_add(millis.into());
        if end - now > MOST_QUEUED_MILLIS {
            return false;
        }
        let hertz = if (0..=HIGHEST_HERTZ).contains(&hertz) { hertz as u16 } else { 0 };
        let tone = Tone { hertz, millis };
        self.quiet_at = end;
        if (self.unheard.len() as u64) < MOST_QUEUED_MILLIS {
            self.unheard.push(tone);
        }
        match &mut self.score {
            Some(score) if end <= LONGEST_WAV_MILLIS => score.push((start, tone)),
            Some(_) => self.is_score_cut = true,
            None => {}
        }
        true
    }

    /// The tones that have been queued since the last call.
    pub fn take_tones(&mut self) -> Vec<Tone> {
        std::mem::take(&mut self.unheard)
    }

    /// What the user should know, if tones came too late for [`Speaker::wav`].
    pub fn warning(&self) -> Option<String> {
        let minutes = LONGEST_WAV_MILLIS / 60_000;
        self.is_score_cut.then(|| format!("the sound file holds only the first {minutes} minutes"))
    }

    /// The sound from reset to the end of the last tone, as a WAV file.
    pub fn wav(&self) -> Vec<u8> {
        let sample_format = hound::SampleFormat::Int;
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: WAV_RATE,
            bits_per_sample: 16,
            sample_format,
        };
        let mut file = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut file, spec).expect(IN_MEMORY);
        let sample_at = |millis: u64| millis * u64::from(WAV_RATE) / 1000;
        for &(start, tone) in self.score.iter().flatten() {
            let [first, end] = [start, start + u64::from(tone.millis)].map(sample_at);
            let silence = (u64::from(writer.len())..first).map(|_| 0);
            let sound = (0..end - first).map(|index| tone.sample(index, end - first, WAV_RATE));
            silence.chain(sound).try_for_each(|it| writer.write_sample(it)).expect(IN_MEMORY);
        }
        writer.finalize().expect(IN_MEMORY);
        file.into_inner()
    }
}

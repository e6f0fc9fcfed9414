// Plays tones one after another, in the window's voice. The sound card runs only while they last.

const LOUDNESS = 0.2;
/** A tone swells and dies away in this time, so that it does not click. */
const FADE_SECONDS = 0.002;
/** The first harmonics of a square wave. */
const HARMONICS = [0, 1, 0, 1 / 3, 0, 1 / 5];
/** Tones are handed to the browser so far ahead, and no sooner than the lead allows. */
const AHEAD_SECONDS = 0.4, LEAD_SECONDS = 0.02;
const FEED_MILLIS = 100;
/** Starting the card takes a while, so it is kept for so long after a tone. */
const LINGER_SECONDS = 2;

class Sound {
  constructor() {
    /** Made at the first gesture, before which a browser allows no sound. @type {?AudioContext} */
    this.context = null;
    this.isMuted = this.isPaused = false;
    /** @type {Tone[]} */
    this.waiting = [];
    this.waitingMillis = 0;
    /** The context's time at which the last tone that it has been handed ends. */
    this.quietAt = -Infinity;
    this.timer = 0;
  }

  /** To be called in a gesture. @returns {void} */
  allow() {
    if (this.context || !window.AudioContext || navigator.userActivation?.isActive === false) return;
    const context = this.context = new AudioContext();
    const imag = Float32Array.from(HARMONICS), real = new Float32Array(imag.length);
    this.wave = new PeriodicWave(context, { real, imag, disableNormalization: true });
    this.hush();
    // Safari lets a context start again later only if it has first run in a gesture.
    context.resume().then(() => this.feed(), () => {});
  }

  /** @param {Tone[]} tones @returns {void} */
  play(tones) {
    if (tones.length === 0 || !this.context || this.isMuted) return;
    for (const tone of tones) {
      if (this.waitingMillis + tone.millis > MOST_QUEUED_MILLIS) break;
      this.waiting.push(tone);
      this.waitingMillis += tone.millis;
    }
    this.feed();
  }

  /** @param {boolean} isMuted @returns {void} */
  setMuted(isMuted) {
    this.isMuted = isMuted;
    this.hush();
  }

  /** @param {boolean} isPaused @returns {void} */
  setPaused(isPaused) {
    this.isPaused = isPaused;
    if (this.context) this.feed();
  }

  /** Drops every tone. @returns {void} */
  hush() {
    if (!this.context) return;
    this.waiting = [];
    this.waitingMillis = 0;
    this.quietAt = -Infinity;
    this.output?.disconnect();
    this.output = new GainNode(this.context, { gain: LOUDNESS });
    this.output.connect(this.context.destination);
  }

  /** @returns {void} */
  feed() {
    const { context, waiting } = this, now = context.currentTime;
    clearTimeout(this.timer);
    if (this.isPaused || (waiting.length === 0 && now > this.quietAt + LINGER_SECONDS)) {
      context.suspend().catch(() => {});
      return;
    }
    if (context.state !== "running") context.resume().catch(() => {});
    let taken = 0;
    while (taken < waiting.length && this.quietAt < now + AHEAD_SECONDS) {
      const { hertz, millis } = waiting[taken++], start = Math.max(this.quietAt, now + LEAD_SECONDS);
      this.quietAt = start + millis / 1000;
      this.waitingMillis -= millis;
      if (hertz > 0 && hertz < context.sampleRate / 2) this.schedule(hertz, start, this.quietAt);
    }
    waiting.splice(0, taken);
    this.timer = setTimeout(() => this.feed(), FEED_MILLIS);
  }

  /** @param {number} hertz @param {number} start @param {number} end @returns {void} */
  schedule(hertz, start, end) {
    const oscillator = new OscillatorNode(this.context, { frequency: hertz, periodicWave: this.wave });
    const swell = new GainNode(this.context, { gain: 0 });
    const fade = Math.min(FADE_SECONDS, (end - start) / 3);
    swell.gain.setValueAtTime(0, start).linearRampToValueAtTime(1, start + fade)
      .setValueAtTime(1, end - fade).linearRampToValueAtTime(0, end);
    oscillator.connect(swell).connect(this.output);
    oscillator.onended = () => swell.disconnect();
    oscillator.start(start);
    oscillator.stop(end);
  }
}


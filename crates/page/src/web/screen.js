// Draws the picture on the canvas, as large as its place allows and with sharp pixels.

/** A whole number of the display's pixels to each of ours is worth shrinking to this share. On a
 * dense display the eye cannot tell, and a finger wants the room. */
const WHOLE_SHARE = 0.66, DENSE_WHOLE_SHARE = 0.9;

/** @param {number} colour four bits each @returns {number} a pixel of an `ImageData` */
function pixelOf(colour) {
  const bytes = Uint8Array.from([colour >> 8, colour >> 4 & 15, colour & 15, 15], (it) => it * 0x11);
  return new Uint32Array(bytes.buffer)[0];
}

class Display {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.image = new ImageData(SCREEN_WIDTH, SCREEN_HEIGHT);
    /** The screen's words that the image holds. */
    this.drawn = new Uint16Array(KEYBOARD - SCREEN);
    /** The picture at its own size. */
    this.plain = Object.assign(document.createElement("canvas"), { width: SCREEN_WIDTH, height: SCREEN_HEIGHT });
    /** @type {?Palette} */
    this.palette = null;
    new ResizeObserver(() => this.fit()).observe(canvas.parentElement);
    addEventListener("resize", () => this.fit());
  }

  /** @returns {void} */
  fit() {
    const { canvas } = this, room = canvas.parentElement.getBoundingClientRect(), density = devicePixelRatio;
    const most = Math.min(room.width / SCREEN_WIDTH, room.height / SCREEN_HEIGHT) * density;
    const share = density < 2 ? WHOLE_SHARE : DENSE_WHOLE_SHARE;
    const scale = Math.floor(most) >= most * share ? Math.floor(most) : most;
    // Any other scale is reached from the next whole one, which keeps the pixels alike in size.
    const isWhole = Number.isInteger(scale), times = isWhole ? 1 : Math.ceil(scale);
    canvas.width = SCREEN_WIDTH * times;
    canvas.height = SCREEN_HEIGHT * times;
    canvas.style.imageRendering = isWhole ? "pixelated" : "auto";
    canvas.style.width = `${SCREEN_WIDTH * scale / density}px`;
    canvas.style.height = `${SCREEN_HEIGHT * scale / density}px`;
    this.copy();
  }

  /** @param {Picture} picture @param {Palette} palette @returns {void} */
  draw(picture, palette) {
    const isSamePalette = palette.ink === this.palette?.ink && palette.paper === this.palette.paper;
    if (isSamePalette && !picture.isNew) return;
    picture.isNew = false;
    this.palette = palette;
    const words = new Uint16Array(picture.shown.buffer), pixels = new Uint32Array(this.image.data.buffer);
    const colours = Uint32Array.of(pixelOf(palette.paper), pixelOf(palette.ink));
    const { drawn } = this;
    for (let at = 0; at < words.length; at++) {
      const word = words[at];
      if (isSamePalette && word === drawn[at]) continue;
      drawn[at] = word;
      for (let bit = 0; bit < WORD_PIXELS; bit++) pixels[at * WORD_PIXELS + bit] = colours[word >> bit & 1];
    }
    this.plain.getContext("2d").putImageData(this.image, 0, 0);
    this.copy();
  }

  /** @returns {void} */
  copy() {
    const { canvas } = this, context = canvas.getContext("2d", { alpha: false });
    context.imageSmoothingEnabled = false;
    context.drawImage(this.plain, 0, 0, canvas.width, canvas.height);
  }

  /** @param {{clientX: number, clientY: number}} point @returns {Pixel} the nearest */
  pixelAt({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    /** @param {number} share @param {number} size @returns {number} */
    const along = (share, size) => Math.max(0, Math.min(Math.floor(share * size) || 0, size - 1));
    return { x: along((clientX - left) / width, SCREEN_WIDTH), y: along((clientY - top) / height, SCREEN_HEIGHT) };
  }

  /** Offers the picture as a download. @returns {void} */
  save() {
    Object.assign(document.createElement("a"), { href: this.plain.toDataURL(), download: "screenshot.png" }).click();
  }
}


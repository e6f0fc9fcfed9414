// The bar's buttons and the real keyboard.

/** @param {Player} player @returns {void} */
function showState(player) {
  const { isPaused, hertz, machine } = player, speed = hertz / program.clockHz;
  const pace = speed === 1 ? "" : hertz === FASTEST_HZ ? "Full speed" : `Speed ${Number(speed.toPrecision(4))}`;
  byId("state").textContent = machine.hasEnded() ? "Ended" : isPaused ? "Paused" : pace;
  byId("pause").setAttribute("aria-pressed", isPaused);
}

/** @param {Player} player @returns {void} */
function connectButtons(player) {
  const root = document.documentElement, { classList } = document.body;
  /** @param {boolean} isShown @returns {void} */
  const showTyping = (isShown) => byId("keys").setAttribute("aria-pressed", classList.toggle("typing", isShown));
  const actions = {
    keys: () => showTyping(!classList.contains("typing")),
    mute: () => {
      player.sound.setMuted(!player.sound.isMuted);
      byId("mute").setAttribute("aria-pressed", player.sound.isMuted);
    },
    pause: () => player.setPaused(!player.isPaused),
    reset: () => player.reset(),
    full: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()).catch(() => {}),
  };
  for (const [id, action] of Object.entries(actions)) {
    byId(id).addEventListener("click", action);
    // With the focus, a button would take the program's Space and Enter.
    byId(id).addEventListener("mousedown", (event) => event.preventDefault());
  }
  byId("full").hidden = !document.fullscreenEnabled;
  document.addEventListener("fullscreenchange", () => {
    byId("full").setAttribute("aria-pressed", document.fullscreenElement !== null);
    // Where the browser allows it, a short Esc is the program's, and a long one leaves.
    if (document.fullscreenElement) navigator.keyboard?.lock?.(["Escape"]).catch(() => {});
  });

  // Upright, there is room for every key.
  const upright = matchMedia("(orientation: portrait)");
  showTyping(upright.matches);
  upright.addEventListener("change", () => showTyping(upright.matches));
  classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
  // Not at the finger's landing, or the screen would move from under it.
  addEventListener("touchend", () => classList.add("touch"));
}

/** @param {Player} player @param {Display} display @returns {void} */
function connectKeyboard(player, display) {
  const { keyboard } = player, typist = new Typist();
  const faster = () => player.setRate(player.hertz * 2);
  const chords = new Map(Object.entries({
    p: () => player.setPaused(!player.isPaused),
    r: () => player.reset(),
    "+": faster,
    "=": faster,
    "-": () => player.setRate(player.hertz / 2),
    0: () => player.setRate(program.clockHz),
    m: () => player.setRate(player.hertz === FASTEST_HZ ? program.clockHz : FASTEST_HZ),
    s: () => display.save(),
  }));
  const releaseAll = () => player.input((now) => {
    keyboard.releaseAll(now);
    player.mouse.release(LEFT_BUTTON | RIGHT_BUTTON);
  });

  addEventListener("keydown", (event) => {
    // macOS tells of no release while Cmd is down.
    if (event.key === "Meta") releaseAll();
    // Ctrl with Alt is how some layouts type brackets.
    if ((event.ctrlKey || event.metaKey) && !event.altKey) {
      const key = keyInChord(event), isBrowsers = event.shiftKey && /[a-z]/.test(key);
      if (isBrowsers || !chords.has(key)) return;
      event.preventDefault();
      if (!event.repeat) chords.get(key)();
      return;
    }
    // Alt with a letter or an arrow is the browser's, as is every key while nothing runs.
    const isBrowsers = event.altKey && !event.ctrlKey && /^\w/.test(event.key);
    const code = isBrowsers || !player.isRunning() ? undefined : typist.code(event);
    if (code === undefined) return;
    event.preventDefault();
    document.activeElement?.blur();
    if (!event.repeat) player.input((now) => keyboard.press(event.code || event.key, code, now));
  });
  addEventListener("keyup", (event) => player.input((now) => keyboard.release(event.code || event.key, now)));
  addEventListener("blur", releaseAll);
}


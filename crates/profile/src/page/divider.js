// The handle that shares the window's height between the graphs and the source.

/** In pixels. */
const LEAST_PART = 90;
const DIVIDER_STEP = 40;

/** @param {number} pixels how far down to move it */
function moveDivider(pixels) {
  const [upper, lower] = ["overview", "source-panel"].map((id) => byId(id).offsetHeight);
  const height = clamp(upper + pixels, LEAST_PART, upper + lower - LEAST_PART);
  // As a share, so that it follows the window.
  document.body.style.setProperty("--upper", `minmax(0, ${100 * height / innerHeight}vh)`);
  document.body.style.setProperty("--lower", `${LEAST_PART}px`);
}

function startDivider() {
  const divider = byId("divider");
  divider.onpointerdown = (event) => divider.setPointerCapture(event.pointerId);
  divider.onpointermove = (event) => {
    const { top, height } = divider.getBoundingClientRect();
    if (divider.hasPointerCapture(event.pointerId)) moveDivider(event.clientY - top - height / 2);
  };
  onKeys(divider, { ArrowUp: () => moveDivider(-DIVIDER_STEP), ArrowDown: () => moveDivider(DIVIDER_STEP) });
}

// Starts the page.

document.title = byId("name").textContent = program.name;

const display = new Display(byId("screen"));
const player = new Player(decodeRom(program.rom), display, () => showState(player));
player.reset();

connectButtons(player);
connectKeyboard(player, display);
connectMouse(player, display);
new Fingers(player, display);
new Keypad(player);

document.addEventListener("visibilitychange", () => player.restart());
for (const gesture of ["keydown", "mousedown", "touchend"]) {
  addEventListener(gesture, () => player.sound.allow());
}
// A right click and a long press are the program's.
byId("console").addEventListener("contextmenu", (event) => event.preventDefault());

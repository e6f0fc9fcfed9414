// `hack dap`, driven by the protocol's own test client. HACK names the binary.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');
const { DebugClient } = require('@vscode/debugadapter-testsupport');

const BOUNCE = path.join(__dirname, '..', 'Bounce');
const BALL = path.join(BOUNCE, 'Ball.jack');
const MAIN = path.join(BOUNCE, 'Main.jack');
const THREAD = { threadId: 1 };

function session(name, body) {
  test(name, async () => {
    const client = new DebugClient(process.env.HACK, 'dap', 'hack');
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'hack-dap-'));
    client.defaultTimeout = 100_000;
    client.printed = { stdout: '', stderr: '', console: '' };
    client.on('output', ({ body }) => (client.printed[body.category] += body.output));
    await client.start();
    try {
      await body(client, folder);
    } finally {
      await client.stop();
      fs.rmSync(folder, { recursive: true });
    }
  });
}

// The client's own wait leaves a timer that holds the process.
const event = (client, name) => new Promise((resolve) => client.once(name, (it) => resolve(it.body)));

/** Gives the stop that `action` leads to, as `reason function:line`. */
async function stop(client, action) {
  const [stopped] = await Promise.all([event(client, 'stopped'), action]);
  const [top] = (await client.stackTraceRequest(THREAD)).body.stackFrames;
  return `${stopped.reason} ${top.name}:${top.line}`;
}

async function launch(client, options) {
  await client.launch({ program: BOUNCE, headless: true, ...options });
}

function program(folder, body) {
  fs.writeFileSync(path.join(folder, 'Main.jack'), `class Main {\nfunction void main() {\n${body}\nreturn; } }`);
  return folder;
}

async function members(client, { variablesReference }) {
  const { variables } = (await client.variablesRequest({ variablesReference })).body;
  return Object.fromEntries(variables.map((it) => [it.name, it]));
}

async function scopes(client, frameId = 1) {
  return Object.fromEntries((await client.scopesRequest({ frameId })).body.scopes.map((it) => [it.name, it]));
}

async function value(client, expression, frameId = 1) {
  return (await client.evaluateRequest({ expression, frameId, context: 'repl' })).body.result;
}

session('the test client hits a breakpoint in its own way', async (client) => {
  client.defaultTimeout = 20_000;
  await client.hitBreakpoint({ program: BOUNCE, headless: true }, { path: BALL, line: 16 });
});

session('steps go both ways, and the variables with them', async (client) => {
  await launch(client, { stopOnEntry: true });
  assert.equal(await stop(client, client.configurationDoneRequest()), 'entry Main.main:7');
  assert.equal(await stop(client, client.stepInRequest(THREAD)), 'step Ball.new:6');
  assert.equal((await members(client, (await scopes(client)).Locals)).left.value, '100');
  assert.equal(await stop(client, client.stepOutRequest(THREAD)), 'step Main.main:7');
  for (const line of [8, 9, 10]) {
    assert.equal(await stop(client, client.nextRequest(THREAD)), `step Main.main:${line}`);
  }
  const { ball } = await members(client, (await scopes(client)).Locals);
  const { x } = await members(client, ball);
  assert.deepEqual([x.value, x.type, x.evaluateName], ['103', 'int', 'ball.x']);
  assert.equal(await stop(client, client.stepBackRequest(THREAD)), 'step Main.main:9');
  assert.equal(await value(client, 'ball.x'), '100');
  await stop(client, client.reverseContinueRequest(THREAD));
  assert.equal(await stop(client, client.nextRequest(THREAD)), 'step Main.main:7');
});

session('breakpoints take conditions, move to code, and may come before the launch', async (client, folder) => {
  await client.initializeRequest();
  const breakpoints = [{ line: 13, condition: 'x > 110' }, { line: 99 }, { line: 16, condition: 'z' }];
  const early = (await client.setBreakpointsRequest({ source: { path: BALL }, breakpoints })).body.breakpoints;
  assert.deepEqual(early.map((it) => it.reason), ['pending', 'pending', 'pending']);
  const changed = [];
  client.on('breakpoint', ({ body }) => changed.push(body.breakpoint));
  await client.launchRequest({ program: BOUNCE, headless: true });
  const other = { source: { path: path.join(program(folder, ''), 'Main.jack') }, lines: [7] };
  assert.equal((await client.setBreakpointsRequest(other)).body.breakpoints[0].verified, false);
  assert.deepEqual(changed.map((it) => it.line ?? it.message), [
    15,
    'Ball.jack has no code from line 99 on',
    'there is no `z` in Ball.move',
  ]);
  assert.equal(await stop(client, client.configurationDoneRequest()), 'breakpoint Ball.move:15');
  assert.deepEqual([await value(client, 'x'), await value(client, 'moves', 2)], ['112', '4']);
  await client.setFunctionBreakpointsRequest({ breakpoints: [{ name: 'Screen.setColor' }] });
  assert.match(await stop(client, client.continueRequest(THREAD)), /^function breakpoint Screen.setColor/);
  const { source } = (await client.stackTraceRequest(THREAD)).body.stackFrames[0];
  assert.match((await client.sourceRequest(source)).body.content, /class Screen/);
});

session('a file is the same under any spelling of its path', async (client) => {
  await launch(client, { program: `${BOUNCE}/../Bounce` });
  await client.setBreakpointsRequest({ source: { path: `${BOUNCE}/./Ball.jack` }, lines: [16] });
  await stop(client, client.configurationDoneRequest());
  const { source } = (await client.stackTraceRequest(THREAD)).body.stackFrames[0];
  assert.equal(source.path, fs.realpathSync(BALL));
  await client.setBreakpointsRequest({ source, breakpoints: [] });
  assert.equal(await stop(client, client.continueRequest(THREAD)), 'exception Ball.draw:35');
});

session('a fault stops at its line, and a data breakpoint leads back to its cause', async (client) => {
  await launch(client);
  assert.equal(await stop(client, client.configurationDoneRequest()), 'exception Ball.draw:35');
  assert.match((await client.exceptionInfoRequest(THREAD)).body.description, /off the screen/);
  assert.match(client.printed.stderr, /backtrace/);
  assert.match(await value(client, 'who dy'), /let dy = -dx/);
  const { variablesReference } = (await scopes(client)).Fields;
  const { dataId } = (await client.dataBreakpointInfoRequest({ variablesReference, name: 'dy' })).body;
  await client.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
  assert.equal(await stop(client, client.reverseContinueRequest(THREAD)), 'data breakpoint Ball.bounce:28');
  assert.equal(await stop(client, client.continueRequest(THREAD)), 'data breakpoint Ball.bounce:30');
  await client.setDataBreakpointsRequest({ breakpoints: [] });
  const mended = { ...(await scopes(client)).Fields, name: 'dy', value: '-dy' };
  assert.equal((await client.setVariableRequest(mended)).body.value, '-3');
  await client.customRequest('setExpression', { expression: 'Main.moves', value: '1998' });
  const [exited] = await Promise.all([event(client, 'exited'), event(client, 'terminated'), client.continueRequest(THREAD)]);
  assert.equal(exited.exitCode, 0);
});

session('a watch on a local goes with its call', async (client, folder) => {
  await launch(client, { program: program(folder, 'var int n;\nlet n = 4;\nlet n = 4;'), stopOnEntry: true });
  await stop(client, client.configurationDoneRequest());
  const { variablesReference } = (await scopes(client)).Locals;
  const { dataId } = (await client.dataBreakpointInfoRequest({ variablesReference, name: 'n' })).body;
  await client.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
  assert.equal(await stop(client, client.continueRequest(THREAD)), 'data breakpoint Main.main:5');
  const [removed] = await Promise.all([event(client, 'breakpoint'), stop(client, client.continueRequest(THREAD))]);
  assert.equal(removed.reason, 'removed');
});

session("the program's text is output, and the console gives it keys", async (client, folder) => {
  const args = ['--set', '9000=2', '--dump', '9000:9000'];
  await launch(client, { program: program(folder, 'do Output.printInt(2 * Keyboard.readInt("n? "));'), args });
  assert.equal(await stop(client, client.configurationDoneRequest()), 'pause Main.main:3');
  const { targets } = (await client.completionsRequest({ text: 'key ent', column: 8 })).body;
  assert.deepEqual(targets, [{ label: 'enter', length: 3 }]);
  await value(client, 'key "21" enter');
  await Promise.all([event(client, 'terminated'), client.continueRequest(THREAD)]);
  assert.equal(client.printed.stdout, 'n? \n21\n42\n9000 2\n');
});

session('an endless program can be paused, and given breakpoints as it runs', async (client, folder) => {
  await launch(client, { program: program(folder, 'var int n; while (true) {\nlet n = n + 1; }') });
  await client.configurationDoneRequest();
  await assert.rejects(client.stackTraceRequest(THREAD), /running/);
  assert.match(await stop(client, client.pauseRequest(THREAD)), /^pause Main.main/);
  await client.continueRequest(THREAD);
  const breakpoint = { source: { path: path.join(folder, 'Main.jack') }, lines: [4] };
  assert.equal(await stop(client, client.setBreakpointsRequest(breakpoint)), 'breakpoint Main.main:4');
});

session('assembly has registers, and a disassembly to step and break in', async (client) => {
  const mult = path.join(__dirname, '..', '..', 'asm', 'Mult.asm');
  await launch(client, { program: mult, stopOnEntry: true, args: ['--set', 'R0=3', '--set', 'R1=4'] });
  assert.equal(await stop(client, client.configurationDoneRequest()), 'entry ROM[0]:2');
  const { instructionPointerReference: memoryReference } = (await client.stackTraceRequest(THREAD)).body.stackFrames[0];
  const stretch = { memoryReference, instructionOffset: -2, instructionCount: 100 };
  const { instructions } = (await client.disassembleRequest(stretch)).body;
  assert.equal(instructions.length, 100);
  assert.deepEqual(instructions.slice(1, 4).map((it) => it.instruction), ['', '@R2', 'M=0']);
  const breakpoints = [{ instructionReference: instructions[8].address }];
  await client.customRequest('setInstructionBreakpoints', { breakpoints });
  assert.equal(await stop(client, client.continueRequest(THREAD)), 'instruction breakpoint ROM[6]:8');
  assert.equal((await members(client, (await scopes(client)).Registers)).D.value, '3');
  assert.equal(await stop(client, client.stepBackRequest({ ...THREAD, granularity: 'instruction' })), 'step ROM[5]:7');
});

session('a wrong launch or request is refused with its cause, and the adapter lives on', async (client, folder) => {
  await assert.rejects(launch(client, { program: path.join(folder, 'none') }), /cannot read/);
  await assert.rejects(client.launchRequest({}), /missing field `program`/);
  await assert.rejects(client.launchRequest({ program: BOUNCE, args: ['--fast'] }), /--fast/);
  await assert.rejects(client.launchRequest({ program: program(folder, 'let n = 1;') }), /errors/);
  assert.match(client.printed.stderr, /Main.jack:3/);
  await client.launchRequest({ program: BOUNCE, headless: true, noDebug: true });
  await assert.rejects(client.variablesRequest({ variablesReference: 7 }), /earlier stop/);
  await assert.rejects(client.customRequest('goto', {}), /not supported/);
  await client.setBreakpointsRequest({ source: { path: MAIN }, lines: [7] });
  const [exited] = await Promise.all([event(client, 'exited'), client.configurationDoneRequest()]);
  assert.equal(exited.exitCode, 1);
});

session('a breakpoint holds in the language server\'s copy of an OS class', async (client, folder) => {
  const text = fs.readFileSync(path.join(__dirname, '..', '..', '..', 'os', 'Math.jack'), 'utf8');
  const copy = path.join(folder, 'copies', 'Math.jack');
  const line = text.split('\n').findIndex((it) => it.includes('function int abs(')) + 2;
  fs.mkdirSync(path.dirname(copy));
  fs.writeFileSync(copy, text, { mode: 0o444 });
  await launch(client, { program: program(folder, 'do Math.abs(-1);') });
  await client.setBreakpointsRequest({ source: { path: copy }, lines: [line] });
  assert.equal(await stop(client, client.configurationDoneRequest()), `breakpoint Math.abs:${line}`);
});

session('a plain run with no window says that it waits for a key', async (client, folder) => {
  await client.launchRequest({ program: program(folder, 'do Keyboard.readChar();'), headless: true, noDebug: true });
  await Promise.all([event(client, 'exited'), client.configurationDoneRequest()]);
  assert.match(client.printed.console, /waits for a key/);
});

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import type { TestContext } from "node:test";

/** Makes a folder that lasts for one test, and gives the full path of any name in it. */
export function folderWith(
  test: TestContext,
  files: Record<string, string | Buffer>,
): (name: string) => string {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "hack-vscode-"));
  test.after(() => fs.rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), content, { mode: 0o755 });
  }
  return (name) => path.join(root, name);
}

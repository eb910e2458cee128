import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterFile } from './cleanup';

/** A new folder, with a space in its name, that is removed after the test file. `files` maps paths to contents. */
export function temporaryFolder(files = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'sonde test-')));
  fs.chmodSync(folder, 0o755);
  afterFile(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 }), 'files');
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

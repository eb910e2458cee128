import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterFile } from '../../support/cleanup';

/** Runs on the service's network, and accepts connections on a socket that the test opened on its own. */
const RELAY = `
  process.on('disconnect', process.exit).on('message', (port, server) => {
    server.on('connection', (outer) => {
      const inner = require('node:net').connect({ host: '127.0.0.1', port, noDelay: true });
      require('node:stream').pipeline(outer.setNoDelay(), inner, outer, () => undefined);
    });
    process.send('listening');
  });`;

/** Where `NAME.sh install` puts the service's programs. */
export function programsOf(name) {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'sonde', name);
}

/** Starts the service of NAME.sh. It stops after the test file, or as soon as the test's process is gone. */
export async function startSandbox(name) {
  // A socket's path must be short, and an overlay's cannot hold a space.
  const folder = mkdtempSync(join(tmpdir(), `sonde-${name}-`));
  const script = spawn(join(__dirname, `${name}.sh`), ['run', folder, 'sh', '-c', 'echo $$; exec cat']);
  const ended = once(script, 'close');
  let log = '';
  script.stderr.on('data', (text) => {
    log += text;
  });
  afterFile(async () => {
    script.stdin.end();
    await ended;
    rmSync(folder, { recursive: true, force: true });
  });
  const [printed] = await Promise.race([once(script.stdout, 'data'), ended.then(() => [])]);
  if (!printed) throw new Error(`${name} did not start; these tests need root.\n${log}`);
  const onNetwork = ['--net', '--target', String(printed).trim()];

  return {
    /** The script's $STATE. */
    folder,
    /** Gives a port of the test's loopback that leads to this port of the service's. Nothing leads the other way. */
    async forward(port) {
      const server = createServer().listen(0, '127.0.0.1');
      await once(server, 'listening');
      const relay = spawn('nsenter', [...onNetwork, process.execPath, '-e', RELAY], {
        stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      });
      afterFile(() => relay.kill());
      relay.send(port, server);
      await once(relay, 'message');
      const forwarded = server.address().port;
      server.close();
      return forwarded;
    },
  };
}

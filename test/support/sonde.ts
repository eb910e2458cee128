import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { openStore } from '../../activities/store/open';
import { readSettings } from '../../workers/home/settings';
import { findTemporal } from '../../workers/server/binary';
import { anyFreePort } from '../../workers/server/ports';
import { ServerProcess } from '../../workers/server/process';
import { afterFile } from './cleanup';
import { eventually } from './eventually';
import { temporaryFolder } from './folders';

export const ROOT = path.join(__dirname, '..', '..');

/** The real Temporal CLI. */
export const temporalProgram = () => findTemporal(readSettings(), { tell() {} });

/** No test may reach a service or a store that the developer's shell names. */
const ISOLATED = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(TEMPORAL_|SONDE_(?!TEMPORAL_BIN)|FORCE_COLOR)/.test(name)),
);

/** A process whose `stdout` and `stderr` grow as it runs. `done` gives them with its exit `status`. */
export function launch(program, args, { env = {}, cwd } = {}) {
  const child = spawn(program, args, { cwd, env: { ...ISOLATED, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const running = {
    child,
    stdout: '',
    stderr: '',
    done: once(child, 'close').then(([status]) => ({ status, stdout: running.stdout, stderr: running.stderr })),
    kill(signal = 'SIGKILL') {
      child.kill(signal);
      return running.done;
    },
    /** The first match in either stream. */
    said: (pattern) =>
      eventually(() => {
        const match = `${running.stdout}\n${running.stderr}`.match(pattern);
        if (!match && child.exitCode !== null)
          throw new Error(`It ended without saying ${pattern}:\n${running.stdout}${running.stderr}`);
        return match;
      }),
  };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      running[stream] += text;
    });
  }
  afterFile(() => running.kill());
  return running;
}

/** A working folder with its own SONDE_HOME, in which the built `sonde` runs as a user would run it. */
export function project(files = {}, env = {}) {
  const folder = temporaryFolder(files);
  const home = path.join(folder, '.sonde');
  const server = new ServerProcess(path.join(home, 'temporal'));
  afterFile(() => server.stop());
  const start = (args, moreEnv = {}) =>
    launch(process.execPath, [path.join(ROOT, 'dist/cli/main.js'), ...args], {
      cwd: folder,
      env: { ...env, ...moreEnv },
    });
  let store;
  return {
    folder,
    home,
    server,
    start,
    /** Runs to the end: `{status, stdout, stderr}`. */
    sonde: (...args) => start(args).done,
    read: (file) => fs.readFileSync(path.join(folder, file), 'utf8'),
    has: (file) => fs.existsSync(path.join(folder, file)),
    /** Objects are written as JSON, which is YAML too. Returns the absolute path. */
    write(file, content) {
      const place = path.join(folder, file);
      fs.mkdirSync(path.dirname(place), { recursive: true });
      fs.writeFileSync(place, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
      return place;
    },
    store() {
      if (!store) afterFile(async () => (await store).close());
      store ??= openStore({ home, databaseUrl: env.SONDE_DATABASE_URL });
      return store;
    },
  };
}

/** A project with `sonde dev` up: a real server, and a worker on the task queue `sonde`. */
export async function devProject(files = {}, { env = {}, flags = [] } = {}) {
  const place = project(files, env);
  const port = await anyFreePort();
  const address = `127.0.0.1:${port}`;
  /** `sonde dev` and `sonde worker` are each one worker; `kill()` one and start another to test recovery. */
  const startWorker = async (command = 'worker', ...args) => {
    const worker = place.start([command, '--grace', '0s', ...args]);
    await worker.said(/Task queue/);
    return worker;
  };
  const dev = await startWorker('dev', '--port', String(port), ...flags);
  const client = new Client({ connection: await Connection.connect({ address }) });
  afterFile(() => client.connection.close());
  const binary = await temporalProgram();
  let started = 0;
  return {
    ...place,
    dev,
    address,
    client,
    startWorker,
    /** The real Temporal CLI, aimed at this server. */
    temporal: (...args) => launch(binary, [...args, '--address', address], { cwd: place.folder }).done,
    startWorkflow: (type, input, workflowId = `${type}${++started}`) =>
      client.workflow.start(type, { workflowId, taskQueue: 'sonde', args: [input] }),
  };
}

import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { readUntil } from '../../../activities/hosts/local/supervisor';
import { outputOf, runOn } from '../../support/hosts';
import { localHosts } from './fixture';

const { scratch, create } = localHosts();

function bytesIn(folder: string): number {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.reduce((bytes, name) => bytes + statSync(join(folder, name)).size, 0);
}

function studyFolder(name: string, files: Record<string, string>) {
  const folder = join(scratch, name);
  mkdirSync(join(folder, 'bin'), { recursive: true });
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text, { mode: 0o755 });
  return { folder, files: async () => [] };
}

test('a failure anywhere in a pipeline fails the script', async () => {
  expect((await runOn((await create()).host, 'false | cat')).exitStatus).toBe(1);
});

test("scripts inherit the worker's environment, but not its credentials unless they are given", async () => {
  const environment = { PATH: process.env.PATH, MINE: 'a', SONDE_DATABASE_URL: 'b', TEMPORAL_API_KEY: 'c' };
  const { host } = await create({ environment });
  expect(await outputOf(host, 'env | grep -E "^(MINE|SONDE_DATABASE|TEMPORAL)"')).toBe('MINE=a\n');
  expect((await runOn(host, 'echo $TEMPORAL_API_KEY', { env: { TEMPORAL_API_KEY: 'd' } })).stdout).toBe('d\n');
});

test("a job's own PATH does not break the carrying of its output", async () => {
  const { host } = await create();
  expect((await runOn(host, 'echo fine', { env: { PATH: '/nowhere' } })).stdout).toBe('fine\n');
});

test('a script can be interrupted as it would be in a terminal', async () => {
  expect((await runOn((await create()).host, 'kill -INT $$; echo went on')).exitStatus).toBe(130);
});

test('a job that ends in time is no timeout, though the worker was too busy to see it', async () => {
  const { host, work } = await create();
  const stall = () => {
    while (!existsSync(join(work, 'done')));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
  };
  const result = await runOn(host, 'echo begun; sleep 0.02; touch done', { timeoutMs: 500, onOutput: stall });
  expect(result).toMatchObject({ ending: 'exited', exitStatus: 0 });
});

test('50 MB from a step passes through and leaves nothing on disk', async () => {
  const { host, folder } = await create();
  let length = 0;
  const onOutput = (_: string, text: string) => {
    length += text.length;
  };
  await host.run({ id: 'job', command: 'head -c 50000000 /dev/zero', env: {} }, { onOutput });
  expect([length, bytesIn(folder) < 100_000]).toEqual([50_000_000, true]);
});

test('the end of output is found wherever the stream is cut, and text like its start is kept', async () => {
  const bytes = Buffer.from('é\0EN\0\0ENDlater');
  for (let cut = 1; cut < bytes.length; cut++) {
    const stream = new PassThrough();
    const parts: string[] = [];
    const reading = readUntil(stream, '\0END', (text) => parts.push(text));
    stream.write(bytes.subarray(0, cut));
    await new Promise(setImmediate);
    stream.write(bytes.subarray(cut));
    await reading;
    expect(parts.join('')).toBe('é\0EN\0');
  }
});

test("the study's folder is used in place, and files sent later do not go into it", async () => {
  const source = studyFolder('in place', { 'bin/a': 'a', 'bin/b': 'b', c: 'c' });
  const { host } = await create({ source });
  expect(await outputOf(host, 'echo "$SONDE_SOURCE"')).toBe(`${source.folder}\n`);
  const changedTo = (path: string) =>
    create({
      source: {
        ...source,
        isChanged: true,
        files: async () => [{ path, isExecutable: false, content: Buffer.from('A') }],
      },
    });
  expect(await outputOf((await changedTo('bin/a')).host, 'cd "$SONDE_SOURCE"; cat bin/a bin/b c')).toBe('Abc');
  expect(readFileSync(join(source.folder, 'bin/a'), 'utf8')).toBe('a');
  await expect(changedTo('../x')).rejects.toThrow('leads out of SONDE_SOURCE');
});

describe('a script file with CRLF line ends', () => {
  const source = studyFolder('windows', {
    'direct.sh': '#!/bin/sh\r\necho hello\r\n',
    'by env': '#!/usr/bin/env bash\r\necho hello\r\n',
    'options.sh': 'set -euo pipefail\r\necho hello\r\n',
    'unix.sh': '#!/bin/sh\nno-such-program\n',
    'data.csv': 'a,b\r\n',
  });

  test.each([
    ['"$SONDE_SOURCE/direct.sh"', 'direct.sh'],
    ['"$SONDE_SOURCE"/"by env" now', 'by env'],
    ['cd "$SONDE_SOURCE" && bash -e options.sh', 'options.sh'],
    [[join(source.folder, 'direct.sh')], 'direct.sh'],
  ])('is named as the cause, with the fix, when %j fails', async (command, name) => {
    const { stderr } = await runOn((await create({ source })).host, command);
    expect(stderr).toContain(`${join(source.folder, name)} has Windows (CRLF) line ends`);
    expect(stderr).toContain('dos2unix');
  });

  test('is not blamed for other failures', async () => {
    const { host } = await create({ source });
    for (const command of ['cd "$SONDE_SOURCE"; ./unix.sh data.csv', 'cat "$SONDE_SOURCE/direct.sh"; false'])
      expect((await runOn(host, command)).stderr).not.toContain('CRLF');
  });
});

test('no two live hosts get the same port', async () => {
  const hosts = [await create(), await create()];
  // Drawn freely, 2 × 300 ports of 12,768 would all but certainly hold a pair.
  const ports = (await Promise.all(hosts.map(({ host }) => host.freePorts(300)))).flat();
  expect(new Set(ports).size).toBe(600);
});

test('every call on a destroyed host says that it is lost', async () => {
  const { host, provider, request } = await create();
  await provider.destroy(request);
  for (const call of [runOn(host, 'true'), host.readCounters(), host.snapshot('step'), host.serviceState('db')])
    await expect(call).rejects.toMatchObject({ name: 'HostLost' });
});

test('a create that failed part-way leaves a host that can be created again, or destroyed', async () => {
  const { provider, request, folder } = await create();
  const signal = new AbortController().signal;
  await provider.destroy(request);
  const broken = { files: () => Promise.reject(new Error('no store')) };
  await expect(provider.create(request, broken, signal)).rejects.toThrow('no store');
  await expect(provider.open(request)).rejects.toMatchObject({ name: 'HostLost' });
  expect(await outputOf(await provider.create(request, { files: async () => [] }, signal), 'echo up')).toBe('up\n');
  await provider.destroy(request);
  expect(existsSync(folder)).toBe(false);
});

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import { readSettings } from '../../workers/home/settings';
import { anyFreePort } from '../../workers/server/ports';
import { openSession } from '../../workers/session';
import { afterFile } from '../support/cleanup';
import { eventually } from '../support/eventually';
import { temporaryFolder } from '../support/folders';
import { project, temporalProgram } from '../support/sonde';
import { quickStudy } from '../support/studies';

/** The name that the SDK asks for. The mock answers in its place, as a proxy that passes nothing on. */
const SITE = 'temporal.download';

/** A project with no Temporal CLI, whose SDK downloads from a mock. `send` answers the request for the archive. */
async function projectWithMockSite(send) {
  const keys = temporaryFolder();
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => path.join(keys, name));
  const extensions = ['-addext', `subjectAltName=DNS:${SITE}`, '-addext', 'basicConstraints=critical,CA:FALSE'];
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', `/CN=${SITE}`, ...extensions];
  execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const downloads = [];
  const site = https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }, ({ url }, response) => {
    if (url !== '/cli.tar.gz')
      return response.end(JSON.stringify({ archiveUrl: `https://${SITE}/cli.tar.gz`, fileToExtract: 'temporal' }));
    downloads.push(response);
    send(response);
  });
  const proxy = http.createServer().on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    site.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  afterFile(() => proxy.close());
  const address = `http://127.0.0.1:${proxy.address().port}`;
  const place = project(
    { 'study.json': JSON.stringify(quickStudy({ budget: 1 })) },
    {
      ...{ HTTPS_PROXY: address, https_proxy: address, NO_PROXY: '127.0.0.1', no_proxy: '127.0.0.1' },
      ...{ SSL_CERT_FILE: cert, SONDE_TEMPORAL_BIN: '', PATH: temporaryFolder(), XDG_CACHE_HOME: temporaryFolder() },
    },
  );
  return { ...place, downloads };
}

test("the SDK's download is kept, however slowly the SDK's own server would start", async () => {
  const temporal = `#!/bin/sh\ncase "$*" in *--db-filename*|*--help*) exec "${await temporalProgram()}" "$@";; esac`;
  const archive = execFileSync('tar', ['-czf', '-', '-C', temporaryFolder({ temporal }), 'temporal']);
  const place = await projectWithMockSite((response) => response.end(archive));
  expect(await place.sonde('run', 'study.json')).toMatchObject({ status: 0, stderr: expect.stringMatching(/Install/) });
  expect((await place.sonde('run', 'study.json')).status).toBe(0);
  expect(place.downloads).toHaveLength(1);
});

test("Ctrl-C stops the SDK's download, and runs no study", async () => {
  const place = await projectWithMockSite((response) => response.flushHeaders());
  const run = place.start(['run', 'study.json']);
  const download = await eventually(() => place.downloads[0]);
  const hangUp = once(download, 'close');
  expect(await run.kill('SIGINT')).toMatchObject({ status: 1, stderr: expect.stringMatching(/Interrupted.\n$/) });
  await hangUp;
  expect(place.has('.sonde/temporal')).toBe(false);
});

test('a download that fails says how else to get a server', async () => {
  const place = await projectWithMockSite((response) => response.writeHead(404).end());
  expect(await place.sonde('run', 'study.json')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/none could be installed.*404.*SONDE_TEMPORAL_BIN/s),
  });
});

test('the wait for a service that never answers ends with the remedy', async () => {
  const settings = readSettings({
    SONDE_HOME: temporaryFolder(),
    TEMPORAL_ADDRESS: `127.0.0.1:${await anyFreePort()}`,
  });
  await expect(openSession(settings, { serverWaitMs: 1000, tell() {} })).rejects.toThrow(/Check TEMPORAL_ADDRESS/);
});

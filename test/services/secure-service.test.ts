import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http2 from 'node:http2';
import path from 'node:path';
import { afterFile } from '../support/cleanup';
import { temporaryFolder } from '../support/folders';
import { devProject, project } from '../support/sonde';
import { quickStudy } from '../support/studies';

const API_KEY = 'the-right-key';
const GRPC_UNAUTHENTICATED = '16';

/** What Temporal Cloud puts in front of a server: TLS, and a check of the API key. Cloud itself cannot run here. */
async function startGateway(upstreamAddress, folder) {
  const subject = [
    '-subj',
    '/CN=localhost',
    '-addext',
    'subjectAltName=DNS:localhost',
    '-addext',
    'basicConstraints=CA:FALSE',
  ];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', 'key.pem', '-out', 'cert.pem', ...subject],
    { cwd: folder, stdio: 'ignore' },
  );
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => fs.readFileSync(path.join(folder, name)));
  const upstream = http2.connect(`http://${upstreamAddress}`);
  const gateway = http2.createSecureServer({ key, cert }).on('stream', (call, headers) => {
    call.on('error', () => {});
    if (headers.authorization !== `Bearer ${API_KEY}`) {
      const refusal = {
        ':status': 200,
        'content-type': 'application/grpc',
        'grpc-status': GRPC_UNAUTHENTICATED,
        'grpc-message': 'wrong key',
      };
      return call.respond(refusal, { endStream: true });
    }
    const { authorization: _, ...others } = headers;
    const forwarded = upstream.request({ ...others, ':scheme': 'http' }).on('error', () => call.destroy());
    let trailers = {};
    call.on('close', () => forwarded.close()).on('wantTrailers', () => call.sendTrailers(trailers));
    forwarded.on('trailers', (received) => (trailers = received));
    forwarded.on('response', (answer) => {
      if (call.closed) return;
      const isWhole = 'grpc-status' in answer;
      call.respond(answer, { endStream: isWhole, waitForTrailers: !isWhole });
      if (!isWhole) forwarded.pipe(call);
    });
    call.pipe(forwarded);
  });
  await once(gateway.listen(0, '127.0.0.1'), 'listening');
  afterFile(() => [upstream.destroy(), gateway.close()]);
  return `127.0.0.1:${gateway.address().port}`;
}

test('a profile with TLS and an API key reaches the service, and a wrong key is refused at once', async () => {
  const folder = temporaryFolder();
  const address = await startGateway((await devProject()).address, folder);
  const profile = `[profile.cloud]\naddress = "${address}"\napi_key = "${API_KEY}"\n[profile.cloud.tls]\nserver_name = "localhost"\nserver_ca_cert_path = "${folder}/cert.pem"\n`;
  const study = quickStudy({
    budget: 1,
    run: 'echo "score=$(env | grep -c TEMPORAL_API_KEY || true)" >> "$SONDE_METRICS"',
  });
  const place = project(
    { 'temporal.toml': profile, 'study.json': JSON.stringify(study) },
    { TEMPORAL_PROFILE: 'cloud', TEMPORAL_CONFIG_FILE: 'temporal.toml' },
  );

  const { stdout } = await place.start(['run', 'study.json', '--json'], { TEMPORAL_API_KEY: API_KEY }).done;
  // The script counted the key's variable in its own environment.
  expect(JSON.parse(stdout).metrics.score.best.measured.value).toBe(0);
  expect(place.has('.sonde/temporal')).toBe(false);
  expect(await place.start(['worker'], { TEMPORAL_API_KEY: 'another' }).done).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('wrong key'),
  });
});

import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { project } from '../../support/sonde';

const SECRETS = {
  TOKEN: 'tkQz81Lm0pXv55Rt9Wc2Yh',
  PEM: 'MIIEvQxAbADaN9\nBgkqhkiG7w0BzQ\nZq7==',
  QUOTED: 'jx\'Vb7Kq"93 Zp/w',
  ENDED: 'nw4TTq81zzKp\n',
  PIN: '907152638',
};

/** Each prints a secret in its own way. Those that fail put it in a failure's message too. */
const WAYS = {
  slowly: 'for ((i = 0; i < ${#TOKEN}; i += 3)); do printf %s "${TOKEN:i:3}"; sleep 0.02; done',
  lines: 'echo "$PEM" >&2; exit 1',
  prefixed: 'echo "$PEM" | sed "s/^/log: /" >&2; exit 1',
  traced: 'set -x; true "$QUOTED" "$PEM"; false',
  json: 'node -p "JSON.stringify([process.env.QUOTED, process.env.PEM, encodeURIComponent(process.env.QUOTED)])"; exit 1',
  trimmed: 'echo token $ENDED >&2; exit 1',
  cut: 'echo "${TOKEN:4:9}"; printf %s "${TOKEN:0:12}" >&2; exit 1',
  long: 'for _ in $(seq 20000); do printf %s "$TOKEN "; done >&2; exit 1',
  metric: 'echo "y=$PEM" >> "$SONDE_METRICS"',
  number: 'echo "y=$PIN" >> "$SONDE_METRICS"',
  regex: 'echo "z: $TOKEN"',
  output: 'printf "key=%s\\npart=%s\\n" "$PEM" "${TOKEN:2:15}" >> "$SONDE_OUTPUT"',
  // Phases need ten rows, and on a fast machine no other way lasts long enough to add any.
  telemetry: 'until [ "$(cat readings | wc -l)" -gt 12 ]; do sleep 0.05; done',
};

const study = (notify) => ({
  space: { way: Object.keys(WAYS) },
  budget: Object.keys(WAYS).length,
  include: [{ way: 'slowly' }],
  parallel: 3,
  retry: { attempts: 1 },
  secrets: Object.keys(SECRETS),
  metrics: { y: {}, z: { regex: 'z: (.{1,16})' } },
  phases: { method: 'kmeans', phases: 2 },
  telemetry: {
    interval: '100ms',
    run: 'echo >> readings; echo "$TOKEN=$RANDOM"; echo "a${TOKEN:3:9}=2"; echo "pin=$PIN"; echo "v=$TOKEN"',
  },
  notify,
  steps: [
    {
      id: 'serve',
      service:
        'for _ in $(seq 4000); do printf %s "$TOKEN"; done; echo "t=${TOKEN:5}" >> "$SONDE_OUTPUT"; touch up; exec sleep 600',
      ready: { run: 'test -e up' },
    },
    {
      id: 'bench',
      measure: true,
      inputs: { t: 'serve.t' },
      teardown: 'test "$t" = "${TOKEN:5}"; echo "$t $QUOTED"',
      run: [
        'test "$t" = "${TOKEN:5}"; echo y=1 >> "$SONDE_METRICS"; echo "z: 1"',
        'case $way in',
        ...Object.entries(WAYS).map(([way, script]) => `${way}) ${script};;`),
        'esac',
      ].join('\n'),
    },
  ],
});

/** Runs of five characters, one fewer than Sonde looks for, and each short line whole. */
const PIECES = Object.values(SECRETS)
  .flatMap((secret) => secret.split('\n').filter(Boolean))
  .flatMap((line) => Array.from({ length: Math.max(1, line.length - 4) }, (_, at) => line.slice(at, at + 5)))
  // Five digits turn up by chance among the readings.
  .filter((piece) => !/^\d+$/.test(piece))
  .concat(SECRETS.PIN.slice(0, 8), SECRETS.PIN.slice(1));

test('no part of a secret is in any byte that Sonde wrote, printed or sent', async () => {
  const deliveries = [];
  const webhook = http.createServer(async (request, response) => {
    deliveries.push(await text(request));
    response.end();
  });
  await once(webhook.listen(0, '127.0.0.1'), 'listening');
  const place = project({}, SECRETS);
  place.write('study.json', study(`http://127.0.0.1:${webhook.address().port}`));
  const run = await place.sonde('run', 'study.json', '--out', 'out', '--json').finally(() => webhook.close());
  const result = JSON.parse(run.stdout);
  expect(result).toMatchObject({ counts: { ok: 3, failed: 10 }, leaks: [] });
  expect(deliveries).toHaveLength(1);
  const logs = await place.sonde('logs', result.id);
  expect(logs.stdout).toContain('log: ***\nlog: ***\nlog: ***');
  expect(place.read('out/phase-model.json')).toContain('"***"');

  const files = fs
    .readdirSync(place.folder, { recursive: true })
    .filter((file) => fs.statSync(path.join(place.folder, file)).isFile());
  expect(files).toEqual(expect.arrayContaining(['.sonde/store.db', '.sonde/temporal/temporal.db', 'out/report.html']));
  const texts = {
    ...Object.fromEntries(files.map((file) => [file, fs.readFileSync(path.join(place.folder, file), 'latin1')])),
    terminal: run.stdout + run.stderr + logs.stdout,
    webhook: deliveries.join(),
  };
  const found = Object.entries(texts).flatMap(([name, bytes]) =>
    PIECES.filter((piece) => bytes.includes(piece)).map((piece) => `${piece} in ${name}`),
  );
  expect(found).toEqual([]);
});

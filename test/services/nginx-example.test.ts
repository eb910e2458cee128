import fs from 'node:fs';
import path from 'node:path';
import { project, ROOT } from '../support/sonde';

const MILLISECONDS = { us: 0.001, ms: 1, s: 1000 };

test("nginx is measured by wrk with the settings given, and the metrics are those of wrk's kept report", async () => {
  const place = project();
  fs.cpSync(path.join(ROOT, 'examples/nginx'), place.folder, { recursive: true });
  place.write('study.yaml', place.read('study.yaml').replace(/BENCH_SECONDS: .*/, 'BENCH_SECONDS: "1"'));
  // As root, nginx's workers must get through a closed folder, such as /root.
  fs.chmodSync(place.folder, 0o700);
  const settings =
    'workers=2 keepalive_requests=100 access_log=buffered open_file_cache=true sendfile=on multi_accept=on';
  const { status, stdout, stderr } = await place.sonde('deploy', 'study.yaml', ...settings.split(' '), '--json');
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringContaining('Kept 2 artifacts') });

  await place.sonde('export', stderr.match(/Deployment (\S+)/)[1], '--out', 'out');
  expect(place.read('out/artifacts/1/nginx.conf')).toMatch(/worker_processes 2;.*buffer=64k;.*max=100;/s);
  const [, p99, unit, rps] = place.read('out/artifacts/1/wrk.txt').match(/ 99% +([\d.]+)(\w+).*Requests.sec: +(\S+)/s);
  expect(JSON.parse(stdout).metrics).toMatchObject({
    rps: Number(rps),
    p99: expect.closeTo(p99 * MILLISECONDS[unit], 6),
  });
});

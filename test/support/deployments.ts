import fs from 'node:fs';
import path from 'node:path';
import { rootCause } from '../../shared/errors';

export const QUICK_RETRY = { backoff: '1ms' };
export const measured = (run, more = {}) => ({ id: 'bench', measure: true, retry: QUICK_RETRY, run, ...more });
export const failureOf = (handle) => handle.result().then(() => undefined, rootCause);
export const waitFor = (condition) => `until ${condition}; do sleep 0.05; done`;
export const SERVICE = 'echo $$ >> "$OUT/service"; touch up; exec sleep 600';
export const service = (more = {}) => ({
  id: 'serve',
  service: `rm -f up; ${SERVICE}`,
  ready: { run: 'test -e up' },
  ...more,
});

/** Starts `deployment` workflows on a `devProject`. Scripts get a folder of their own, outside the host, as $OUT. */
export function deployer(place) {
  let count = 0;
  const start = async (study, configuration = { n: 1 }, more = {}) => {
    const id = `case${++count}`;
    const out = path.join(place.folder, id);
    fs.mkdirSync(out);
    const whole = { space: { n: [1] }, budget: 1, telemetry: false, ...study, env: { ...study.env, OUT: out } };
    const handle = await place.startWorkflow('deployment', { study: whole, configuration, ...more }, id);
    const has = (name) => fs.existsSync(path.join(out, name));
    const read = (name) => (has(name) ? fs.readFileSync(path.join(out, name), 'utf8') : '');
    return { id, out, handle, has, read, lines: (name) => read(name).split('\n').filter(Boolean) };
  };
  const deploy = async (...args) => {
    const started = await start(...args);
    return { ...started, ...(await started.handle.result()) };
  };
  return { start, deploy };
}

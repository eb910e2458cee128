import { z } from 'zod';
import { looksLikeJson, parseJsonAs } from '../../text/json';
import type { TraceFile, TraceFormat } from './format';
import { SeriesSet } from './series';
import { devicePrefix, restartWarnings, SYSSTAT_SUMS } from './sysstat';
import { readTimes } from './times';

const DEEPEST_NESTING = 6;
const DEVICE_KEYS = ['cpu', 'iface', 'disk-device', 'filesystem', 'intr', 'device'];

const host = z.object({
  nodename: z.string(),
  statistics: z.array(z.looseObject({ timestamp: z.object({ date: z.string(), time: z.string() }).optional() })),
  restarts: z.array(z.unknown()).default([]),
});
const schema = z.object({ sysstat: z.object({ hosts: z.array(host) }) });

/** What `sadf -j` prints. */
export const sadfJson: TraceFormat = {
  name: 'sadf -j',
  recognises: (head) => looksLikeJson(head) && head.includes('"sysstat"'),
  read,
  sums: SYSSTAT_SUMS,
};

function read(text: string, fileName: string): TraceFile {
  const { hosts } = parseJsonAs(text, schema, fileName, 'the output of sadf -j').sysstat;
  const series = new SeriesSet(fileName);
  for (const { nodename, statistics } of hosts) {
    const { seconds } = readTimes(
      statistics.map(({ timestamp }) => (timestamp ? `${timestamp.date} ${timestamp.time}` : '')),
    );
    for (const [at, { timestamp, ...activities }] of statistics.entries()) {
      if (Number.isNaN(seconds[at])) continue;
      eachReading(activities, [], '', (name, value) => series.add(nodename, name, seconds[at], value));
    }
  }
  return series.toFile(restartWarnings(hosts.flatMap(({ restarts }) => restarts).length));
}

function eachReading(
  node: object,
  path: readonly string[],
  prefix: string,
  visit: (name: string, value: number) => void,
): void {
  const entries: [string, unknown][] = Object.entries(node);
  const device = entries.find(([key, value]) => DEVICE_KEYS.includes(key) && typeof value === 'string');
  const own = device ? devicePrefix(device[0].toUpperCase(), String(device[1])) : prefix;
  for (const [key, value] of entries) {
    if (typeof value === 'number') visit(own + sarName(path, key), value);
    else if (value && typeof value === 'object' && path.length < DEEPEST_NESTING) {
      eachReading(value, Array.isArray(node) ? [...path, ''] : [...path, key], own, visit);
    }
  }
}

/** The main activities get the names that sar prints, so that one choice of columns suits every form of a recording. */
function sarName([activity = '', part]: readonly string[], key: string): string {
  if (key.endsWith('-percent')) return `%${key.replace('-percent', '')}`;
  if (activity.startsWith('cpu-load')) return `%${key}`;
  if (activity === 'memory') return `kb${key}`;
  if (activity === 'io' || activity === 'disk' || part === 'net-dev') {
    return /^(b[a-z]{4}|[rwd]kB|\w\w_sec|[rt]x\w+)$/.test(key) ? `${key}/s` : key;
  }
  return `${part || activity}.${key}`;
}

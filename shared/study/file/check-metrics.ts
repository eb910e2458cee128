import { messageOf } from '../../errors';
import { parseUnit } from '../../text/units';
import { parseJsonPath } from '../json-path';
import type { Mistake } from '../mistake';
import type { Metric, Study } from '../study';
import { staysInside } from './check-settings';

const KEY_CHECKS = { regex: checkRegex, json: checkJson, file: checkFile, unit: checkUnit };

export function* checkMetrics({ metrics }: Study): Iterable<Mistake> {
  for (const metric of metrics) {
    const { name, min = -Infinity, max = Infinity } = metric;
    if (min > max) yield { path: ['metrics', name], message: `has min ${min} above max ${max}. Swap them` };
    for (const [key, problemOf] of Object.entries(KEY_CHECKS)) {
      const value = metric[key as keyof typeof KEY_CHECKS];
      if (value === undefined) continue;
      const isForeign = name === 'wall_s' && !(key === 'unit' && value === 's');
      const message = isForeign
        ? 'cannot apply to wall_s, which Sonde times. Use another name'
        : problemOf(value, metric);
      if (message !== undefined) yield { path: ['metrics', name, key], message };
    }
  }
}

function checkRegex(regex: string): string | undefined {
  try {
    // The empty first choice always matches, which shows the number of groups without running the user's pattern.
    const groups = (new RegExp(`|${new RegExp(regex).source}`).exec('') as RegExpExecArray).length - 1;
    return groups === 0 ? 'needs brackets around the value, as in "tps = ([0-9.]+)"' : undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function checkJson(path: string, { regex }: Metric): string | undefined {
  if (regex !== undefined) return 'cannot stand beside regex. Keep one of them';
  return parseJsonPath(path) ? undefined : 'must be a path such as summary.rate, results[0].mean or latency["99.9"]';
}

function checkFile(file: string, { regex, json }: Metric): string | undefined {
  if (regex === undefined && json === undefined) return 'needs json or regex, to say where in the file the value is';
  if (staysInside(file) && !/^[~$]/.test(file)) return undefined;
  return `must be inside the replica's folder, and "${file}" is not. Have the step write or copy it there`;
}

function checkUnit(unit: string): string | undefined {
  // Anything may be counted over time, as in tokens/s.
  if (parseUnit(unit) ?? parseUnit(unit.replace(/^[a-z]{3,}\//i, '/'))) return undefined;
  return `"${unit}" is not a unit that Sonde knows. Use one such as us, ms, s, MB, MiB, MB/s, req/s or %, or leave it out`;
}

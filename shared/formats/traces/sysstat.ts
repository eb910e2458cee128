import type { Warning } from '../../study/warnings';
import { counted } from '../../text/quantities';
import { toolNumber } from './format';
import type { ResourceSum } from './resource-sums';

/** What sar and sadf have in common. Columns have sar's names, after their device if any: `eth0.rxkB/s`. */
export const SYSSTAT_SUMS: readonly ResourceSum[] = [
  { resource: 'cpu', add: /^%(user|usr|nice|system|sys|irq|soft|guest|gnice)$/ },
  { resource: 'cpu', add: /^cpu\d+\.%(user|usr|nice|system|sys|irq|soft|guest|gnice)$/ },
  { resource: 'memory', add: /^kbmemused$/ },
  { resource: 'disk', add: /^(bread|bwrtn)\/s$/, scale: 0.5 },
  { resource: 'disk', add: /^(?!dm-|md|loop).*\.[rw]kB\/s$/ },
  { resource: 'disk', add: /\.(rd|wr)_sec\/s$/, scale: 0.5 },
  { resource: 'network', add: /\.[rt]xkB\/s$/ },
];

/** A heading under which stands the name of a device, and not a reading. */
export function isDeviceHeading(heading: string): boolean {
  return /^(CPU|IFACE|DEV|DEVICE|INTR|TTY|FILESYSTEM|MOUNTPOINT|FCHOST|FAN|TEMP|IN|BUS|BAT)$/.test(heading);
}

/** What goes before the names of a device's readings. All CPUs together need nothing. */
export function devicePrefix(heading: string, device: string): string {
  if (heading !== 'CPU') return `${device}.`;
  return device === 'all' || toolNumber(device) === -1 ? '' : `cpu${device}.`;
}

export function restartWarnings(count: number): Warning[] {
  if (count === 0) return [];
  return [{ kind: 'restarts', message: `The machine was started ${counted(count, 'time')} during the recording.` }];
}

import type { Origin } from '../../study/origin';
import { formatSeconds } from '../../text/quantities';

/** When, where and by what version the figures were made. Times are in UTC, so that all readers see the same. */
export function describeOrigin(origin: Origin): string {
  const { table, startedAtMs, endedAtMs, hostKinds, hostName, hardware, version, drawnBy } = origin;
  const length = startedAtMs && endedAtMs && formatSeconds((endedAtMs - startedAtMs) / 1000);
  const facts = [
    table && `From ${table.name}, last changed ${isoOf(table.changedAtMs).slice(0, 10)}`,
    startedAtMs && `Started ${isoOf(startedAtMs).slice(0, 16).replace('T', ' ')} UTC`,
    length && `deployed for ${length}${hostKinds ? ` on ${hostKinds.join(' and ')} hosts` : ''}`,
    hostName && `worker ${hostName}${hardware ? ` (${hardware})` : ''}`,
    version && `Sonde ${version}`,
    drawnBy && drawnBy !== version && `drawn by Sonde ${drawnBy}`,
  ];
  return facts.filter(Boolean).join(' · ');
}

function isoOf(timeMs: number): string {
  return new Date(timeMs).toISOString();
}

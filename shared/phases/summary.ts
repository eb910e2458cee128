import type { Fingerprint, Pairing, Phase, PhaseFindings } from '../study/phases';
import { counted, formatNumber, formatPercent, formatSeconds } from '../text/quantities';

const MOST_COLUMNS = 6;
const MOST_TRACES = 5;
const MOST_PAIRINGS = 3;
const MOST_SUCCESSORS = 2;

/** The account of the phases for a terminal. It has no warnings, and no newline at the end. */
export function summarisePhases(findings: PhaseFindings): string {
  const heading = `${describePhaseCount(findings)} (${findings.method})`;
  const sections = [
    [heading],
    ...findings.phases.map((phase) => phaseLines(phase, findings)),
    fingerprintLines(findings),
    pairingLines(findings),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

export function describePhaseCount({ phases, rowCount, traceCount }: PhaseFindings): string {
  return `${counted(phases.length, 'phase')} in ${counted(rowCount, 'row')} of ${counted(traceCount, 'trace')}`;
}

/** A length of time, which is a number of rows where the traces have no clock. */
export function formatLength(length: number, { countsRows }: Pick<PhaseFindings, 'countsRows'>): string {
  return countsRows ? counted(Math.round(length), 'row') : formatSeconds(length);
}

/** "; then idle (80%) or cpu-heavy (20%)", or nothing for a phase that no other follows. */
export function describeSuccessors(
  transitions: Phase['transitions'],
  nameOf: (phase: string) => string = String,
): string {
  const successors = Object.entries(transitions)
    .sort(([, left], [, right]) => right - left)
    .slice(0, MOST_SUCCESSORS)
    .map(([next, probability]) => `${nameOf(next)} (${formatPercent(probability)})`);
  return successors.length > 0 ? `; then ${successors.join(' or ')}` : '';
}

export function describePairing({ traces, contention }: Pairing): string {
  return `${traces.join(' and ')} (contention ${formatPercent(contention)})`;
}

function phaseLines(
  { name, share, visits, meanSeconds, usage, transitions }: Phase,
  findings: PhaseFindings,
): string[] {
  const shown = usage.slice(0, MOST_COLUMNS);
  const width = Math.max(...shown.map(({ column }) => column.length));
  return [
    `${name}: ${formatPercent(share)} of the time, ${counted(visits, 'visit')} of about ${formatLength(meanSeconds, findings)}${describeSuccessors(transitions)}`,
    ...shown.map(
      ({ column, mean, deviation, peak }) =>
        `  ${column.padEnd(width)}  ${formatNumber(mean)} ± ${formatNumber(deviation)}, peak ${formatNumber(peak)}`,
    ),
  ];
}

function fingerprintLines({ fingerprints, phases, traceCount }: PhaseFindings): string[] {
  if (fingerprints.length < 2 || phases.length < 2) return [];
  const shown = fingerprints.slice(0, MOST_TRACES);
  const more = traceCount > shown.length ? [`  and ${traceCount - shown.length} more, in phase-model.json`] : [];
  return ['Fingerprints', ...shown.map((fingerprint) => fingerprintLine(fingerprint, phases)), ...more];
}

function fingerprintLine({ trace, shares, neighbours }: Fingerprint, phases: readonly Phase[]): string {
  const parts = phases.flatMap(({ name }, at) => (shares[at] > 0 ? [`${formatPercent(shares[at])} ${name}`] : []));
  return `  ${trace}: ${parts.join(', ')}; nearest ${neighbours[0].trace}`;
}

function pairingLines({ pairings }: PhaseFindings): string[] {
  const lines = pairings.slice(0, MOST_PAIRINGS).map((pairing) => `  ${describePairing(pairing)}`);
  return lines.length > 0 ? ['Would share a host well', ...lines] : [];
}

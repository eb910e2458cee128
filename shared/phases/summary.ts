import type { PhasesResult } from '../contracts/phases';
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

/** The end of a study's summary: each phase with what limits it, and what changes the time in each. */
export function summariseStudyPhases({ phases, limit, change, effects }: PhasesResult): string {
  const shares = phases.map(({ name, share }) => `${name} ${formatPercent(share)}`);
  const width = Math.max(...phases.map(({ name }) => name.length));
  const lines = [
    ...phases.flatMap((phase) => (phase.limit ? `${phase.name.padEnd(width)}  ${phase.limit.text}` : [])),
    // With one component the lines of the phases have said it all.
    ...(limit?.component && phases.length > 1 ? [`The measured step: ${limit.text}`] : []),
    ...(change ? [change.text] : []),
    ...effects.map(({ text }) => text),
  ];
  return [`Phases: ${shares.join(', ')}`, ...lines.map((line) => `  ${line}`)].join('\n');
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
  { name, share, visits, meanSeconds, usage, transitions, limit }: Phase,
  findings: PhaseFindings,
): string[] {
  const shown = usage.slice(0, MOST_COLUMNS);
  const width = Math.max(...shown.map(({ column }) => column.length));
  return [
    `${name}: ${formatPercent(share)} of the time, ${counted(visits, 'visit')} of about ${formatLength(meanSeconds, findings)}${describeSuccessors(transitions)}`,
    ...(limit ? [`  ${limit.text}`] : []),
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

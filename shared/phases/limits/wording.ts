import { extent, sum } from '../../numerics/statistics';
import { groupBy } from '../../numerics/vectors';
import type { Limit, LimitKind } from '../../study/phases';
import { formatNumber, formatPercent } from '../../text/quantities';
import type { Observation } from './deployment';
import { COMPUTING, type Finding } from './judge';

/** A limit that held for less of the time than this is not mentioned. */
const WORTH_MENTIONING = 0.2;
/** Time in the kernel is told beside the wait for the disk from this part of the time on. */
const LEAST_TOLD = 0.1;
/** Lifting a limit that holds for this part of the time can make it 1.5 times as fast. */
export const WORTH_ADVICE = 1 / 3;
/** From this part of the processor time that it asked for, what neighbours took is mentioned. */
export const NOTABLE_LOSS = 0.2;
/** A replica that hardly runs loses nothing that matters, whatever part of its processor time that is. */
const LEAST_LOST_CORES = 0.1;
/** Advice is given only where this part of the limit's time supports it. */
const AGREEMENT = 0.8;

/** The findings of one kind and one holder. Their shares are of all the time. */
interface Group {
  readonly share: number;
  readonly findings: readonly Finding[];
}

/** Sums up periods, which may be of many configurations. */
export function limitOf(observations: readonly Observation[]): Limit {
  const seconds = sum(observations.map((observation) => observation.seconds));
  const found = observations.flatMap((observation) =>
    observation.findings
      .filter(({ kind }) => kind !== 'unknown')
      .map((finding) => ({ ...finding, share: (finding.share * observation.seconds) / seconds })),
  );
  const findings = isPlain(found) ? found : found.map(asComputing);
  const [first, second] = groupsOf(findings, identityOf).filter(({ share }) => share >= WORTH_MENTIONING);
  const main = first?.share >= 0.5 ? first : undefined;
  const wantsCores = main && agreedOn(main, 'wantsCores');
  const isBusy = lostShareOf(observations) >= NOTABLE_LOSS;
  // One limit may well hold throughout the time that the readings leave unexplained.
  const sentences =
    first && shareOf(findings) >= 0.5
      ? [
          describeFirst(first, isBusy),
          adviceFor(first, isBusy),
          second && describeSecond(second),
          second && adviceFor(second, isBusy),
        ]
      : ['The readings do not show what limits it.'];
  const byKind = groupsOf(findings, ({ kind }) => kind).map((group) => [group.findings[0].kind, group.share]);
  const component = main?.findings[0].component;
  return {
    kind: main?.findings[0].kind ?? 'unknown',
    shares: { ...Object.fromEntries(byKind), unknown: Math.max(0, 1 - shareOf(findings)) },
    ...(component !== undefined && { component }),
    ...(wantsCores !== undefined && { wantsCores }),
    text: sentences.filter(Boolean).join(' '),
  };
}

export function lostShareOf(observations: readonly Observation[]): number {
  const lost = sum(observations.map(({ lostSeconds }) => lostSeconds));
  const asked = lost + sum(observations.map(({ usedSeconds }) => usedSeconds));
  return lost >= LEAST_LOST_CORES * sum(observations.map(({ seconds }) => seconds)) ? lost / asked || 0 : 0;
}

function identityOf(finding: Finding): string {
  return `${finding.kind} ${holderOf(finding)}`;
}

/** Whether threads or cores account for enough of the time to be named. If not, it is all told as computing. */
function isPlain(findings: readonly Finding[]): boolean {
  const computing = findings.filter(({ kind }) => COMPUTING.includes(kind));
  const [first, second] = groupsOf(computing, identityOf);
  const isSharp = (group: Group | undefined, least: number): boolean =>
    group !== undefined && group.findings[0].kind !== 'cpu' && group.share >= least;
  return isSharp(first, 0.5) || (isSharp(first, WORTH_MENTIONING) && isSharp(second, WORTH_MENTIONING));
}

function asComputing(finding: Finding): Finding {
  return COMPUTING.includes(finding.kind) ? { ...finding, kind: 'cpu' } : finding;
}

function shareOf(findings: readonly Finding[]): number {
  return sum(findings.map(({ share }) => share));
}

/** The largest first. */
function groupsOf(findings: readonly Finding[], keyOf: (finding: Finding) => unknown): Group[] {
  return [...groupBy(findings, keyOf).values()]
    .map((members) => ({ share: shareOf(members), findings: members }))
    .sort((left, right) => right.share - left.share);
}

function agreedOn<Key extends keyof Finding>({ share, findings }: Group, key: Key): Finding[Key] | undefined {
  const [commonest] = groupsOf(findings, (finding) => finding[key]);
  return commonest.share >= AGREEMENT * share ? commonest.findings[0][key] : undefined;
}

function holderOf({ kind, part, component, isOfMachine }: Finding): string {
  if (isOfMachine) return component === undefined ? 'The machine' : `The machine of ${component}`;
  if (kind !== 'thread' || !part) return component === undefined ? 'It' : `Component ${component}`;
  return part === 'step' ? 'The measured step' : `A service${component === undefined ? '' : ` of ${component}`}`;
}

function describeFirst(group: Group, isBusy: boolean): string {
  const isLeft = isBusy && group.findings[0].kind !== 'neighbours';
  return describe(group, (percent) => `${percent} of the time${isLeft ? ' that other programs left it' : ''}`);
}

function describeSecond(group: Group): string {
  return describe(group, (percent) => `another ${percent}`);
}

function describe(group: Group, timeOf: (percent: string) => string): string {
  const inKernel = sum(group.findings.map(({ share, kernelPart = 0 }) => share * kernelPart));
  const ending = inKernel >= LEAST_TOLD ? `, and in the kernel between those waits for ${formatPercent(inKernel)}` : '';
  return `${holderOf(group.findings[0])} is ${stateOf(group)} for ${timeOf(formatPercent(group.share - inKernel))}${ending}.`;
}

function stateOf(group: Group): string {
  const sizes = (one: string, many: string): string => describeSizes(group, one, many);
  const states: Record<LimitKind, () => string> = {
    cores: () =>
      `${agreedOn(group, 'isReached') ? 'at its limit of' : 'ready to use all of its'} ${sizes('1 core', 'cores')}`,
    thread: () => `held to ${sizes('one busy thread', 'busy threads')}`,
    cpu: () => 'computing',
    disk: () => 'waiting for the disk',
    memory: () => `rereading what does not fit in its ${sizes('1 MB', 'MB')} of memory`,
    waiting: () => 'asleep',
    neighbours: () => 'waiting for processors that other programs hold',
    unknown: () => '',
  };
  return states[group.findings[0].kind]();
}

/** "2 cores", or "0.5 to 2 cores" where configurations differ. A size that hardly ever held is left out. */
function describeSizes({ share, findings }: Group, one: string, many: string): string {
  const bySize = groupsOf(findings, ({ size = 0 }) => formatNumber(size));
  const usual = bySize.filter((group) => group.share >= (WORTH_MENTIONING * share) / bySize.length);
  const [least, most] = extent(usual.map((group) => group.findings[0].size ?? 0)).map(formatNumber);
  if (least !== most) return `${least} to ${most} ${many}`;
  return most === '1' ? one : `${most} ${many}`;
}

const ADVICE: Readonly<Partial<Record<LimitKind, string>>> = {
  cores: 'More cores will help only if it has the threads to use them.',
  thread: 'More cores will not speed that up.',
  disk: 'A faster disk, or fewer syncs and reads, should help.',
  memory: 'More memory should help.',
  waiting: 'It waits for something that Sonde does not see, such as a reply, a timer or a lock.',
};

function adviceFor(group: Group, isBusy: boolean): string | undefined {
  const [{ kind }] = group.findings;
  // Every program computes, so that calls for advice only where it is the main limit.
  if (group.share < (kind === 'cpu' ? 0.5 : WORTH_ADVICE)) return undefined;
  const wantsCores = agreedOn(group, 'wantsCores');
  if (wantsCores) return 'More cores should help.';
  if (kind === 'cpu') return adviceOnComputing(wantsCores, isBusy);
  // More of what it could not get in the first place may be of no use.
  return kind === 'cores' && !agreedOn(group, 'isReached') ? undefined : ADVICE[kind];
}

function adviceOnComputing(wantsCores: false | undefined, isBusy: boolean): string {
  if (wantsCores === false) return 'It does not fill the cores that it has, so more will not help.';
  return isBusy
    ? 'Less work should help; try a quieter machine to learn whether more cores would.'
    : 'Less work should help; the readings do not show whether more cores would.';
}

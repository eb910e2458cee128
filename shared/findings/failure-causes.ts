import { errorLineOf } from '../errors';
import { isInside } from '../models/failure-search';
import { groupBy } from '../numerics/vectors';
import { configurationKey, describeConfiguration, valueIn } from '../space/dimension';
import type { SpaceDefinition } from '../space/space';
import type { FailureCause } from '../study/failure-cause';
import type { FailureRegion } from '../study/findings';
import { type Failure, isConclusive, isCutOff, type Sample } from '../study/sample';
import { withoutFolders } from '../text/paths';
import { counted, formatNumber } from '../text/quantities';
import { listed } from '../text/wording';
import { failureRegionsOf, type PlacedPart, placeFailures } from './failure-regions';

/** These keep the workflow's result small. */
const MOST_CAUSES = 8;
const MOST_QUOTED_CHARACTERS = 200;
/** A few configurations share many settings by chance, and a long list of them would mislead. */
const MOST_SHARED_SETTINGS = 3;
/** A shell gives this, plus the signal's number, for a process that was killed. */
const KILLED_STATUS = 128;

const VERBS: Readonly<Record<FailureCause['status'], string>> = {
  failed: 'failed',
  infeasible: 'could not run',
  timeout: 'timed out',
};

export type Gist = Pick<FailureCause, 'what' | 'error'>;

/** A failure's first line is Sonde's own, and the rest is the end of what the step printed. */
export function gistOf({ message }: Pick<Failure, 'message'>): Gist {
  const [first, ...output] = message.trim().split(/[\r\n]+/);
  const error = errorLineOf(output);
  return { what: quotable(first).replace(/[.:]$/, '') || undefined, error: error && quotable(error) };
}

/** On one line: `main.run exited with status 1: "out of memory"`. */
export function describeFailure(failure: Pick<Failure, 'message'>): string {
  const { what = '', error } = gistOf(failure);
  return error ? `${what}: "${error}"` : what;
}

function quotable(line: string): string {
  const text = withoutFolders(line.replace(/\p{Cc}\[[\d;]*[A-Za-z]/gu, '').replace(/\p{Cc}/gu, ' ')).trim();
  return text.length > MOST_QUOTED_CHARACTERS ? `${text.slice(0, MOST_QUOTED_CHARACTERS)}…` : text;
}

interface Failures {
  readonly failureRegions?: FailureRegion[];
  /** The commonest first. Absent when every deployment ended `ok`. */
  readonly failureCauses?: FailureCause[];
}

/** Why deployments did not end `ok`, and where they lie. */
export function failuresOf(space: SpaceDefinition, samples: readonly Sample[]): Failures {
  const byStatus = placeFailures(space, samples);
  const ran = samples.filter(({ status }) => status === 'ok');
  const failed = samples.filter((sample) => sample.status !== 'ok' && !isCutOff(sample));
  const all = [...groupBy(failed, causeKeyOf).values()].sort((left, right) => right.length - left.length);
  const named = all.slice(0, MOST_CAUSES);
  const partsOf = (group: readonly Sample[]): PlacedPart[] => {
    const rivals = named.filter(([{ status }]) => status === group[0].status).length;
    const own = rivals > 1 ? placeFailures(space, [...ran, ...group], rivals) : [];
    if (own.length > 0) return own;
    // A cause that is too rare to be placed by itself may lie where others of its status do.
    const holds = (part: PlacedPart): boolean => group.some(({ configuration }) => isInside(part, configuration));
    return byStatus.filter((part) => part.status === group[0].status && holds(part));
  };
  const causes = named.map((group) => causeOf(group, placeOf(samples, group, partsOf(group))));
  const rare = [...groupBy(all.slice(MOST_CAUSES).flat(), ({ status }) => status).values()].map((group) => {
    const status = group[0].status as FailureCause['status'];
    const detail = `${counted(group.length, 'more deployment')} ${VERBS[status]}. The report lists each.`;
    return { status, deployments: group.length, what: 'Other causes', detail };
  });
  return {
    failureRegions: failureRegionsOf(space, samples, byStatus),
    failureCauses: causes.length > 0 ? [...causes, ...rare] : undefined,
  };
}

/** How often a step was tried is no part of why it failed. */
function causeGistOf(failure: Failure): Gist {
  const { what, error } = gistOf(failure);
  return { what: what?.replace(/, after \d+ attempts$| \(not retried: .*$/, ''), error };
}

/** A step that was stopped from outside printed whatever it had got to, so its output is no part of the cause. */
function causeKeyOf({ status, failure }: Sample): string {
  if (!failure) return status;
  const { what, error } = causeGistOf(failure);
  const wasStopped = status === 'timeout' || Number(failure.exitStatus) > KILLED_STATUS;
  return JSON.stringify([status, failure.exitStatus, failure.isTransient, shapeOf(what), wasStopped || shapeOf(error)]);
}

/** Sizes, times, ids and replicas' numbers differ between deployments that failed in the same way. */
export function shapeOf(text = ''): string {
  return text.replace(/\b[\da-f]{8,}\b|(0x)?\d[\da-f.,]*/gi, '#');
}

interface Place {
  readonly where?: string;
  readonly basis: string;
}

function causeOf(group: readonly Sample[], { where, basis }: Place): FailureCause {
  const status = group[0].status as FailureCause['status'];
  const gists = group.map(({ failure }): Gist => (failure ? causeGistOf(failure) : {}));
  const [{ what, error: first }] = gists;
  const error = gists.every((gist) => shapeOf(gist.error) === shapeOf(first)) ? first : undefined;
  const varies = gists.some((gist) => gist.what !== what || (error && gist.error !== error));
  const seen = error ? `: ${what}` : '';
  const detail = `${counted(group.length, 'deployment')} ${VERBS[status]}${seen}${varies ? ' (the numbers in the message vary)' : ''}. ${basis}`;
  return { status, deployments: group.length, what, error, where, detail };
}

function placeOf(samples: readonly Sample[], group: readonly Sample[], parts: readonly PlacedPart[]): Place {
  if (!isConclusive(group[0])) return { basis: 'The fault was a passing one, and is not held against any setting.' };
  const ran = samples.filter(({ status }) => status === 'ok');
  if (ran.length === 0) return { basis: 'Nothing ran, so no setting can be blamed.' };
  if (parts.length === 0) return { basis: describeUnplaced(samples, group) };
  const isThere = ({ configuration }: Sample): boolean => parts.some((part) => isInside(part, configuration));
  const [tried, failed, ok] = [samples.filter(isConclusive), group, ran].map((each) => distinct(each.filter(isThere)));
  const elsewhere = group.filter((sample) => !isThere(sample)).length;
  const tally = `Of ${counted(tried, 'configuration')} tried there, ${failed === tried ? 'all' : formatNumber(failed)} ended this way`;
  const others = failed === tried && ok === 0 ? '' : `, and ${ok === 0 ? 'none' : formatNumber(ok)} ran`;
  return {
    where: parts.map(({ words }) => words).join(', or '),
    basis: `${tally}${others}.${elsewhere > 0 ? ` ${counted(elsewhere, 'deployment')} did so elsewhere.` : ''}`,
  };
}

function distinct(samples: readonly Sample[]): number {
  return new Set(samples.map(({ configuration }) => configurationKey(configuration))).size;
}

function describeUnplaced(samples: readonly Sample[], group: readonly Sample[]): string {
  const hold = (among: readonly Sample[], name: string): boolean =>
    among.every(({ configuration }) => valueIn(configuration, name) === group[0].configuration[name]);
  const shared = Object.entries(group[0].configuration)
    .filter(([name]) => hold(group, name) && !hold(samples, name))
    .map(([name, value]) => describeConfiguration({ [name]: value }));
  if (distinct(group) === 1 && shared.length > 0) return `That was at ${listed(shared, ' ')}.`;
  const hint = shared.length > 0 && shared.length <= MOST_SHARED_SETTINGS;
  return `The samples do not show which settings are to blame${hint ? `, though these all have ${shared.join(' ')}` : ''}.`;
}

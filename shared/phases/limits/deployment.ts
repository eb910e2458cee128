import { sum } from '../../numerics/statistics';
import type { LimitKind } from '../../study/phases';
import { COMPUTING, type Finding, judge, lostCores, WORKING_SHARE } from './judge';
import { type Period, type ReplicaTrace, type Run, together, type Use, useOf, wholeOf } from './use';

/** What held one replica back during a period. */
export interface Observation {
  readonly seconds: number;
  readonly findings: readonly Finding[];
  /** The processor seconds that the replica at the limit used, and those that neighbours kept from it. */
  readonly usedSeconds: number;
  readonly lostSeconds: number;
  /** The part of the period in which the measured step's own processors were the limit, while services served it. */
  readonly stepBoundShare: number;
}

interface Judged {
  readonly replica: ReplicaTrace;
  readonly use: Use;
  readonly siblingCores: number;
  readonly findings: readonly Finding[];
}

/** A replica that has run out of one of these is a surer limit than a busy thread. */
const EXHAUSTED: readonly LimitKind[] = ['cores', 'memory', 'disk'];
/** Of replicas that take turns, one sets the pace if it does this part of the work. */
const MOST_OF_THE_WORK = 0.6;

/** Looks at one run of a deployment. A replica that waits is explained by whichever other one is at its limit. */
export class RunObserver {
  private readonly diskUsers: ReadonlySet<ReplicaTrace>;

  constructor(private readonly run: Run) {
    this.diskUsers = new Set(
      run.filter(({ trace }) => {
        // Without pressure readings nothing is ruled out, since cgroups of version 1 often count no traffic.
        const { readMb, writtenMb, diskStall } = useOf(trace, wholeOf(trace));
        return readMb + writtenMb + diskStall !== 0;
      }),
    );
  }

  observe(subject: ReplicaTrace, period: Period): Observation {
    const all = this.judgeAll(period);
    const own = all[this.run.indexOf(subject)];
    const { findings, use, siblingCores } = all.length === 1 ? own : explain(own, all);
    const seconds = period.toSeconds - period.fromSeconds;
    const isServed = all.some((other) => !other.replica.isMeasured && other.use.cpu >= WORKING_SHARE * own.use.cpu);
    const isStepBound = ({ kind, part, component }: Finding): boolean =>
      (kind === 'cores' || kind === 'thread') &&
      (all.length === 1 || component === subject.component) &&
      (part ? part === 'step' : isServed);
    return {
      seconds,
      findings,
      usedSeconds: seconds * (use.cpu || 0),
      lostSeconds: seconds * lostCores(use, siblingCores),
      stepBoundShare: subject.isMeasured ? sum(findings.filter(isStepBound).map(({ share }) => share)) : 0,
    };
  }

  private judgeAll(period: Period): Judged[] {
    const uses = this.run.map(({ trace }) => useOf(trace, period));
    const sharedCores = sum(uses.map(({ cpu }, at) => (this.run[at].sharesMachine && cpu) || 0));
    return this.run.map((replica, at) => {
      const use = uses[at];
      const siblingCores = replica.sharesMachine ? sharedCores - (use.cpu || 0) : 0;
      const isOfMachine = replica.trace.columns.some(
        ({ name, isMachineWide }) => name === 'cpu_cores' && isMachineWide,
      );
      const findings = judge(use, { siblingCores, usesDisk: this.diskUsers.has(replica) }).map((finding) => ({
        ...finding,
        isOfMachine,
      }));
      return { replica, use, siblingCores, findings };
    });
  }
}

/** The replica that best explains this one's pace, which may be itself, or all those of its machine as one. */
function explain(own: Judged, all: readonly Judged[]): Judged {
  const busiestFirst = all.toSorted((left, right) => (right.use.thread || 0) - (left.use.thread || 0));
  const isExhausted = ({ findings }: Judged): boolean => holds(findings, EXHAUSTED) && findings[0].isReached !== false;
  if (isExhausted(own)) return named(own);
  const exhausted = holds(own.findings, ['thread']) ? undefined : busiestFirst.find(isExhausted);
  if (exhausted) return named(exhausted);

  const sharers = all.filter(({ replica, findings }) => replica.sharesMachine && findings.length > 0);
  const use = sharers.length > 1 ? together(sharers.map((sharer) => sharer.use)) : undefined;
  const ofMachine = use ? judge(use, { siblingCores: 0, usesDisk: true }) : [];
  if (use && holds(ofMachine, ['cores']))
    return { ...own, use, siblingCores: 0, findings: [{ ...ofMachine[0], isOfMachine: true }] };
  const computing = busiestFirst.find(({ findings }) => holds(findings, COMPUTING));
  if (computing) return named(computing);
  const leader = use && sharers.find((sharer) => sharer.use.cpu >= MOST_OF_THE_WORK * use.cpu);
  return named(leader && holds(ofMachine, ['thread']) ? { ...leader, findings: [ofMachine[0]] } : own);
}

/** Only the measured replica has a step to tell its services from. */
function named(judged: Judged): Judged {
  const { component, isMeasured } = judged.replica;
  const findings = judged.findings.map((each) => ({ ...each, component, part: isMeasured ? each.part : undefined }));
  return { ...judged, findings };
}

function holds([first]: readonly Finding[], kinds: readonly LimitKind[]): boolean {
  return first !== undefined && first.share >= 0.5 && kinds.includes(first.kind);
}

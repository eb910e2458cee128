import { sum } from '../../numerics/statistics';
import type { LimitKind } from '../../study/phases';
import { COMPUTING, type Finding, judge, lostCores, WORKING_SHARE } from './judge';
import { type Period, type ReplicaTrace, type Run, together, type Use, useOf, wholeOf } from './use';

/** What held one replica back during a period. */
export interface Observation {
  readonly seconds: number;
  readonly findings: readonly Finding[];
  /** The processor seconds that the replica used, and those that neighbours kept from it. */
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
        const { readMb, writtenMb } = useOf(trace, wholeOf(trace));
        return readMb + writtenMb > 0;
      }),
    );
  }

  observe(subject: ReplicaTrace, period: Period): Observation {
    const all = this.judgeAll(period);
    const own = all[this.run.indexOf(subject)];
    const findings = all.length === 1 ? own.findings : this.explain(own, all);
    const seconds = period.toSeconds - period.fromSeconds;
    const isServed = all.some(({ replica, use }) => !replica.isMeasured && use.cpu >= WORKING_SHARE * own.use.cpu);
    const isStepBound = ({ kind, part, component, isOfMachine }: Finding): boolean =>
      (kind === 'cores' || kind === 'thread') &&
      !isOfMachine &&
      (component ?? subject.component) === subject.component &&
      (part ? part === 'step' : isServed);
    return {
      seconds,
      findings,
      usedSeconds: seconds * (own.use.cpu || 0),
      lostSeconds: seconds * lostCores(own.use, own.siblingCores),
      stepBoundShare: subject.isMeasured ? sum(findings.filter(isStepBound).map(({ share }) => share)) : 0,
    };
  }

  private judgeAll(period: Period): Judged[] {
    const uses = this.run.map(({ trace }) => useOf(trace, period));
    const sharedCores = sum(uses.map(({ cpu }, at) => (this.run[at].sharesMachine && cpu) || 0));
    return this.run.map((replica, at) => {
      const use = uses[at];
      const siblingCores = replica.sharesMachine ? sharedCores - (use.cpu || 0) : 0;
      const findings = judge(use, { siblingCores, usesDisk: this.diskUsers.has(replica) });
      return { replica, use, siblingCores, findings };
    });
  }

  private explain(own: Judged, all: readonly Judged[]): readonly Finding[] {
    const named = ({ replica, findings }: Judged): Finding[] =>
      findings.map((finding) => ({
        ...finding,
        component: replica.component,
        part: replica.isMeasured ? finding.part : undefined,
      }));
    const busiestFirst = all.toSorted((left, right) => (right.use.thread || 0) - (left.use.thread || 0));
    const isExhausted = ({ findings }: Judged): boolean =>
      holds(findings, EXHAUSTED) && findings[0].isReached !== false;
    if (isExhausted(own)) return named(own);
    const exhausted = holds(own.findings, ['thread']) ? undefined : busiestFirst.find(isExhausted);
    if (exhausted) return named(exhausted);

    const sharers = all.filter(({ replica, findings }) => replica.sharesMachine && findings.length > 0);
    const shared = sharers.length > 1 ? together(sharers.map(({ use }) => use)) : undefined;
    const ofMachine = shared ? judge(shared, { siblingCores: 0, usesDisk: true }) : [];
    if (holds(ofMachine, ['cores'])) return [{ ...ofMachine[0], isOfMachine: true }];
    const computing = busiestFirst.find(({ findings }) => holds(findings, COMPUTING));
    if (computing) return named(computing);
    const leader = shared && sharers.find(({ use }) => use.cpu >= MOST_OF_THE_WORK * shared.cpu);
    return named(leader && holds(ofMachine, ['thread']) ? { ...leader, findings: [ofMachine[0]] } : own);
  }
}

function holds([first]: readonly Finding[], kinds: readonly LimitKind[]): boolean {
  return first !== undefined && first.share >= 0.5 && kinds.includes(first.kind);
}

import fs from 'node:fs';
import path from 'node:path';
import { openStore } from '../../activities/store/open';
import { extent, mean } from '../../shared/numerics/statistics';
import type { StoredSample } from '../../shared/study/sample';
import { Rig, withScratchFolder } from '../rig';

const BUDGET = 2000;
const LOUD_BYTES = 50_000_000;

export interface LongStudy {
  /** From the start of one deployment to the start of the next in its round, which leaves out the fitting between rounds. */
  readonly firstTenthMs: number;
  readonly lastTenthMs: number;
  readonly workerPeakMb: number;
  readonly totalSeconds: number;
  readonly longestHistoryEvents: number;
  readonly loudLogCharacters: number;
}

const side = { min: 1, max: 30 };
const study = {
  space: { a: side, b: side, c: side },
  include: [{ a: 1, b: 1, c: 1 }],
  budget: BUDGET,
  metrics: ['score'],
  run: `[ "$a.$b.$c" != 1.1.1 ] || head -c ${LOUD_BYTES} /dev/zero | tr '\\0' x\necho "score=$((a * a + 7 * b + 300 / c))" >> "$SONDE_METRICS"`,
};

/** A study of 2,000 deployments, the first of which prints 50 MB. */
export function measureLongStudy(): Promise<LongStudy> {
  return withScratchFolder((folder) =>
    Rig.use(path.join(folder, 'home'), async (rig, sonde) => {
      const startedAtMs = Date.now();
      const { counts } = await (await sonde.start({ study }, { id: 'long' })).result();
      if (counts.ok !== BUDGET) throw new Error(`The long study ended with ${JSON.stringify(counts)}.`);
      const totalSeconds = (Date.now() - startedAtMs) / 1000;
      const peakKb = fs.readFileSync(`/proc/${rig.workerPid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)?.[1];
      const store = await openStore(rig);
      const [samples, [loudLog]] = await Promise.all([store.samples.list('long'), store.logs.list('long')]).finally(
        () => store.close(),
      );
      const lengths: number[] = [];
      for await (const run of sonde.client.workflow.list({ query: 'WorkflowId = "long"' }))
        lengths.push(run.historyLength);
      return {
        firstTenthMs: meanStrideMs(samples.slice(1, BUDGET / 10)),
        lastTenthMs: meanStrideMs(samples.slice(-BUDGET / 10)),
        workerPeakMb: Number(peakKb) / 1024,
        totalSeconds,
        longestHistoryEvents: extent(lengths)[1],
        loudLogCharacters: loudLog.text.length,
      };
    }),
  );
}

function meanStrideMs(samples: readonly StoredSample[]): number {
  const startOf = ({ timeline }: StoredSample): number => timeline[0].startedAtMs;
  return mean(
    samples
      .slice(1)
      .flatMap((sample, index) =>
        sample.round === samples[index].round ? startOf(sample) - startOf(samples[index]) : [],
      ),
  );
}

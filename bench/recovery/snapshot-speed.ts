import { median } from '../../shared/numerics/statistics';
import { timeScript, withScratchHost } from '../speed/scratch-host';

const MAKE_FILES = `for folder in $(seq 10); do
  mkdir "$folder"
  head -c 10000000 /dev/urandom | split -b 100000 - "$folder/"
done`;

export interface SnapshotSpeed {
  /** The first snapshot, which has nothing to build on. */
  readonly firstMs: number;
  /** Medians. */
  readonly unchangedMs: number;
  readonly copyMs: number;
}

/** A snapshot of an unchanged folder of 1,000 files and 100 MB, beside `cp -a` of it, in alternate runs. */
export function measureSnapshotSpeed(runs = 9): Promise<SnapshotSpeed> {
  return withScratchHost(async (host, folder) => {
    const timeSnapshot = async (id: string): Promise<number> => {
      const startMs = performance.now();
      await host.snapshot(id);
      return performance.now() - startMs;
    };
    await timeScript(host, MAKE_FILES);
    const firstMs = await timeSnapshot('first');
    const snapshotsMs: number[] = [];
    const copiesMs: number[] = [];
    for (let run = 0; run < runs; run++) {
      copiesMs.push(1000 * (await timeScript(host, 'cp -a . "$folder/copy"', { folder })));
      await timeScript(host, 'rm -r "$folder/copy"', { folder });
      snapshotsMs.push(await timeSnapshot(`unchanged-${run}`));
    }
    return { firstMs, unchangedMs: median(snapshotsMs), copyMs: median(copiesMs) };
  });
}

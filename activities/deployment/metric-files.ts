import { formatBytes, LIMITS } from '../../shared/limits';
import type { Metric } from '../../shared/study/study';
import type { Host } from '../hosts/host';

/** What the scripts below exit with, and what that says of the file. */
const REFUSALS = new Map([
  [3, "does not exist. The measured step must write it in the replica's folder, where it starts"],
  [4, "is a link that leads outside the replica's folder. Have the step copy it there"],
  [5, 'is left from before this run. The measured step must write it every time'],
  [6, `is over ${formatBytes(LIMITS.metricSourceBytes)}. Have the step write a smaller one`],
]);

const FIND = `[ -f "./$FILE" ] || exit 3
real=$(readlink -f "./$FILE")
case $real in "$(pwd -P)"/*) ;; *) exit 4 ;; esac`;

const BACKDATE = `${FIND}
touch -c -t 200001010000 "$real"`;

const READ = `${FIND}
[ -z "$(find "$real" -mtime +7000)" ] || exit 5
[ $(($(wc -c < "$real"))) -le ${LIMITS.metricSourceBytes} ] || exit 6
cat "$real"`;

/** The files that metrics come from. Jobs read them, so that every kind of host does it alike, with a step's own rights. */
export class MetricFiles {
  readonly names: readonly string[];

  constructor(
    metrics: readonly Metric[],
    private readonly host: Host,
    private readonly signal: AbortSignal,
  ) {
    this.names = [...new Set(metrics.flatMap(({ file }) => file ?? []))];
  }

  /** Gives each file an old date before a run, so that one which the run does not write is not taken for its result. */
  async backdate(): Promise<void> {
    for (const name of this.names) await this.run(BACKDATE, name);
  }

  /** The reason follows the file's name. */
  async read(name: string): Promise<{ readonly text: string } | { readonly reason: string }> {
    const { exitStatus, stdout, stderr } = await this.run(READ, name);
    if (exitStatus === 0) return { text: stdout };
    return { reason: REFUSALS.get(exitStatus) ?? `cannot be read: ${stderr.trim()}` };
  }

  private async run(command: string, name: string): Promise<{ exitStatus: number; stdout: string; stderr: string }> {
    const printed = { stdout: '', stderr: '' };
    const onOutput = (stream: 'stdout' | 'stderr', text: string): void => {
      printed[stream] += text;
    };
    const job = { id: 'sonde.metric-file', command, env: { FILE: name } };
    const { exitStatus } = await this.host.run(job, { signal: this.signal, onOutput });
    return { exitStatus, ...printed };
  }
}

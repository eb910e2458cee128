import { readAssignments } from '../../shared/deployment/assignments';
import type { Secrets } from '../../shared/deployment/secrets';
import { messageOf } from '../../shared/errors';
import type { Host, Job } from '../hosts/host';
import type { HostReading } from './timeline';

const JOB_ID = 'sonde.telemetry';
const TIMEOUT_MS = 30_000;
const LONGEST_OUTPUT = 2 ** 16;
const LONGEST_QUOTE = 200;
const MOST_COLUMNS = 64;

/** `telemetry.run`: the user's own command, whose `name=value` lines become columns. */
export class ColumnCommand {
  private readonly job: Job;
  private readonly names = new Set<string>();
  private running?: Promise<void>;

  constructor(
    private readonly host: Host,
    job: Omit<Job, 'id'>,
    private readonly secrets: Secrets,
    private readonly report: (problem: string) => void,
  ) {
    this.job = { ...job, id: JOB_ID };
  }

  /** Fills in the reading when the command has finished. While it is still busy with an earlier one, this has none. */
  fill(reading: HostReading, signal: AbortSignal): void {
    this.running ??= this.read(signal)
      .then((printed) => {
        reading.printed = printed;
      })
      .catch((error) => {
        if (!signal.aborted) this.report(`telemetry.run failed: ${messageOf(error)}`);
      })
      .finally(() => {
        this.running = undefined;
      });
  }

  /** Also ends what the command left running, in this worker or in one that was killed. */
  async end(): Promise<void> {
    await this.running;
    await this.host.stop(JOB_ID).catch((error) => this.report(`telemetry.run was not stopped: ${messageOf(error)}`));
  }

  private async read(signal: AbortSignal): Promise<Map<string, number>> {
    const output = { stdout: '', stderr: '' };
    const onOutput = (stream: keyof typeof output, text: string): void => {
      if (output[stream].length < LONGEST_OUTPUT) output[stream] += text;
    };
    const { ending, exitStatus } = await this.host.run(this.job, { signal, timeoutMs: TIMEOUT_MS, onOutput });
    if (ending === 'timeout') throw new Error(`it took over ${TIMEOUT_MS / 1000} s.`);
    if (exitStatus === 0) return this.numbersIn(output.stdout);
    throw new Error(`exit status ${exitStatus}. ${this.secrets.mask(output.stderr).slice(-LONGEST_QUOTE)}`.trim());
  }

  private numbersIn(text: string): Map<string, number> {
    const numbers = new Map<string, number>();
    for (const [written, { value, line }] of readAssignments(text)) {
      const name = this.secrets.mask(line, 0, written.length);
      const isSecret = this.secrets.covers(line, line.length - value.length, line.length);
      if (this.names.size < MOST_COLUMNS) this.names.add(name);
      if (!this.names.has(name)) this.report(`telemetry.run may give ${MOST_COLUMNS} columns. The rest are left out.`);
      else if (value !== '' && !isSecret && Number.isFinite(Number(value))) numbers.set(name, Number(value));
      else this.report(`telemetry.run gave a value of ${name} that is not a number.`);
    }
    return numbers;
  }
}

import { DefaultLogger, type LogEntry, type LogLevel, makeTelemetryFilterString, Runtime } from '@temporalio/worker';

export interface RuntimeSettings {
  /** Lines of JSON on stderr, from this level up. Silent when not given. */
  readonly logLevel?: LogLevel;
  /** HOST:PORT on which Prometheus can read `/metrics`. */
  readonly metricsAddress?: string;
}

/** Once for each process, before its first worker. */
export function installRuntime({ logLevel, metricsAddress }: RuntimeSettings): void {
  Runtime.install({
    logger: new DefaultLogger(logLevel ?? 'ERROR', logLevel ? writeJsonLine : () => {}),
    // Commands handle signals themselves: a study must be torn down before its worker stops.
    shutdownSignals: [],
    telemetryOptions: {
      logging: {
        filter: makeTelemetryFilterString({ core: logLevel ? 'WARN' : 'ERROR', other: 'ERROR' }),
        forward: {},
      },
      metrics: metricsAddress === undefined ? undefined : { prometheus: { bindAddress: metricsAddress } },
    },
  });
}

function writeJsonLine({ level, message, timestampNanos, meta }: LogEntry): void {
  // Said of each worker's own queue, which is meant to have activities only.
  if (message.startsWith('No workflows registered')) return;
  const time = new Date(Number(timestampNanos / 1_000_000n)).toISOString();
  process.stderr.write(`${JSON.stringify({ time, level, message, ...meta, taskToken: undefined }, plainValue)}\n`);
}

function plainValue(_key: string, value: unknown): unknown {
  if (value instanceof Error) return value.message;
  return typeof value === 'bigint' ? String(value) : value;
}

const MIB = 1024 * 1024;

/** Set well above real use, so that a mistake is refused quickly instead of exhausting the machine. */
export const LIMITS = {
  studyFileBytes: MIB,
  /** Levels of lists and maps in a study file. */
  nesting: 32,
  yamlAliases: 1000,
  /** Of a study's text once every alias is written out. */
  expandedStudyBytes: 4 * MIB,
  studyCheckSeconds: 20,
  /** Of a study, and of a deployment with each replica's counted. It leaves room for restarts in a history of 51,200 events. */
  steps: 2000,
  /** Of one mapping in a study, such as `env`. */
  keys: 10_000,
  /** The names and values of one configuration. */
  configurationBytes: MIB / 4,
  /** What one activity hands its workflow. Temporal's own limit of 2 MiB must also hold what the workflow adds. */
  payloadBytes: 1.5 * MIB,
  dimensions: 200,
  /** The values that one dimension lists. A range is never listed, so it may have more. */
  listedValues: 10_000,
  /** Of one component. */
  replicas: 1000,
  /** Deployments of one study. */
  budget: 100_000,
  repeats: 1000,
  parallel: 256,
  /** A file that metrics are read from, and the end of stdout in which JSON is looked for. */
  metricSourceBytes: 16 * MIB,
  /** All the `files` that travel with a study, together. */
  studyFilesBytes: 64 * MIB,
  /** One script of an imported application. It travels in a variable, which Linux holds to 128 KiB. */
  auraScriptBytes: 120_000,
  modelFileBytes: 256 * MIB,
  tableFileBytes: 64 * MIB,
  tableRows: 1_000_000,
  traceFileBytes: 256 * MIB,
  /** Of a trace in CSV. */
  traceRows: 10_000_000,
  /** Of a table or a trace. In a long trace, each series is a column. */
  columns: 10_000,
  /** Rows times columns of one file's traces, the missing readings included. */
  traceReadings: 50_000_000,
  /** Of one range asked of a live Prometheus. */
  prometheusSteps: 2_000_000,
} as const;

/** "64 MiB". */
export function formatBytes(bytes: number): string {
  return bytes < MIB ? `${bytes} bytes` : `${Number((bytes / MIB).toFixed(1))} MiB`;
}

/** The size of a value as Temporal carries it. */
export function jsonBytes(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}

/** The first items that together stay within `bytes`, and at least one. */
export function firstWithin<Item>(items: readonly Item[], bytes: number): Item[] {
  let total = 0;
  return items.filter((item, index) => {
    total += jsonBytes(item);
    return index === 0 || total <= bytes;
  });
}

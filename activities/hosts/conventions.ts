// What is the same on every kind of host.

/** The exit status of a job that SIGKILL ended. */
export const KILLED_STATUS = 128 + 9;

/** How much is read from the end of SONDE_OUTPUT and of SONDE_METRICS. */
export const NAMED_LINES_BYTES = 4 * 2 ** 20;

/** How much is read from the end of a service's log. */
export const LOG_TAIL_BYTES = 2 ** 16;

// Below the range that outgoing connections draw from, so that none takes a port before its service does.
export const FIRST_PORT = 20_000;
export const END_PORT = 32_768;

/** Ids and names become file names, so they must not be able to lead anywhere else. */
export function checkedName(name: string): string {
  if (/^[\w.-]+$/.test(name) && !/^\.\.?$/.test(name)) return name;
  throw new Error(`"${name}" cannot name a host or a job: use only letters, digits, ".", "_" and "-".`);
}

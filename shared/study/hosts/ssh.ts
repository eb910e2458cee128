import { z } from 'zod';
import { secretField } from './fields';

export interface Machine {
  readonly user?: string;
  readonly host: string;
  readonly port?: number;
}

const MACHINE = /^(?:([^\s:]+)@)?(?:(\w[\w.-]*)|\[([\da-fA-F:.]+)\])(?::([1-9]\d{0,4}))?$/;
const HIGHEST_PORT = 65_535;

/** Reads `[USER@]HOST[:PORT]`, once the schema has checked it. */
export function parseMachine(text: string): Machine {
  const [, user, name, ipv6, port] = MACHINE.exec(text) ?? [];
  return { user, host: name ?? ipv6, port: port === undefined ? undefined : Number(port) };
}

const machine = z
  .string()
  .regex(MACHINE, 'must be HOST, or USER@HOST:PORT with either end left out; an IPv6 address goes in [brackets]')
  .refine((text) => (parseMachine(text).port ?? 0) <= HIGHEST_PORT, `its port must be at most ${HIGHEST_PORT}`);

const workerPath = z.string().regex(/^~?\//, 'must start with / or ~/, since it is read on the worker').optional();

/** How to log in, for every kind of host that is reached over SSH. */
export const loginFields = {
  user: z.string().min(1).optional().describe("The user to log in as; by default the worker's own"),
  port: z.int().min(1).max(HIGHEST_PORT).optional().describe('The SSH port; 22 by default'),
  key_file: workerPath.describe('A private key on the worker; by default the agent, then the usual keys in ~/.ssh'),
  key_passphrase: secretField.optional().describe("The name of the secret that holds the key's passphrase"),
  known_hosts: workerPath.describe('The file of trusted host keys on the worker; ~/.ssh/known_hosts by default'),
  jump: machine.optional().describe('A host to connect through, as [USER@]HOST[:PORT]'),
};

export const folderField = z
  .string()
  .startsWith('/', 'must be an absolute path')
  .optional()
  .describe('Where on the host each replica gets a folder of its own; /var/tmp by default');

export const sshHost = z.strictObject({
  kind: z.literal('ssh'),
  machines: z.array(machine).min(1).describe('The pool, each as [USER@]HOST[:PORT]. A replica has a machine to itself'),
  ...loginFields,
  folder: folderField,
});

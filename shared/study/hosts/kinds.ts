import { z } from 'zod';
import { folderField, numberField, type Resolved, secretField, textField } from './fields';
import { kubernetesHost } from './kubernetes';

const localHost = z.strictObject({
  kind: z.literal('local'),
  cpus: numberField.optional().describe('How many processors each replica may use'),
  memory_mb: numberField.optional().describe('How much memory each replica may use'),
});

export interface Machine {
  readonly user?: string;
  readonly host: string;
  readonly port?: number;
}

const MACHINE = /^(?:([^\s:]+)@)?(?:(\w[\w.-]*)|\[([\da-fA-F:.]+)\])(?::([1-9]\d{0,4}))?$/;
export const DEFAULT_SSH_PORT = 22;
const HIGHEST_PORT = 65_535;

/** Reads `[USER@]HOST[:PORT]`, once the schema has checked it. */
export function parseMachine(text: string): Machine {
  const [, user, name, ipv6, port] = MACHINE.exec(text) ?? [];
  return { user, host: name ?? ipv6, port: port === undefined ? undefined : Number(port) };
}

/** The name of a machine's lease. It is the same for all who use the same address, whichever user they log in as. */
export function leaseOf(machine: string, spec: { readonly port?: number }): string {
  const { host, port = spec.port ?? DEFAULT_SSH_PORT } = parseMachine(machine);
  return `ssh:${host.toLowerCase()}:${port}`;
}

const machine = z
  .string()
  .regex(MACHINE, 'must be HOST, or USER@HOST:PORT with either end left out; an IPv6 address goes in [brackets]')
  .refine((text) => (parseMachine(text).port ?? 0) <= HIGHEST_PORT, `its port must be at most ${HIGHEST_PORT}`);

const workerPath = z.string().regex(/^~?\//, 'must start with / or ~/, since it is read on the worker').optional();

/** How to log in, for every kind of host that is reached over SSH. */
const loginFields = {
  user: z.string().min(1).optional().describe("The user to log in as; by default the worker's own"),
  port: z.int().min(1).max(HIGHEST_PORT).optional().describe('The SSH port; 22 by default'),
  key_file: workerPath.describe('A private key on the worker; by default the agent, then the usual keys in ~/.ssh'),
  key_passphrase: secretField.optional().describe("The name of the secret that holds the key's passphrase"),
  known_hosts: workerPath.describe('The file of trusted host keys on the worker; ~/.ssh/known_hosts by default'),
  jump: machine.optional().describe('A host to connect through, as [USER@]HOST[:PORT]'),
};

const sshHost = z.strictObject({
  kind: z.literal('ssh'),
  machines: z.array(machine).min(1).describe('The pool, each as [USER@]HOST[:PORT]. A replica has a machine to itself'),
  ...loginFields,
  folder: folderField,
});

const dockerHost = z.strictObject({
  kind: z.literal('docker'),
  image: textField.describe('The image, which is pulled if the engine lacks it. It needs a shell and the usual tools'),
  cpus: numberField.optional().describe('How many processors each container may use; it may be a fraction'),
  memory_mb: numberField.optional().describe('How much memory each container may use, with no swap'),
  user: z.string().min(1).optional().describe("The user that steps run as; by default the image's"),
  volumes: z
    .array(z.string().regex(/^[^:]+:\/[^:]*(:[\w,]+)?$/, 'must be SOURCE:/PATH, or SOURCE:/PATH:ro'))
    .optional()
    .describe('Folders or volumes to mount, each as SOURCE:/PATH[:ro]'),
  endpoint: z
    .string()
    .regex(/^(unix:\/\/\/|tcp:\/\/)./, 'must be unix:///PATH or tcp://HOST:PORT')
    .optional()
    .describe("The engine's address; by default DOCKER_HOST, then unix:///var/run/docker.sock"),
  registry: z
    .strictObject({
      username: z.string().min(1),
      password: secretField.describe('The name of the secret that holds the password'),
    })
    .optional()
    .describe("The login for the image's registry"),
});

const text = z.string().min(1).optional();

const openstackHost = z
  .strictObject({
    kind: z.literal('openstack'),
    cloud: text.describe("An entry of the worker's clouds.yaml; by default OS_CLOUD, or else the OS_* variables"),
    auth_url: z
      .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
      .optional()
      .describe("Keystone's address. With it, the login comes from the study alone"),
    username: text.describe('The OpenStack user'),
    password: secretField.optional().describe("The name of the secret that holds that user's password"),
    project_id: text.describe('The project that owns the servers'),
    domain: text.describe("The name of the user's domain; Default by default"),
    region: text.describe('The region, where the cloud has several'),
    image: textField.describe("The image's name or id"),
    flavor: textField
      .optional()
      .describe("The flavor's name or id; by default the smallest with `cpus` and `memory_mb`"),
    cpus: numberField.optional().describe('The fewest processors that the flavor may have'),
    memory_mb: numberField.optional().describe('The least memory that the flavor may have'),
    network: text.describe("The network's name or id, where the project has several"),
    security_groups: z.array(z.string().min(1)).optional().describe('Names of security groups; one must let SSH in'),
    key_name: text.describe('The Nova key pair whose public key the server is given'),
    ...loginFields,
    user: text.describe('The user to log in as over SSH; root by default'),
    folder: folderField,
  })
  .superRefine((host, context) => {
    const complain = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    const isSized = host.cpus !== undefined || host.memory_mb !== undefined;
    if (isSized === (host.flavor !== undefined)) complain('flavor', 'give either flavor, or cpus and memory_mb');
    if (host.auth_url === undefined) return;
    if (host.cloud !== undefined) complain('cloud', 'give either cloud or auth_url');
    for (const key of ['username', 'password', 'project_id'] as const) {
      if (host[key] === undefined) complain(key, 'must be given with auth_url');
    }
  });

const script = z.string().min(1);

const scriptHost = z.strictObject({
  kind: z.literal('script'),
  create: script.describe('Makes the host named $SONDE_HOST unless it exists, and appends address=… to $SONDE_OUTPUT'),
  exec: script.describe('Starts `sh` on the host, joined to its own standard input and output'),
  destroy: script.describe('Removes the host, and succeeds if there is none'),
  env: z
    .record(z.string().regex(/^[A-Z]\w*$/, 'must be the name of a variable that starts with a capital'), textField)
    .optional()
    .describe('Variables for the three scripts: text, or {from: DIMENSION}'),
  folder: folderField,
});

export const hostSchema = z.discriminatedUnion('kind', [
  localHost,
  sshHost,
  dockerHost,
  kubernetesHost,
  openstackHost,
  scriptHost,
]);

export type HostSpec = z.output<typeof hostSchema>;
export type HostKind = HostSpec['kind'];

/** What a provider is asked for: a host's fields, worked out for one configuration. */
export type ResolvedHost<Kind extends HostKind = HostKind> = Resolved<Extract<HostSpec, { kind: Kind }>>;

/** What the rest of Sonde needs to know about a kind of host. */
export interface HostCapabilities {
  /** Its deployment must run on the task queue of the worker that created it. */
  readonly onlyThisWorkerReaches: boolean;
  /** Its measurements are disturbed by what the worker computes. */
  readonly sharesWorkerProcessors: boolean;
  /** It is a folder on the worker's disk: quick to make, and with the study's folder and the worker's paths in reach. */
  readonly sharesWorkerFiles: boolean;
}

export const HOST_CAPABILITIES: Readonly<Record<HostKind, HostCapabilities>> = {
  local: { onlyThisWorkerReaches: true, sharesWorkerProcessors: true, sharesWorkerFiles: true },
  docker: { onlyThisWorkerReaches: true, sharesWorkerProcessors: true, sharesWorkerFiles: false },
  script: { onlyThisWorkerReaches: true, sharesWorkerProcessors: false, sharesWorkerFiles: false },
  ssh: { onlyThisWorkerReaches: false, sharesWorkerProcessors: false, sharesWorkerFiles: false },
  kubernetes: { onlyThisWorkerReaches: false, sharesWorkerProcessors: false, sharesWorkerFiles: false },
  openstack: { onlyThisWorkerReaches: false, sharesWorkerProcessors: false, sharesWorkerFiles: false },
};

/** For the kinds of host that can run out: the names of the machines or the quota that deployments compete for. */
const POOLS: { readonly [Kind in HostKind]?: (spec: ResolvedHost<Kind>) => string[] } = {
  ssh: (spec) => spec.machines.map((machine) => leaseOf(machine, spec)),
  kubernetes: (spec) => [`kubernetes:${spec.context ?? ''}:${spec.namespace ?? ''}`],
  openstack: (spec) => [`openstack:${spec.project_id ?? spec.cloud ?? ''}`],
};

export function poolsOf<Kind extends HostKind>(spec: ResolvedHost<Kind> & { readonly kind: Kind }): string[] {
  return POOLS[spec.kind as Kind]?.(spec) ?? [];
}

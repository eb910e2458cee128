import { z } from 'zod';
import { numberField, secretField, textField } from './fields';
import { folderField, loginFields } from './ssh';

const text = z.string().min(1).optional();

export const openstackHost = z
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

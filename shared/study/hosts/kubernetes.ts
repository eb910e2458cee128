import { z } from 'zod';
import { parseDuration } from '../duration';
import { folderField, numberField, textField } from './fields';

/** The container that steps run in. */
export const MAIN_CONTAINER = 'main';

const ownKey = (instead: string): z.ZodOptional<z.ZodNever> => z.never({ error: instead }).optional();

const waitField = z
  .union([z.number(), z.string()])
  .refine(parseDuration, 'must be a duration above zero, such as 90s or 10m')
  .transform(parseDuration)
  .optional();

const textsField = z.record(z.string(), textField).optional();

const container = z
  .looseObject({
    name: z.string({ error: `must be given: "${MAIN_CONTAINER}" for the container that steps run in` }),
    resources: z
      .looseObject({ requests: z.looseObject({}).optional(), limits: z.looseObject({}).optional() })
      .optional(),
  })
  .superRefine((fields, context) => {
    if (fields.name !== MAIN_CONTAINER) return;
    for (const key of ['image', 'command', 'args'].filter((own) => own in fields)) {
      const message = `is set by Sonde. Give the image beside "kind", and the commands as steps`;
      context.addIssue({ code: 'custom', path: [key], message });
    }
  });

/** The API server checks the rest, and refuses a key that it does not know. */
const podSpec = z.looseObject({
  containers: z.array(container).optional(),
  restartPolicy: ownKey('is always Never, since a container that starts again has lost its files'),
  activeDeadlineSeconds: ownKey("is set by Sonde, to the pod's expiry"),
  spec: ownKey('is not needed: "pod" is the spec itself'),
  metadata: ownKey('is no part of a spec. Give "labels" and "annotations" beside "kind"'),
});

export const kubernetesHost = z
  .strictObject({
    kind: z.literal('kubernetes'),
    image: textField.describe('The image. It needs a shell and the usual tools'),
    cpus: numberField.optional().describe("Each pod's request and limit of processors; it may be a fraction"),
    memory_mb: numberField.optional().describe("Each pod's request and limit of memory"),
    context: z.string().min(1).optional().describe("A context of the worker's kubeconfig; by default the current one"),
    namespace: z
      .string()
      .regex(/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/, 'must be the name of a namespace: lower-case letters, digits and -')
      .optional()
      .describe("Where the pods are made; by default the context's namespace, or the worker's own"),
    pod: podSpec.optional().describe(`The rest of a pod's spec. A container named ${MAIN_CONTAINER} adds to Sonde's`),
    labels: textsField.describe('More labels for each pod'),
    annotations: textsField.describe('More annotations for each pod'),
    node_wait: waitField.describe('How long an autoscaler has to react to a pod that suits no node; 20s by default'),
    room_wait: waitField.describe("How long a pod waits for room that Sonde's own pods do not hold; 10m by default"),
    folder: folderField,
  })
  .superRefine((host, context) => {
    const main = host.pod?.containers?.find(({ name }) => name === MAIN_CONTAINER);
    const given = { ...main?.resources?.requests, ...main?.resources?.limits };
    for (const [key, resource] of [
      ['cpus', 'cpu'],
      ['memory_mb', 'memory'],
    ] as const) {
      if (host[key] === undefined || !(resource in given)) continue;
      const message = `give either ${key}, or ${resource} under the resources of the container "${MAIN_CONTAINER}"`;
      context.addIssue({ code: 'custom', path: [key], message });
    }
  });

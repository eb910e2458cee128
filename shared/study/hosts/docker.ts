import { z } from 'zod';
import { numberField, secretField, textField } from './fields';

export const dockerHost = z.strictObject({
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

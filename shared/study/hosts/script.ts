import { z } from 'zod';
import { textField } from './fields';
import { folderField } from './ssh';

const script = z.string().min(1);

export const scriptHost = z.strictObject({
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

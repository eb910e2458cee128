import { z } from 'zod';
import { numberField } from './fields';

export const localHost = z.strictObject({
  kind: z.literal('local'),
  cpus: numberField.optional().describe('How many processors each replica may use'),
  memory_mb: numberField.optional().describe('How much memory each replica may use'),
});

import { z } from 'zod';
import { LIMITS } from '../limits';
import { parseJsonAs } from '../text/json';

const identifier = z.union([z.string().trim(), z.number().transform(String)]);
/** AURA's own examples ship with empty strings for the user to fill in. */
const optional = identifier.nullish().transform((text) => text || undefined);
const references = z.union([z.array(z.string()), z.string().transform((one) => [one])]).default([]);

const scriptSchema = z.object({ seq: identifier, file: z.string().min(1), input: references });

const moduleSchema = z.object({
  name: z.string().min(1),
  image_id: optional,
  flavor_id: optional,
  multiplicity: z.coerce.number().int().min(1).max(LIMITS.replicas).default(1),
  address: z
    .union([z.array(z.string()), z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean))])
    .default([]),
  snapshot_type: optional,
  snapshot_path: optional,
  scripts: z.array(scriptSchema).min(1),
});

const cloudSchema = z.object({
  auth_url: optional,
  username: optional,
  password: optional,
  project_id: optional,
  network_name: optional,
  domain: optional,
});

const applicationSchema = z.object({
  name: optional,
  description: optional,
  modules: z.array(moduleSchema).min(1),
  'cloud-conf': cloudSchema.optional(),
});

/** An application's description.json. A script's `output` only mirrors the receivers' `input`, so it is not read. */
export type Application = z.output<typeof applicationSchema>;
export type Module = Application['modules'][number];

export function parseApplication(text: string, fileName: string): Application {
  return parseJsonAs(text, applicationSchema, fileName, "an AURA application's description");
}

import { z } from 'zod';
import { InputError } from '../../errors';
import { type LearningSettings, PHASE_METHODS } from '../phases';

export const MOST_PHASES = 32;

function wholeNumber(least: number, most: number): z.ZodOptional<z.ZodInt> {
  const error = (issue: { readonly input?: unknown }): string =>
    `must be a whole number from ${least} to ${most}, not ${String(issue.input)}`;
  return z.int({ error }).min(least, { error }).max(most, { error }).optional();
}

export const phaseSettingsSchema = z.strictObject({
  method: z.enum(PHASE_METHODS, { error: `must be one of ${PHASE_METHODS.join(', ')}` }).optional(),
  phases: wholeNumber(1, MOST_PHASES),
  seed: z.int({ error: 'must be a whole number' }).optional(),
  history: wholeNumber(1, 200),
  hidden: wholeNumber(1, 500),
  epochs: wholeNumber(0, 10_000),
});

/** The settings alone, without whatever else the caller's object holds. */
export function checkedSettings(settings: LearningSettings): LearningSettings {
  const { data, error } = z
    .object({ ...phaseSettingsSchema.shape, isOneWorkload: z.boolean().optional() })
    .safeParse(settings);
  if (error) throw new InputError(error.issues.map(({ path, message }) => `"${path.join('.')}" ${message}.`));
  return data;
}

import { z } from 'zod';
import type { ChildDeploymentInput } from '../../shared/contracts/deployment';
import { InputError } from '../../shared/errors';
import { checkConfiguration } from '../../shared/space/check-configuration';
import { layOut } from '../../shared/study/layout';
import type { Dependencies } from '../dependencies';
import { openRun } from '../study/open';

const inputSchema = z.looseObject({
  configuration: z.record(z.string(), z.union([z.number(), z.string(), z.boolean()])),
  keep: z.boolean().optional(),
});

/** A deployment that is started alone is stored as a study with one sample. */
export async function openDeployment(deps: Dependencies, input: unknown): Promise<ChildDeploymentInput> {
  const { data } = inputSchema.safeParse(input);
  if (!data) {
    throw new InputError(
      'The input must be {"file": "PATH"} or {"study": {…}}, with "configuration": {"NAME": VALUE, …} and perhaps "keep": true.',
    );
  }
  const { configuration, keep: _, ...source } = data;
  const { key } = await openRun(deps, 'deployment', source, ({ study }) => {
    checkConfiguration(study.space, configuration);
    layOut(study.components, configuration);
  });
  return { ...key, configuration, number: 1, round: 1, purpose: 'include' };
}

import { z } from 'zod';
import { LIMITS } from '../../limits';
import { variableName } from '../hosts/fields';
import { hostSchema } from '../hosts/kinds';
import { SAMPLER_NAMES } from '../study';
import { phaseSettingsSchema } from './phase-settings';
import { command, duration, environment, expression, listOf, ownVariable, text, value, wholeNumber } from './scalars';
import { dimension, dimensionName } from './space';

export const httpUrl = z.url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://' });

const deployments = wholeNumber(1, LIMITS.budget);

const FRACTION_RULE = 'must be like 0.05 or 5%';
const percentage = z
  .string()
  .regex(/^(?!0*\.?0*%)\d{1,2}(\.\d+)?%$/, FRACTION_RULE)
  .transform((percent) => Number.parseFloat(percent) / 100);
const fraction = z.union([z.number().gt(0, FRACTION_RULE).lt(1, FRACTION_RULE), percentage], { error: FRACTION_RULE });

const budget = z.union(
  [
    deployments,
    z.strictObject({
      deployments,
      time: duration.optional().describe('No deployment starts after this long'),
      cost: z.number().positive().optional().describe('Hourly cost times the time deployed, summed'),
      target_error: fraction.optional().describe('Stop once the typical held-out error is this small'),
    }),
  ],
  { error: 'must be a number of deployments, or {deployments: N, time: 8h}' },
);

const metricName = z.string().regex(/^[A-Za-z_]\w*$/, 'must be letters, digits and _');

const metric = z.strictObject({
  min: z.number().optional().describe('A value below this fails the deployment'),
  max: z.number().optional().describe('A value above this fails the deployment'),
  regex: z.string().optional().describe("Its first group is the value, in the measured step's output"),
  json: z.string().optional().describe('The path to the value in JSON output, such as results[0].mean'),
  file: text
    .min(1)
    .optional()
    .describe("A file in the replica's folder, which regex or json reads instead of the output"),
  unit: z.string().min(1).max(40).optional().describe('Such as ms or MB/s. Values in other units are converted to it'),
  better: z.enum(['lower', 'higher']).optional().describe('By default, what the goal, the unit or the name implies'),
});

const configuration = z.record(z.string(), value);

const goal = z
  .strictObject({
    minimize: expression.optional(),
    maximize: expression.optional(),
    require: listOf(expression).optional().describe('Conditions that the answer must meet'),
    given: configuration.optional().describe('Dimensions that are facts, not choices'),
    verify: wholeNumber(0, LIMITS.budget).optional().describe('Deployments of the budget kept to confirm the answer'),
    cutoff: z
      .number({ error: 'must be a number, such as 3 for three times the best so far' })
      .gt(1, 'must be above 1, such as 3 for three times the best so far')
      .optional()
      .describe('Stops a run at this many times the best wall_s so far'),
  })
  .refine(
    ({ minimize, maximize }) => (minimize === undefined) !== (maximize === undefined),
    'needs either minimize or maximize',
  );

const compare = z.union(
  [
    z.string().min(1),
    z.strictObject({
      dimension: z.string().min(1).describe('It has two values, and the first is "before"'),
      tolerance: fraction.optional().describe('A smaller change counts as none; 3% by default'),
    }),
  ],
  { error: 'must be the name of a dimension, or {dimension: NAME, tolerance: 3%}' },
);

const reuseSource = z.union(
  [
    text.min(1),
    z.strictObject({
      from: text.min(1).describe('The id of a study, or the path of a table'),
      assume: configuration.optional().describe('What its samples ran with, for the dimensions that they lack'),
      changed: z.enum(['ok']).optional().describe('"ok": the scripts have changed, but measure the same'),
    }),
  ],
  { error: 'must be the id of a study, the path of a table, or {from, assume, changed}' },
);

const weight = z.number().min(0).optional();

const sampler = z.union(
  [
    z.enum(SAMPLER_NAMES),
    z.strictObject({
      name: z.enum(SAMPLER_NAMES).optional(),
      batch: wholeNumber(1, 200).optional().describe('Deployments in each round'),
      weights: z.strictObject({ error: weight, size: weight, cost: weight }).optional(),
    }),
  ],
  { error: 'must be the name of a sampler, or {name, batch, weights}' },
);

const telemetry = z.strictObject({
  interval: duration.optional().describe('By default it suits itself to the length of the run'),
  run: command.optional().describe('Prints name=value lines at each reading'),
  prometheus: z
    .strictObject({
      url: httpUrl,
      queries: z.record(z.string(), z.string().min(1)).describe('PromQL, by the name of the column'),
      token: variableName.optional().describe('The name of the secret that holds a bearer token'),
    })
    .optional(),
});

export const phaseOptionsSchema = phaseSettingsSchema.extend({
  columns: listOf(z.string()).optional(),
  ignore: listOf(z.string()).optional(),
});

const webhook = z.strictObject({
  url: httpUrl,
  secret: variableName.optional().describe('The name of the secret that signs each delivery'),
});

const MAX_ATTEMPTS = 1000;

const partName = z.string().regex(/^\w[\w-]{0,62}$/, 'must be up to 63 letters, digits, _ and -');

const retry = z.strictObject({
  attempts: wholeNumber(1, MAX_ATTEMPTS).optional().describe('For a step that exits non-zero; 3 by default'),
  transient_attempts: wholeNumber(1, MAX_ATTEMPTS).optional().describe('For a step that exits 75; 10 by default'),
  backoff: duration.optional().describe('The wait before the second attempt; 1s by default'),
});

const snapshot = z.union([z.boolean(), z.array(text.min(1))], { error: 'must be a list of paths, or false' });

const ready = z
  .strictObject({
    port: z
      .union([wholeNumber(1, 65535), variableName], { error: 'must be a port number, or a name from ports' })
      .optional(),
    http: z
      .string()
      .regex(/^(\/|https?:\/\/)/, 'must be a path such as /health, or a whole URL')
      .optional(),
    run: command.optional().describe('Ready once this exits 0'),
    timeout: duration.optional().describe('60s by default'),
  })
  .superRefine(({ port, http, run }, context) => {
    const isPath = http?.startsWith('/');
    if (isPath && port === undefined) context.addIssue('has a path in http, and so needs a port too');
    const ways = [isPath ? undefined : port, http, run].filter((way) => way !== undefined);
    if (ways.length !== 1) context.addIssue('needs exactly one of port, http and run');
  });

const artifactPattern = text
  .min(1)
  .refine(
    (pattern) => !/(^|[{,])[/~]|(^|[/{,])\.\.($|[/},])/.test(pattern),
    "must stay inside the replica's folder. Have the step copy the file there, and name the copy",
  );

const step = z
  .strictObject({
    id: z.union([partName, z.int().min(0).transform(String)], { error: 'must be a name' }),
    run: command.optional().describe('Runs until it exits'),
    service: command.optional().describe('Keeps running until teardown'),
    ready: ready.optional().describe('When a service counts as started'),
    measure: z.boolean().optional().describe('True for the one step that is measured'),
    timeout: duration.optional(),
    needs: listOf(z.string().regex(/^([\w-]+\.)?[\w-]+$/, 'must be STEP or COMPONENT.STEP')).optional(),
    inputs: z
      .record(ownVariable, z.string().regex(/^([\w-]+\.)?[\w-]+\.\w+$/, 'must be STEP.OUTPUT or COMPONENT.STEP.OUTPUT'))
      .optional()
      .describe('Variables that take the outputs of other steps'),
    ports: listOf(ownVariable).optional().describe('Variables that each get a free port'),
    env: environment.optional(),
    uses: listOf(z.string()).optional().describe('The only dimensions that it sees, so that it need not always run'),
    artifacts: listOf(artifactPattern).optional().describe("Files to keep, as patterns inside the replica's folder"),
    teardown: command.optional().describe('Undoes what the step made outside its host'),
    retry: retry.optional(),
  })
  .superRefine((written, context) => {
    if ((written.run === undefined) === (written.service === undefined))
      context.addIssue('needs either run or service');
    if (written.ready && written.service === undefined) context.addIssue('has ready, which only a service can have');
    if (written.measure && written.service !== undefined) {
      context.addIssue('is a service, which never ends and so cannot be measured. Measure a step that uses it');
    }
  });

const steps = z.array(step).min(1);

const component = z.strictObject({
  host: z.string().optional().describe('A name from hosts; "default" by default'),
  replicas: expression.optional().describe('A number, or an expression over the dimensions; 1 by default'),
  snapshot: snapshot.optional(),
  steps,
});

export type WrittenStep = z.output<typeof step>;
export type WrittenComponent = z.output<typeof component>;

/** What users write. */
export const studyFileSchema = z.strictObject({
  $schema: z.string().optional(),
  name: z.union([text.min(1).max(100), z.number().transform(String)], { error: 'must be text' }).optional(),
  space: z.record(dimensionName, dimension).describe('The settings that may vary. Scripts see each as a variable'),
  constraints: listOf(expression).optional().describe('Conditions that every configuration meets'),
  baseline: configuration.optional().describe('The configuration that runs today, which the answer is compared with'),
  compare: compare.optional().describe('The dimension whose two values are measured in pairs'),
  include: z.array(configuration).optional().describe('Configurations that are always measured'),
  budget: budget.describe('A hard cap, failed and verifying deployments included'),
  cost: expression.optional().describe('The cost of an hour, over the dimensions'),
  run: command.optional().describe('Short for one measured step'),
  steps: steps.optional().describe('Short for one component'),
  components: z.record(partName, component).optional(),
  hosts: z.record(z.string(), hostSchema).optional().describe('Where replicas run; "default" is local unless given'),
  snapshot: snapshot.optional().describe('For components that do not say: further paths to snapshot, or false'),
  retry: retry.optional().describe('For steps that do not say'),
  timeout: duration.optional().describe('For each run of the measured step, unless it says'),
  metrics: z
    .union([z.record(metricName, metric.nullable()), z.array(metricName)], {
      error: 'must be a list of names, or settings by name',
    })
    .optional()
    .describe('What to model; wall_s by default'),
  repeats: wholeNumber(1, LIMITS.repeats).optional().describe('Runs of the measured step; their median is modelled'),
  warmup: wholeNumber(0, LIMITS.repeats).optional().describe('Runs of the measured step that are thrown away first'),
  parallel: wholeNumber(1, LIMITS.parallel).optional().describe('Deployments at once; 1 by default'),
  seed: z.int().optional(),
  sampler: sampler.optional(),
  goal: goal.optional(),
  reuse: listOf(reuseSource).optional().describe('Earlier studies and tables whose samples count too'),
  prior: listOf(text.min(1)).optional().describe('Related studies to start from: ids, or paths of models or tables'),
  env: environment.optional(),
  secrets: listOf(ownVariable).optional().describe("Names of variables in the worker's environment"),
  files: listOf(text.min(1)).optional().describe("Paths in the study's folder that travel with it"),
  telemetry: z.union([z.boolean(), telemetry], { error: 'must be false, or settings' }).optional(),
  phases: z
    .union([z.boolean(), phaseOptionsSchema], { error: 'must be false, or settings such as {phases: 3}' })
    .optional(),
  notify: z
    .union([httpUrl, webhook], { error: 'must be a URL, or {url, secret}' })
    .optional()
    .describe('A webhook, called when the study ends'),
});

export type StudyFile = z.output<typeof studyFileSchema>;

export function studyJsonSchema(): object {
  return { ...z.toJSONSchema(studyFileSchema, { io: 'input', target: 'draft-7' }), title: 'Sonde study' };
}

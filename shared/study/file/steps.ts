import { z } from 'zod';
import { variableName } from '../hosts/fields';
import { command, duration, environment, expression, listOf, ownVariable, text, wholeNumber } from './scalars';

const MAX_ATTEMPTS = 1000;

export const partName = z.string().regex(/^\w[\w-]{0,62}$/, 'must be up to 63 letters, digits, _ and -');

export const retry = z.strictObject({
  attempts: wholeNumber(1, MAX_ATTEMPTS).optional().describe('For a step that exits non-zero; 3 by default'),
  transient_attempts: wholeNumber(1, MAX_ATTEMPTS).optional().describe('For a step that exits 75; 10 by default'),
  backoff: duration.optional().describe('The wait before the second attempt; 1s by default'),
});

export const snapshot = z.union([z.boolean(), z.array(text.min(1))], { error: 'must be a list of paths, or false' });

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

export const steps = z.array(step).min(1);

export const component = z.strictObject({
  host: z.string().optional().describe('A name from hosts; "default" by default'),
  replicas: expression.optional().describe('A number, or an expression over the dimensions; 1 by default'),
  snapshot: snapshot.optional(),
  steps,
});

export type WrittenStep = z.output<typeof step>;
export type WrittenComponent = z.output<typeof component>;

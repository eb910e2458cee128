import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { Client, Connection } from '@temporalio/client';
import type { PayloadCodec } from '@temporalio/common';
import { type ClientConnectConfig, loadClientConnectConfig } from '@temporalio/envconfig';
import { type StudyInput, TASK_QUEUE } from '../shared/contracts/study';
import { InputError, messageOf, rootCause } from '../shared/errors';
import { asSummary, slug } from '../shared/text/wording';
import type { study } from '../workflows/signatures';
import { explaining, loadCodec } from './codec';
import { requireSendable, rethrowPlainly, Unavailable } from './outcome';
import { type HandleOptions, StudyHandle } from './study-handle';

export interface ConnectOptions {
  readonly address?: string;
  readonly namespace?: string;
  /** Encodes every payload, as the workers' codec must too. By default, the one that SONDE_CODEC names. */
  readonly codec?: PayloadCodec;
}

export interface StartOptions extends HandleOptions {
  /** The workflow id, which is also the study's id. By default, the study's name and a random ending. */
  readonly id?: string;
}

/** Starts and follows studies on a Temporal service where Sonde's workers run. */
export class Sonde {
  constructor(readonly client: Client) {}

  /** What is not given comes from Temporal's standard settings: TEMPORAL_ADDRESS and the rest, or a profile. */
  static async connect({ address, namespace, codec }: ConnectOptions = {}): Promise<Sonde> {
    const dataConverter = { payloadCodecs: [explaining(codec ?? (await loadCodec(process.env.SONDE_CODEC)))] };
    const standard = standardSettings();
    const options = { ...standard.connectionOptions, ...(address && { address }) };
    const connection = await Connection.connect(options).catch((cause: unknown) => {
      const place = options.address ?? 'localhost:7233';
      throw new Unavailable(`Cannot connect to Temporal at ${place} (${messageOf(rootCause(cause))}).`, { cause });
    });
    return new Sonde(new Client({ connection, namespace: namespace ?? standard.namespace, dataConverter }));
  }

  /** `file` is a path on the worker's machine. A wrong study is reported by the handle's `result`. */
  async start(input: StudyInput, { id, ...options }: StartOptions = {}): Promise<StudyHandle> {
    requireSendable(input);
    const name = nameOf(input);
    const workflowId = id ?? `${slug(path.parse(name).name)}-${randomBytes(4).toString('hex')}`;
    const { taskQueue = TASK_QUEUE } = options;
    if (!workflowId || !taskQueue) throw new InputError('id and taskQueue must not be empty.');
    const staticSummary = asSummary(name.split('/').slice(-2).join('/'));
    await this.client.workflow
      .start<typeof study>('study', { workflowId, taskQueue, args: [input], staticSummary })
      .catch(rethrowPlainly);
    return this.study(workflowId, options);
  }

  study(id: string, options?: HandleOptions): StudyHandle {
    return new StudyHandle(this.client, id, options);
  }

  close(): Promise<void> {
    return this.client.connection.close();
  }
}

function standardSettings(): ClientConnectConfig {
  try {
    return loadClientConnectConfig();
  } catch (error) {
    throw new InputError(`The Temporal settings cannot be read: ${messageOf(error)}.`);
  }
}

/** The worker checks the input, so here it may still be anything. */
function nameOf(input: unknown): string {
  const { file, study } = (input ?? {}) as { file?: unknown; study?: { name?: unknown } | null };
  return String(file ?? study?.name ?? 'study');
}

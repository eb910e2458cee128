import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import { type StudyInput, TASK_QUEUE } from '../shared/contracts/study';
import { asSummary, slug } from '../shared/text/wording';
import type { study } from '../workflows/signatures';
import { StudyHandle } from './study-handle';

export interface ConnectOptions {
  readonly address?: string;
  readonly namespace?: string;
}

export interface StartOptions {
  /** The workflow id, which is also the study's id. By default, the study's name and a random ending. */
  readonly id?: string;
  /** `sonde` by default. */
  readonly taskQueue?: string;
}

/** Starts and follows studies on a Temporal service where Sonde's workers run. */
export class Sonde {
  constructor(readonly client: Client) {}

  /** What is not given comes from Temporal's standard settings: TEMPORAL_ADDRESS and the rest, or a profile. */
  static async connect({ address, namespace }: ConnectOptions = {}): Promise<Sonde> {
    const standard = loadClientConnectConfig();
    const connection = await Connection.connect({ ...standard.connectionOptions, ...(address && { address }) });
    return new Sonde(new Client({ connection, namespace: namespace ?? standard.namespace }));
  }

  /** `file` is a path on the worker's machine. A wrong study is reported by the handle's `result`. */
  async start(input: StudyInput, { id, taskQueue = TASK_QUEUE }: StartOptions = {}): Promise<StudyHandle> {
    const name = 'file' in input ? input.file : String((input.study as { name?: unknown } | null)?.name ?? 'study');
    const workflowId = id ?? `${slug(path.parse(name).name)}-${randomBytes(4).toString('hex')}`;
    const staticSummary = asSummary(name.split('/').slice(-2).join('/'));
    await this.client.workflow.start<typeof study>('study', { workflowId, taskQueue, args: [input], staticSummary });
    return this.study(workflowId);
  }

  study(id: string): StudyHandle {
    return new StudyHandle(this.client, id);
  }

  close(): Promise<void> {
    return this.client.connection.close();
  }
}

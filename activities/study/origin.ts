import os from 'node:os';
import type { Opener } from '../../shared/study/origin';
import { formatNumber } from '../../shared/text/quantities';
import type { Store } from '../store/store';

/** Part of the store's format. */
const OPENER_KEY = 'opener';

export const VERSION: string = require('sonde/package.json').version;

/** Records this worker as the one that opened the run. */
export function saveOpener(store: Store, runId: string): Promise<void> {
  return store.documents.put(runId, OPENER_KEY, thisOpener());
}

/** Undefined for a run that 0.1.0 opened. */
export function loadOpener(store: Store, runId: string): Promise<Opener | undefined> {
  return store.documents.get<Opener>(runId, OPENER_KEY);
}

function thisOpener(): Opener {
  const processors = os.cpus();
  const model = processors[0]?.model.trim().replace(/^unknown$/, '') || os.arch();
  const memory = `${formatNumber(os.totalmem() / 2 ** 30)} GiB`;
  return {
    version: VERSION,
    hostName: os.hostname().split('.')[0],
    hardware: `${processors.length} × ${model}, ${memory}, ${os.type()} ${os.release()}`,
  };
}

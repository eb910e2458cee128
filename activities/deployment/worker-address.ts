import type { WorkerAddress } from '../../shared/deployment/launch';
import { InputError } from '../../shared/errors';
import type { Dependencies } from '../dependencies';

const DEFAULT_HOST_LOST_SECONDS = 60;

export function workerAddress({ workerQueue, environment }: Dependencies): WorkerAddress {
  const setting = environment.SONDE_HOST_LOST_SECONDS;
  const seconds = setting ? Number(setting) : DEFAULT_HOST_LOST_SECONDS;
  if (!(Number.isFinite(seconds) && seconds >= 1)) {
    throw new InputError(`SONDE_HOST_LOST_SECONDS is "${setting}", and must be a number of seconds, 1 or more.`);
  }
  return { taskQueue: workerQueue, lostAfterMs: Math.round(1000 * seconds) };
}

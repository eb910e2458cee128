import os from 'node:os';
import type { Opener } from '../../shared/study/origin';
import { formatNumber } from '../../shared/text/quantities';

export const VERSION: string = require('sonde/package.json').version;

/** This process, as a report names it. */
export function thisOpener(): Opener {
  const processors = os.cpus();
  const model = processors[0]?.model.trim().replace(/^unknown$/, '') || os.arch();
  const memory = `${formatNumber(os.totalmem() / 2 ** 30)} GiB`;
  return {
    version: VERSION,
    hostName: os.hostname().split('.')[0],
    hardware: `${processors.length} × ${model}, ${memory}, ${os.type()} ${os.release()}`,
  };
}

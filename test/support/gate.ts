import fs from 'node:fs';
import path from 'node:path';
import { eventually } from './eventually';
import { temporaryFolder } from './folders';
import { quickStudy, REPORT_SCORE, WAIT_AT_GATE } from './studies';

/** A study whose first `free` deployments finish, and whose later ones wait in their measurement until `open()`. */
export function gatedStudy(keys = {}, free = 0) {
  const folder = temporaryFolder();
  const passes = `if [ "$(ls "$GATE" | grep -c passed)" -lt ${free} ]; then touch "$GATE/passed-$SONDE_DEPLOYMENT"; else ${WAIT_AT_GATE}; fi`;
  const pids = () =>
    fs
      .readdirSync(folder)
      .filter((name) => name.startsWith('waiting-'))
      .map((name) => Number(fs.readFileSync(path.join(folder, name), 'utf8')));
  return {
    study: quickStudy({ env: { GATE: folder }, run: `${passes}\n${REPORT_SCORE}`, ...keys }),
    /** The processes of the scripts that have reached the gate, once there are `count`. */
    waiting: (count = 1) => eventually(() => pids().length >= count && pids()),
    open: () => fs.writeFileSync(path.join(folder, 'open'), ''),
  };
}

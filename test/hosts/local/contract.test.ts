import { findShell, type WorkerMachine } from '../../../activities/hosts/local/machine';
import { temporaryFolder } from '../../support/folders';
import { describeHostContract } from '../contract';
import { providerIn } from './fixture';

const SERVER = `require('http').createServer((request, response) => {
  response.statusCode = fs.existsSync('.' + request.url) ? 200 : 404;
  response.end();
}).listen(process.env.PORT, '127.0.0.1')`;

const MACHINES: Record<string, Partial<WorkerMachine>> = {
  'a local host': {},
  'a local host without cgroups or bash': { cgroups: {}, shell: findShell({ PATH: '' }) },
};

const home = temporaryFolder();

for (const [title, machine] of Object.entries(MACHINES)) {
  describeHostContract(title, () => ({
    newProvider: () => providerIn(home, machine),
    spec: { kind: 'local' },
    httpServer: [process.execPath, '-e', SERVER],
  }));
}

import { createPsTable } from '../../../activities/hosts/local/processes/ps-table';
import { describeHostContract } from '../../hosts/contract';
import { providerIn, scratchFolder } from '../../hosts/local/fixture';

const home = scratchFolder();

// The way that a Mac's processes are found, here with Linux's own ps.
describeHostContract('a local host that knows its processes only from ps', () => ({
  newProvider: () => providerIn(home, { cgroups: {}, table: createPsTable() }),
  spec: { kind: 'local' },
}));

import { createPsTable } from '../../../../activities/hosts/local/processes/ps-table';
import { describeHostContract } from '../../../hosts/contract';
import { providerIn } from '../../../hosts/local/fixture';
import { temporaryFolder } from '../../../support/folders';

const home = temporaryFolder();

// The way that a Mac's processes are found, here with Linux's own ps.
describeHostContract('a local host that knows its processes only from ps', () => ({
  newProvider: () => providerIn(home, { cgroups: {}, table: createPsTable() }),
  spec: { kind: 'local' },
}));

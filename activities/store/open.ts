import { mkdir } from 'node:fs/promises';
import { Kysely } from 'kysely';
import { isInputError, messageOf } from '../../shared/errors';
import type { Engine, Tables } from './database';
import { migrate } from './migrations';
import { withOutageErrors } from './outages';
import { documentsIn, filesIn } from './owned';
import { logsIn, tracesIn } from './recordings';
import { removalIn } from './removal';
import { leasesIn, ledgerIn } from './resources';
import { runsIn, samplesIn } from './results';
import { sqliteEngine } from './sqlite';
import type { Store } from './store';

export interface StoreLocation {
  readonly home: string;
  /** PostgreSQL. Without it, the store is SQLite in `home`. */
  readonly databaseUrl?: string;
}

export async function openStore(location: StoreLocation): Promise<Store> {
  const engine = await engineAt(location);
  const database = new Kysely<Tables>({ dialect: engine.dialect });
  try {
    return {
      id: await migrate(database, engine),
      runs: withOutageErrors(runsIn(database), engine.place),
      samples: withOutageErrors(samplesIn(database), engine.place),
      documents: withOutageErrors(documentsIn(database), engine.place),
      files: withOutageErrors(filesIn(database), engine.place),
      logs: withOutageErrors(logsIn(database), engine.place),
      traces: withOutageErrors(tracesIn(database), engine.place),
      ledger: withOutageErrors(ledgerIn(database), engine.place),
      leases: withOutageErrors(leasesIn(database), engine.place),
      removal: withOutageErrors(removalIn(database, engine), engine.place),
      close: () => database.destroy(),
    };
  } catch (error) {
    await database.destroy();
    throw isInputError(error) ? error : new Error(`Cannot open the store at ${engine.place}: ${messageOf(error)}`);
  }
}

async function engineAt({ home, databaseUrl }: StoreLocation): Promise<Engine> {
  if (databaseUrl) return (require('./postgres') as typeof import('./postgres')).postgresEngine(databaseUrl);
  await mkdir(home, { recursive: true });
  return sqliteEngine(home);
}

import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../activities/hosts/host';

export interface Settings {
  readonly home: string;
  /** PostgreSQL, for workers on several machines. */
  readonly databaseUrl?: string;
  /** The environment names an existing Temporal service, so the embedded server is not used. */
  readonly hasOwnTemporal: boolean;
  readonly temporalBinary?: string;
  /** Where an installed Temporal server is kept, for all of this user's projects. */
  readonly cacheFolder: string;
  readonly environment: Environment;
}

export function readSettings(environment: Environment = process.env): Settings {
  const systemCache = path.join(os.homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return {
    home: path.resolve(environment.SONDE_HOME || '.sonde'),
    databaseUrl: environment.SONDE_DATABASE_URL || undefined,
    hasOwnTemporal: Boolean(environment.TEMPORAL_ADDRESS || environment.TEMPORAL_PROFILE),
    temporalBinary: environment.SONDE_TEMPORAL_BIN || undefined,
    cacheFolder: path.join(environment.XDG_CACHE_HOME || systemCache, 'sonde'),
    environment,
  };
}

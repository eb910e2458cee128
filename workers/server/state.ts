import { rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { textIfPresent } from '../../activities/files/disk';

/** The major and minor version of the server, from a line such as `temporal version 1.7.0 (Server 1.31.0, UI 2.49.1)`. */
export function seriesIn(text = ''): string | undefined {
  return text.match(/\bServer (\d+\.\d+)\./)?.[1];
}

/** The files of one embedded server. */
export class ServerState {
  readonly database: string;
  readonly recordFile: string;
  readonly logFile: string;
  readonly howToStartAfresh: string;
  private readonly versionFile: string;

  constructor(readonly folder: string) {
    this.database = path.join(folder, 'temporal.db');
    this.recordFile = path.join(folder, 'server.json');
    this.logFile = path.join(folder, 'server.log');
    this.versionFile = path.join(folder, 'version');
    this.howToStartAfresh = `To start afresh, remove ${folder}: results are kept, and unfinished studies and Temporal's history are lost.`;
  }

  get hasDatabase(): boolean {
    return Boolean(statSync(this.database, { throwIfNoEntry: false })?.size);
  }

  /** The server makes its tables only when there is no file at all. */
  removeDatabase(): void {
    for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(this.database + suffix, { force: true });
  }

  /** The version of the server that made the database. Sonde 0.1.0 did not note it, but the server's log begins with it. */
  series(): string | undefined {
    return this.hasDatabase ? seriesIn(textIfPresent(this.versionFile) ?? textIfPresent(this.logFile)) : undefined;
  }

  noteVersion(serverVersion: string): void {
    writeFileSync(this.versionFile, `Server ${serverVersion}\n`);
  }
}

import { messageOf } from '../../shared/errors';

/** The store is locked, full or out of reach. That passes, so it is waited out for as long as it takes. */
export class StoreUnavailable extends Error {
  override readonly name = 'StoreUnavailable';
}

/**
 * What no wait can mend: SQLite's codes for a damaged or read-only file and for a refused statement, and PostgreSQL's
 * classes for bad data, a login, a missing database or table, a limit and corruption. Outages come in too many forms to list.
 */
const LASTING =
  /^SQLITE_(CORRUPT|NOTADB|READONLY|TOOBIG|CONSTRAINT|MISMATCH|RANGE|ERROR)|^(22|23|28|3D|42|54|XX)\w{3}$/;

type Methods = Record<string, (...values: never[]) => Promise<unknown>>;

/** The same methods, which throw StoreUnavailable for an error that may pass. */
export function withOutageErrors<Part extends Methods>(part: Part, place: string): Part {
  const rethrow = (error: unknown): never => {
    const isOurs = error instanceof TypeError || error instanceof RangeError || error instanceof SyntaxError;
    const message = `The store at ${place} failed: ${messageOf(error)}`;
    throw isOurs || LASTING.test(String((error as { code?: unknown }).code))
      ? new Error(message, { cause: error })
      : new StoreUnavailable(message, { cause: error });
  };
  const methods = Object.entries(part).map(([name, method]) => [
    name,
    (...values: never[]) => method(...values).catch(rethrow),
  ]);
  return Object.fromEntries(methods);
}

import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { SEARCH_ATTRIBUTES } from '../../shared/contracts/study';

const namespace = 'default';
/** The default is one day, after which a study would vanish from the Web UI. */
const RETENTION_SECONDS = 30 * 24 * 3600;
/** The default of 10 s is too short for a server that is starting on a busy machine. */
const CONNECT_TIMEOUT = '60s';
/** Temporal's IndexedValueType. */
const INDEXED_TYPES = { KEYWORD: 2, INT: 3, DOUBLE: 4 } as const;

/** Gives a new embedded server Sonde's search attributes and a longer retention period. Returns the server's version. */
export async function prepareNamespace(address: string): Promise<string> {
  const connection = await Connection.connect({ address, connectTimeout: CONNECT_TIMEOUT });
  try {
    const { operatorService, workflowService } = connection;
    const { serverVersion } = await workflowService.getSystemInfo({});
    const { customAttributes } = await operatorService.listSearchAttributes({ namespace });
    const missing = Object.values(SEARCH_ATTRIBUTES).filter(({ name }) => !(name in customAttributes));
    if (missing.length === 0) return serverVersion;
    await workflowService.updateNamespace({
      namespace,
      config: { workflowExecutionRetentionTtl: msToTs(1000 * RETENTION_SECONDS) },
    });
    const searchAttributes = Object.fromEntries(missing.map(({ name, type }) => [name, INDEXED_TYPES[type]]));
    await operatorService.addSearchAttributes({ namespace, searchAttributes });
    return serverVersion;
  } finally {
    await connection.close();
  }
}

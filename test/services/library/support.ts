import fs from 'node:fs';
import path from 'node:path';
import { eventually } from '../../support/eventually';
import { temporaryFolder } from '../../support/folders';
import { ROOT } from '../../support/sonde';

export async function addNamespace(place, namespace) {
  await place.client.workflowService.registerNamespace({
    namespace,
    workflowExecutionRetentionPeriod: { seconds: 86_400 },
  });
  await eventually(() => place.client.workflowService.countWorkflowExecutions({ namespace }).catch(() => false));
}

/** Another project's folder, in which Sonde and Temporal's SDK are installed. */
export function dependentProject(files) {
  const folder = temporaryFolder(files);
  fs.mkdirSync(path.join(folder, 'node_modules'));
  fs.symlinkSync(ROOT, path.join(folder, 'node_modules/sonde'));
  fs.symlinkSync(path.join(ROOT, 'node_modules/@temporalio'), path.join(folder, 'node_modules/@temporalio'));
  return folder;
}

/** The events of every workflow that the query finds, once it finds `least`. */
export async function historiesOf(client, query, least = 1) {
  const found = await eventually(async () => {
    const listed = [];
    for await (const { workflowId } of client.workflow.list({ query })) listed.push(workflowId);
    return listed.length >= least && listed;
  });
  return Promise.all(found.map(async (id) => (await client.workflow.getHandle(id).fetchHistory()).events));
}

import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { CleanupResult } from '../../shared/contracts/deployment';
import { describeLeak } from '../../shared/deployment/describe';
import { counted } from '../../shared/text/quantities';
import { withSession, withStore } from '../temporal/session';
import { resultOf, withOwnWorkflow } from '../temporal/workflows';
import { EXIT_STATUS } from '../terminal/exit';
import { examples, JSON_HELP, type JsonOption } from '../terminal/options';
import { print, printJson, tell } from '../terminal/print';

export function define(command: Command): void {
  command.option('--json', JSON_HELP).addHelpText('after', examples('sonde cleanup')).action(cleanup);
}

async function cleanup({ json }: JsonOption): Promise<void> {
  const isLedgerEmpty = await withStore(async ({ ledger }) => (await ledger.list()).length === 0);
  const result = isLedgerEmpty ? { destroyed: [], leaks: [] } : await runCleanup();
  if (json) printJson(result);
  else print(describeCleanup(result));
  if (result.leaks.length > 0) process.exitCode = EXIT_STATUS.failed;
}

function runCleanup(): Promise<CleanupResult> {
  return withSession(async (session) => {
    const workflowId = `cleanup-${randomUUID().slice(0, 8)}`;
    const result = await withOwnWorkflow(session, { type: 'cleanup', workflowId, input: {} }, resultOf<CleanupResult>);
    const leaked = new Set(result.leaks.map(({ deploymentId }) => deploymentId));
    const inUse = (await session.store.ledger.list()).filter(({ deploymentId }) => !leaked.has(deploymentId));
    for (const id of new Set(inUse.map(({ studyId }) => studyId))) {
      tell(`"${id}" has not ended, so its hosts stay. "sonde cancel ${id}" ends it and tears them down.`);
    }
    return result;
  });
}

function describeCleanup({ destroyed, leaks }: CleanupResult): string {
  if (destroyed.length + leaks.length === 0) return 'Nothing to clean up.';
  return [
    ...destroyed.map(({ deploymentId, resource }) => `Destroyed ${resource} of ${deploymentId}.`),
    ...leaks.map(describeLeak),
    `${counted(destroyed.length, 'resource')} destroyed, ${leaks.length} left.`,
  ].join('\n');
}

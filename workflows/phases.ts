import { CancellationScope, isCancellation, setCurrentDetails } from '@temporalio/workflow';
import type { PhasesInput, PhasesResult } from '../shared/contracts/phases';
import { formatPercent } from '../shared/text/quantities';
import { asCode } from '../shared/text/wording';
import { computing, storing } from './proxies';

const { loadTraces, trainPhases } = computing;
const { closePhases } = storing;

/** Learns the phases of a study's telemetry, or of trace files. Training that is interrupted resumes from a checkpoint. */
export async function phases(input: PhasesInput): Promise<PhasesResult> {
  setCurrentDetails('Loading the traces');
  const key = await CancellationScope.nonCancellable(() => loadTraces(input));
  try {
    setCurrentDetails('Training. The heartbeat of the pending activity tells how far it has come.');
    const result = await trainPhases(key);
    setCurrentDetails(
      result.phases.map(({ name, share }) => `- ${asCode(name)}: ${formatPercent(share)} of the time`).join('\n'),
    );
    await CancellationScope.nonCancellable(() => closePhases(key, 'completed'));
    return result;
  } catch (error) {
    await CancellationScope.nonCancellable(() => closePhases(key, isCancellation(error) ? 'cancelled' : 'failed'));
    throw error;
  }
}

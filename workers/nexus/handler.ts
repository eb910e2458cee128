import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { startWorkflow, type WorkflowHandle, WorkflowRunOperationHandler } from '@temporalio/nexus';
import { HandlerError, type StartOperationContext, serviceHandler } from 'nexus-rpc';
import { sondeService } from './service';

/** The workflows check the input, so a caller is refused in the same words by whichever way it comes in. */
export const sondeHandler = serviceHandler(sondeService, {
  study: new WorkflowRunOperationHandler((context, input) => {
    const { id, ...source } = { ...input };
    return start(context, 'study', source, id);
  }),
  predict: new WorkflowRunOperationHandler((context, input) => start(context, 'predict', input)),
  recommend: new WorkflowRunOperationHandler((context, input) => start(context, 'recommend', input)),
});

/** A request that is delivered twice has the same id both times, and so starts one workflow. */
async function start<Result>(
  context: StartOperationContext,
  type: keyof typeof sondeService.operations,
  input: unknown,
  workflowId: unknown = `${type}-${context.requestId}`,
): Promise<WorkflowHandle<Result>> {
  if (typeof workflowId !== 'string' || workflowId === '')
    throw new HandlerError('BAD_REQUEST', 'id must be text that is not empty. Leave it out to have one made up.');
  try {
    return await startWorkflow<(input: unknown) => Promise<Result>>(context, type, { workflowId, args: [input] });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    throw new HandlerError('BAD_REQUEST', `"${workflowId}" is running already. Give this study another id.`);
  }
}

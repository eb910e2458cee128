import { ApplicationFailure, defaultPayloadConverter, type PayloadCodec } from '@temporalio/common';
import { unreadable } from '../shared/contracts/unreadable';
import { messageOf } from '../shared/errors';

/** The tag in the id of a study's child. */
const CHILD_TAG = /~[\da-f]{8}\b/;

/**
 * Temporal retries for ever what a worker cannot decode. That is right for what another worker wrote, which a worker with
 * the right codec can take up. A caller must be told instead, so its payloads become a note that the workflow refuses.
 */
export function refusingUnreadable(codec: PayloadCodec): PayloadCodec {
  return {
    encode: (payloads, context) => codec.encode(payloads, context),
    decode: (payloads, context) =>
      codec.decode(payloads, context).catch((error: unknown) => {
        const reason = `The worker cannot read the input. ${messageOf(error)}`;
        // The SDK answers a Nexus caller with BAD_REQUEST for this type.
        if (context?.type === 'nexus') throw ApplicationFailure.nonRetryable(reason, 'PayloadValidationError');
        if (context?.type !== 'workflow' || CHILD_TAG.test(context.workflowId)) throw error;
        return payloads.map(() => defaultPayloadConverter.toPayload(unreadable(reason)));
      }),
  };
}

import { isInputError, messageOf } from '../../shared/errors';
import type { TaskReply, TaskRequest } from './computer';
import { tasks } from './tasks';

type Task = (input: unknown, send: (message: unknown) => void) => unknown;

export default async function runTask({ name, input, port }: TaskRequest): Promise<TaskReply> {
  try {
    return { value: await (tasks[name] as Task)(input, (message) => port.postMessage(message)) };
  } catch (error) {
    return isInputError(error) ? { problems: error.problems } : { breakdown: messageOf(error) };
  } finally {
    port.close();
  }
}

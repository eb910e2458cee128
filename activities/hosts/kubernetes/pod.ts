import { PassThrough } from 'node:stream';
import { Exec, type V1Pod } from '@kubernetes/client-node';
import { MAIN_CONTAINER } from '../../../shared/study/hosts/kubernetes';
import { HostLost, type Waiting } from '../host';
import { pollCluster } from '../poll';
import { isOwn, type Tags } from '../provisioning';
import { type Channel, tailOf } from '../remote/session';
import { endOf, mainStatusOf, obstacleOf, stallOf } from './fate';
import { ANSWER_TIMEOUT_MS, type Namespace } from './namespace';

/** An image of tens of gigabytes may take most of this to pull. */
const START_MINUTES = 30;
/** A pod on a node that does not answer is never removed. */
const REMOVAL_MS = 60_000;

/** The pod of one host, whether or not it exists. */
export class Pod {
  readonly name: string;

  constructor(
    readonly namespace: Namespace,
    readonly tags: Tags,
  ) {
    this.name = tags['sonde.host'];
  }

  /** A pod that has the name but not our labels is not found. */
  async find(): Promise<V1Pod | undefined> {
    const found = await this.namespace.pod(this.name);
    return isOwn(found?.metadata?.labels, this.tags) ? found : undefined;
  }

  /** Throws the reason if it is gone or has ended. */
  async living(): Promise<V1Pod> {
    const found = await this.find();
    if (!found) throw new HostLost(`The pod ${this.name} is gone.`);
    const end = endOf(found);
    if (end) throw end;
    return found;
  }

  /** Returns the pod's address. A stall that the kubelet warns of is a wait, but pulling the image is not. */
  async awaitStart({ signal, onWait }: Waiting): Promise<string> {
    let stall: string | undefined;
    const look = async (): Promise<string | undefined> => {
      const found = await this.living();
      if (mainStatusOf(found)?.state?.running) return found.status?.podIP;
      const events = await this.namespace.eventsOf(found);
      const obstacle = obstacleOf(found, events);
      if (obstacle) throw obstacle;
      stall = stallOf(events);
      onWait?.(stall && `its pod to start (${stall})`);
      return undefined;
    };
    const address = await pollCluster(look, START_MINUTES * 60_000, signal);
    onWait?.();
    if (address) return address;
    throw new HostLost(`The pod ${this.name} did not start within ${START_MINUTES} minutes. ${stall ?? ''}`.trim());
  }

  async openShell(): Promise<Channel> {
    await this.living();
    const [input, output, errors] = [new PassThrough(), new PassThrough(), new PassThrough()];
    const stderr = tailOf(errors);
    let failure: string | undefined;
    const { login, name } = this.namespace;
    const socket = await new Promise<Awaited<ReturnType<Exec['exec']>>>((resolve, reject) => {
      setTimeout(() => reject(new Error('the cluster did not open a shell in time')), ANSWER_TIMEOUT_MS).unref();
      new Exec(login)
        .exec(name, this.name, MAIN_CONTAINER, ['sh'], output, errors, input, false, ({ message }) => {
          failure = message;
        })
        // The library rejects with an event, which also holds the connection's credentials.
        .then(resolve, ({ message }) => reject(new Error(message)));
    });
    const ended = new Promise<string>((resolve) => {
      socket.once('close', () => resolve(stderr() || failure || 'its shell ended'));
    });
    return { input, output, ended, close: () => socket.terminate() };
  }

  /** Returns once its room is free again. False if there was no such pod. */
  async remove(): Promise<boolean> {
    const found = await this.find();
    if (!found) return false;
    await this.namespace.deletePod(found);
    const graceMs = 1000 * (found.spec?.terminationGracePeriodSeconds ?? 0);
    if (await pollCluster(async () => !(await this.find()), graceMs + REMOVAL_MS)) return true;
    throw new Error(`the pod ${this.name} was deleted, but is still terminating on the node ${found.spec?.nodeName}`);
  }
}

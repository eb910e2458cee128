import { existsSync } from 'node:fs';
import { type Host, HostLost } from '../host';
import type { HostFolder } from './folder';
import { HostSnapshots, Pause } from './host-snapshots';
import { Launcher } from './launcher';
import type { WorkerMachine } from './machine';
import { endProcesses, Membership } from './membership';
import { Meter } from './meter';
import { answersHttp, claimPort, isListening, LOOPBACK } from './network';
import { JobRun } from './run';
import { Services } from './services';
import { addSourceFiles } from './source';

export function hostLost(path: string): HostLost {
  return new HostLost(`The local host at ${path} is gone: it was removed, or the machine restarted.`);
}

export function openLocalHost(host: HostFolder, machine: WorkerMachine): Host {
  const membership = new Membership(host, machine.table);
  const launcher = new Launcher(host, machine);
  const services = new Services(host, launcher, membership);
  const meter = new Meter(host, membership);
  const snapshots = new HostSnapshots(host, membership);
  new Pause(host, membership).resumeIfAbandoned();

  const stop = async (jobId: string): Promise<void> => {
    const job = host.job(jobId);
    if (existsSync(job.path)) await endProcesses(membership, [job]);
  };
  const whileThere =
    <Arguments extends unknown[], Result>(method: (...values: Arguments) => Result | Promise<Result>) =>
    async (...values: Arguments): Promise<Result> => {
      if (!host.isReady) throw hostLost(host.path);
      return method(...values);
    };

  return {
    address: LOOPBACK,
    sendFiles: whileThere((files) => addSourceFiles(host, files)),
    run: whileThere((job, options = {}) =>
      new JobRun(job, options, { host, launcher, meter, stop: () => stop(job.id) }).result(),
    ),
    startService: whileThere((job) => services.start(job)),
    serviceState: whileThere((jobId) => services.state(jobId)),
    serviceOutput: whileThere((jobId) => services.output(jobId)),
    stop: whileThere(stop),
    freePorts: whileThere((count) => Promise.all(Array.from({ length: count }, () => claimPort(host)))),
    isListening: whileThere(isListening),
    answersHttp: whileThere(answersHttp),
    hasSnapshot: whileThere((id) => snapshots.has(id)),
    snapshot: whileThere((id) => snapshots.take(id)),
    restore: whileThere((id) => snapshots.restore(id)),
    readCounters: whileThere(() => meter.read()),
  };
}

export async function endAllProcesses(host: HostFolder, machine: WorkerMachine): Promise<void> {
  const membership = new Membership(host, machine.table);
  new Pause(host, membership).resume();
  await endProcesses(membership, host.jobs());
  await new Services(host, new Launcher(host, machine), membership).allClosed();
}

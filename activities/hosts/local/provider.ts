import { randomBytes } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../../shared/errors';
import { isWithin, realPathOf, writeRecord } from '../../files/disk';
import {
  checkedName,
  type Host,
  type HostContext,
  HostLost,
  type HostProvider,
  HostRefused,
  type HostRequest,
  type Source,
} from '../host';
import { HostFolder, type LocalHostRecord, makeFolder, PASSABLE, READABLE, recordFileIn } from './folder';
import { HostSnapshots, Pause } from './host-snapshots';
import { createCgroups, planLimits, removeCgroups } from './limits';
import { inspectMachine, type WorkerMachine } from './machine';
import { endProcesses, Membership } from './membership';
import { Meter } from './meter';
import { answersHttp, claimPort, isListening, LOOPBACK, releasePorts } from './network';
import { JobRun } from './run';
import { Services } from './services';
import { Remover } from './snapshots/remover';
import { checkSnapshotPaths, outsideRoots } from './snapshots/roots';
import { rawPath } from './snapshots/walk';
import { addSourceFiles } from './source';
import { Launcher } from './supervisor';

type Request = HostRequest<'local'>;
type Context = Pick<HostContext, 'home' | 'environment'>;

/** Hosts that are folders under SONDE_HOME, and processes on the worker's own machine. */
export function createLocalProvider(
  context: Context,
  machine: WorkerMachine = inspectMachine(context.environment),
): HostProvider<'local'> {
  return new LocalProvider(context, machine);
}

class LocalProvider implements HostProvider<'local'> {
  private readonly hostsFolder: string;
  private readonly bootId: string;
  /** The hosts that this worker has used, by path, so that it can destroy one whose folder was deleted. */
  private readonly known = new Map<string, HostFolder>();

  constructor(
    private readonly context: Context,
    private readonly machine: WorkerMachine,
  ) {
    this.hostsFolder = realPathOf(join(context.home, 'hosts'));
    this.bootId = machine.table.bootId();
  }

  async create(request: Request, source: Source, signal: AbortSignal): Promise<Host> {
    signal.throwIfAborted();
    const host = this.remember(HostFolder.at(this.pathOf(request)) ?? this.register(request, source));
    if (!host.isReady) {
      this.refuseSharedRoots(host);
      enforceLimits(host);
      makeFolder(host.work, READABLE);
      if (!host.record.sourceFolder || source.isChanged) await addSourceFiles(host, await source.files());
      signal.throwIfAborted();
      writeFileSync(host.readyFile, '');
    }
    return this.open(request);
  }

  async open(request: Request): Promise<Host> {
    const host = HostFolder.at(this.pathOf(request));
    if (!host?.isReady || host.record.bootId !== this.bootId) throw hostLost(this.pathOf(request));
    const inherited = Object.entries(this.machine.environment).filter(
      ([name]) => !request.withheldNames?.includes(name),
    );
    return openLocalHost(this.remember(host), { ...this.machine, environment: Object.fromEntries(inherited) });
  }

  async destroy(request: Request): Promise<void> {
    const path = this.pathOf(request);
    const onDisk = HostFolder.at(path);
    const host = onDisk ? this.remember(onDisk) : this.known.get(path);
    if (host) rmSync(host.readyFile, { force: true });
    // After a restart of the machine nothing is left running, and recorded ids may be those of strangers.
    if (host?.record.bootId === this.bootId) {
      await endAllProcesses(host, this.machine);
      await removeCgroups(host.record.limits);
    }
    await new Remover().remove(rawPath(path));
    this.known.delete(path);
  }

  async close(): Promise<void> {}

  private remember(host: HostFolder): HostFolder {
    const known = this.known.get(host.path);
    if (known && isDeepStrictEqual(known.record, host.record)) return known;
    this.known.set(host.path, host);
    return host;
  }

  private pathOf({ name }: Request): string {
    return join(this.hostsFolder, checkedName(name));
  }

  private register(request: Request, source: Source): HostFolder {
    const problems = checkSnapshotPaths(request.snapshotPaths, this.context);
    if (problems.length > 0) throw new HostRefused(problems.join('\n'));
    const token = randomBytes(12).toString('hex');
    const neighbours = request.spec.cpus ? this.liveHosts().map(({ record }) => record.limits) : [];
    const record: LocalHostRecord = {
      token,
      bootId: this.bootId,
      notBefore: this.machine.table.now(),
      sourceFolder: source.folder,
      outsideRoots: outsideRoots(request.snapshotPaths, this.context),
      limits: planLimits(request.spec, `sonde-${token}`, this.machine, neighbours),
    };
    const path = this.pathOf(request);
    for (const folder of [dirname(this.hostsFolder), this.hostsFolder, path]) makeFolder(folder, PASSABLE);
    writeRecord(recordFileIn(path), record);
    return new HostFolder(path, record);
  }

  /** The host is on record by now, so of two workers that want one path, at least one sees the other. */
  private refuseSharedRoots(host: HostFolder): void {
    for (const root of host.record.outsideRoots) {
      const overlaps = (other: string): boolean => isWithin(root, other) || isWithin(other, root);
      const rival = this.liveHosts().find(
        ({ path, record }) => path !== host.path && record.outsideRoots.some(overlaps),
      );
      if (!rival) continue;
      rmSync(recordFileIn(host.path));
      throw new HostRefused(
        `The snapshot path ${root} is in use by another local host, ${rival.path}, and a restore of one would undo ` +
          'the other\'s work. Keep the files in the working directory; or, if that host is left over, run "sonde cleanup".',
      );
    }
  }

  private liveHosts(): HostFolder[] {
    return HostFolder.allIn(this.hostsFolder).filter(({ record }) => record.bootId === this.bootId);
  }
}

function enforceLimits({ record: { limits } }: HostFolder): void {
  try {
    createCgroups(limits);
  } catch (error) {
    throw new HostRefused(`This machine refused the cgroup for a local host: ${messageOf(error)}`);
  }
}

function hostLost(path: string): HostLost {
  return new HostLost(`The local host at ${path} is gone: it was removed, or the machine restarted.`);
}

function openLocalHost(host: HostFolder, machine: WorkerMachine): Host {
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
    run: whileThere((job, options = {}) =>
      new JobRun(job, options, { host, launcher, meter, stop: () => stop(job.id) }).result(),
    ),
    startService: whileThere((job) => services.start(job)),
    serviceState: whileThere((jobId) => services.state(jobId)),
    serviceOutput: whileThere((jobId) => services.output(jobId)),
    stop: whileThere(stop),
    hasProcesses: whileThere((jobId) => services.hasProcesses(jobId)),
    freePorts: whileThere((count) => Promise.all(Array.from({ length: count }, () => claimPort(host)))),
    isListening: whileThere(isListening),
    answersHttp: whileThere(answersHttp),
    hasSnapshot: whileThere((id) => snapshots.has(id)),
    snapshot: whileThere((id) => snapshots.take(id)),
    restore: whileThere((id) => snapshots.restore(id)),
    saveLayer: whileThere((layer) => snapshots.saveLayer(layer)),
    rollBack: whileThere(async (layer, keptPorts) => {
      await endAllProcesses(host, machine);
      for (const { path } of host.jobs()) await new Remover().remove(rawPath(path));
      releasePorts(host, keptPorts);
      await snapshots.rollBack(layer);
    }),
    readCounters: whileThere(() => membership.withoutBlocking(() => meter.read())),
  };
}

async function endAllProcesses(host: HostFolder, machine: WorkerMachine): Promise<void> {
  const membership = new Membership(host, machine.table);
  new Pause(host, membership).resume();
  await endProcesses(membership, host.jobs());
  await new Services(host, new Launcher(host, machine), membership).allClosed();
}

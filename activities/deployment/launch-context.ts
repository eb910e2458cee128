import type { Launch } from '../../shared/deployment/launch';
import { dnsPart, stepName } from '../../shared/deployment/launch';
import { hiddenFrom, Layers } from '../../shared/deployment/layers';
import type { Secrets } from '../../shared/deployment/secrets';
import { resolveFields } from '../../shared/study/hosts/fields';
import type { ResolvedHost } from '../../shared/study/hosts/kinds';
import { HOST_CAPABILITIES, type HostCapabilities } from '../../shared/study/hosts/kinds';
import {
  ancestorsOf,
  type Layout,
  layOut,
  nodeName,
  type Replica,
  replicasOf,
  type StepNode,
} from '../../shared/study/layout';
import type { Component, Step, Study } from '../../shared/study/study';
import type { Dependencies } from '../context/dependencies';
import { readSecrets, secretNamesOf } from '../context/secrets';
import type { Host, HostRequest } from '../hosts/host';
import type { StoredStudy } from '../store/store';
import { SourceChanges } from '../study/source-changes';
import { loadAllowedStudy } from '../study/stored';
import { Journal, type StepRecord } from './journal';
import type { Transcript } from './transcript';

/** One replica's run of one step. */
export interface Task {
  /** Such as `worker[2].install`. */
  readonly name: string;
  readonly replica: Replica;
  readonly node: StepNode;
  readonly step: Step;
}

/** One attempt of one task, once the journal knows of it. */
export interface Attempt {
  readonly context: LaunchContext;
  readonly task: Task;
  readonly host: Host;
  readonly record: StepRecord;
  readonly transcript: Transcript;
  readonly signal: AbortSignal;
}

/** Told what the launch has begun to wait for, and told nothing once that wait is over. */
type OnWait = (what?: string) => void;

/** Each attempt is a job of its own, so that ending the orphans of one can never touch another. */
export function jobIdOf({ step }: Task, attempt: number): string {
  return `${step.id}.${attempt}`;
}

/** One launch as an activity sees it: its study, its replicas and their hosts. */
export class LaunchContext {
  readonly study: Study;
  readonly layout: Layout;
  readonly secrets: Secrets;
  readonly journal: Journal;
  readonly sourceChanges: SourceChanges;
  private readonly hosts = new Map<Replica, Promise<Host>>();
  private knownLayers?: Layers;

  static async load(deps: Dependencies, launch: Launch, onWait: OnWait = () => {}): Promise<LaunchContext> {
    return new LaunchContext(deps, launch, await loadAllowedStudy(deps, launch), onWait);
  }

  private constructor(
    readonly deps: Dependencies,
    readonly launch: Launch,
    readonly stored: StoredStudy,
    readonly onWait: OnWait,
  ) {
    this.study = stored.study;
    this.layout = layOut(this.study.components, launch.configuration);
    this.secrets = readSecrets(secretNamesOf(this.study), deps.environment);
    this.journal = new Journal(deps.store, launch.deploymentId, launch.name);
    this.sourceChanges = new SourceChanges(deps.store, launch.studyId, stored, deps.machine);
  }

  get layers(): Layers {
    this.knownLayers ??= new Layers(this.layout.graph);
    return this.knownLayers;
  }

  get readsStudyFolder(): boolean {
    const isLocal = this.replicasWith('sharesWorkerFiles').length > 0;
    return isLocal && this.sourceChanges.isHere && Object.keys(this.stored.fileDigests).length > 0;
  }

  /** Its last attempt neither succeeded nor failed, and no error of its host is to blame. */
  async wasInterrupted(task: string): Promise<boolean> {
    const record = await this.journal.step(task);
    return record?.timeline.at(-1)?.outcome === 'interrupted' && !(await this.journal.lastHostError(task));
  }

  replica(name: string): Replica {
    return this.layout.replicas.find((replica) => replica.name === name) as Replica;
  }

  task(replica: Replica, stepId: string): Task {
    const node = this.layout.graph.get(nodeName({ component: replica.component.name, step: stepId })) as StepNode;
    return { name: stepName(replica.name, stepId), replica, node, step: node.step };
  }

  /** Undefined for the creation of a host, which is a task too. */
  stepNamed(task: string): Step | undefined {
    return this.layout.replicas.flatMap((replica) => this.tasksOf(replica)).find(({ name }) => name === task)?.step;
  }

  /** In the order in which the replica runs them. */
  tasksOf(replica: Replica): Task[] {
    return replica.component.steps.map(({ id }) => this.task(replica, id));
  }

  /** In replica order. */
  tasksIn({ component, step }: StepNode): Task[] {
    return replicasOf(this.layout, component.name).map((replica) => this.task(replica, step.id));
  }

  /** All that must finish before the task can start. */
  tasksBefore({ replica, node }: Task): Task[] {
    const { graph } = this.layout;
    const ancestors = ancestorsOf(graph, node);
    // It waits for the other replicas of its own component only where a `needs` or an input says so.
    const needed = [node, ...ancestors].flatMap(({ needs }) => needs.flatMap((name) => graph.get(name) ?? []));
    const ofEveryReplica = new Set([...new Set(needed)].flatMap((need) => [need, ...ancestorsOf(graph, need)]));
    return [...ancestors].flatMap((ancestor) =>
      ofEveryReplica.has(ancestor) ? this.tasksIn(ancestor) : this.task(replica, ancestor.step.id),
    );
  }

  host(replica: Replica): Promise<Host> {
    const host = this.hosts.get(replica) ?? this.open(this.request(replica));
    this.hosts.set(replica, host);
    return host;
  }

  replicasWith(capability: keyof HostCapabilities): Replica[] {
    return this.layout.replicas.filter(
      ({ component }) => HOST_CAPABILITIES[this.study.hosts[component.host].kind][capability],
    );
  }

  request(replica: Replica): HostRequest {
    return {
      name: this.hostName(replica),
      deployment: this.launch.name,
      studyId: this.launch.studyId,
      expiresAtMs: this.launch.expiresAtMs,
      spec: this.specOf(replica.component),
      secretNames: secretNamesOf(this.study),
      withheldNames: [...new Set(replica.component.steps.flatMap((step) => hiddenFrom(step, this.study)))],
      snapshotPaths: replica.component.snapshot || [],
      fleet: this.layout.components.map((component) => ({
        spec: this.specOf(component),
        names: replicasOf(this.layout, component.name).map((member) => this.hostName(member)),
      })),
    };
  }

  /** The number keeps apart components whose names come to the same in DNS. */
  private hostName(replica: Replica): string {
    const parts = [this.launch.name, dnsPart(replica.component.name), this.layout.replicas.indexOf(replica) + 1];
    return parts.filter(Boolean).join('-');
  }

  private specOf(component: Component): ResolvedHost {
    return resolveFields(this.study.hosts[component.host], this.launch.configuration);
  }

  private async open(request: HostRequest): Promise<Host> {
    return (await this.deps.hosts.of(request.spec.kind)).open(request);
  }
}

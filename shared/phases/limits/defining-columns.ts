import { selectColumns } from '../../formats/traces/format';
import type { PhaseOptions } from '../../study/study';
import { type Column, isLimitColumn, type Trace } from '../../study/trace';
import { activeShare, lostCores } from './judge';
import { useOf } from './use';

/** Small synced writes hardly show as traffic, so waiting for the disk counts as using it. The first is the steadier. */
const DISK_WAITS = ['disk_wait_share', 'disk_wait_threads'];
/** A row in which neighbours left it less of the time than this tells little, and is not scaled up any further. */
const LEAST_LEFT = 0.1;

/**
 * The columns of a study's trace that define and name phases: what the replica itself uses, unless `columns` names
 * others. Where its processor use is machine-wide, the replica has that machine to itself.
 */
export function definingColumns(recorded: Trace, options: PhaseOptions): Trace {
  const named = options.columns ?? [];
  const diskWait = DISK_WAITS.find((name) => recorded.columns.some((column) => column.name === name));
  const isKept = ({ name }: Column): boolean => (named.length > 0 ? named.includes(name) : name === diskWait);
  const ofUse = recorded.columns.filter((column) => !isLimitColumn(column) || isKept(column));
  const { columns } = selectColumns({ ...recorded, columns: ofUse }, options);
  const own = columns.filter(({ isMachineWide }) => !isMachineWide);
  const sharesMachine = ofUse.some(({ resource, isMachineWide }) => resource === 'cpu' && !isMachineWide);
  return { ...recorded, columns: sharesMachine && named.length === 0 && own.length > 0 ? own : columns };
}

/** Neighbours slow all that a replica does, so its rates are also given for the part of the time that they left it. */
export function withoutNeighbours(defining: Trace, recorded: Trace): Trace {
  if (!recorded.columns.some(isLimitColumn)) return defining;
  const { t } = recorded;
  const left = t.map((toSeconds, row) => {
    const use = useOf(recorded, { fromSeconds: t[row - 1] ?? 0, toSeconds });
    const lost = lostCores(use, 0);
    return Math.max(LEAST_LEFT, 1 - (activeShare(use) * lost) / (use.cpu + lost)) || 1;
  });
  const columns = defining.columns.map((column) =>
    column.resource && column.resource !== 'memory'
      ? { ...column, undisturbed: column.values.map((value, row) => value / left[row]) }
      : column,
  );
  return { ...defining, columns };
}

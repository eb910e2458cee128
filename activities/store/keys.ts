/** Where a study or a `phases` run keeps things among its documents and files. They are part of the store's format. */
export const KEYS = {
  study: 'study',
  reused: 'reused',
  priors: 'priors',
  /** As the last round knew it, with what was added since the start. */
  budget: 'budget',
  /** Followed by the round's number. */
  roundState: 'round-state/',
  roundErrors: 'round-errors/',
  result: 'result',
  model: 'model.json',
  /** Followed by the file's path. */
  plainSource: 'source/plain/',
  executableSource: 'source/executable/',
  /** The travelling files that were found changed in the study's folder. */
  changedFiles: 'changed-files',
  /** Followed by the deployment, the step and the attempt. */
  artifacts: 'artifacts/',
  phaseSource: 'phase-source',
  phaseModel: 'phase-model.json',
  phaseTimes: 'phase-times.json',
  phaseLabels: 'labels',
  checkpoint: 'checkpoint',
} as const;

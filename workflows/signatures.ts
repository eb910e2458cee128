// The only module of workflows/ that the client may import. It holds types alone, so no code crosses over.
export type { cleanup, deployment, file, phases, predict, recommend, study } from '.';

export { cleanup } from './cleanup';
export { deployment } from './deployment';
export { phases } from './phases';
export { file, predict, recommend } from './questions';
export { study } from './study';

export { cleanup } from './cleanup';
export { deployment } from './deployment';
export { phases } from './phases';
export { study } from './study';

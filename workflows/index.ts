export { cleanup } from './cleanup';
export { deployment } from './deployment';
export { study } from './study';

import type { Path } from './file/fault';
import { fieldsOf } from './hosts/fields';
import type { Study } from './study';

/** Every secret that a study names, for its scripts or for Sonde's own use, and where it does. */
export function secretsNamedBy({ secrets, hosts, notify, telemetry }: Study): { path: Path; name: string }[] {
  const places = [
    ...secrets.map((name, index) => ({ path: ['secrets', index], name })),
    ...fieldsOf(hosts, ['hosts']).map(({ path, field }) => ({
      path,
      name: 'secret' in field ? field.secret : undefined,
    })),
    { path: ['notify', 'secret'], name: notify?.secret },
    { path: ['telemetry', 'prometheus', 'token'], name: telemetry ? telemetry.prometheus?.tokenSecret : undefined },
  ];
  return places.flatMap(({ path, name }) => (name === undefined ? [] : { path, name }));
}

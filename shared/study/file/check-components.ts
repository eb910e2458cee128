import { suggest } from '../../text/suggest';
import type { Component, Study } from '../study';
import { checkSteps } from './check-steps';
import type { Fault } from './fault';

export function checkComponents(study: Study): Fault[] {
  const repeatedIds = study.components.flatMap(checkIds);
  return [
    ...checkMeasured(study.components),
    ...study.components.flatMap((component) => [...checkHost(component, study), ...checkVariables(component, study)]),
    ...(repeatedIds.length > 0 ? repeatedIds : checkSteps(study)),
  ];
}

function checkMeasured(components: readonly Component[]): Fault[] {
  const measured = components.flatMap(({ name, replicas, steps }) =>
    steps.flatMap(({ measure }, index) => (measure ? [{ name, replicas, index }] : [])),
  );
  if (measured.length === 0)
    return [{ path: ['components'], message: 'no step is measured. Add "measure: true" to one' }];
  const [first, ...others] = measured;
  const faults = others.map(
    ({ name, index }): Fault => ({
      path: ['components', name, 'steps', index, 'measure'],
      message: 'only one step can be measured, and an earlier one is. Remove one "measure"',
    }),
  );
  if (first.replicas === '1') return faults;
  const message =
    'must be 1 where the measured step is. Move that step to a component of its own, which needs these replicas';
  return [...faults, { path: ['components', first.name, 'replicas'], message }];
}

function checkIds({ name, steps }: Component): Fault[] {
  return steps.flatMap(({ id }, index) =>
    steps.findIndex((step) => step.id === id) < index
      ? [
          {
            path: ['components', name, 'steps', index, 'id'],
            message: `"${id}" is the id of an earlier step. Rename one`,
          },
        ]
      : [],
  );
}

function checkHost({ name, host }: Component, { hosts }: Study): Fault[] {
  if (Object.hasOwn(hosts, host)) return [];
  return [
    { path: ['components', name, 'host'], message: `there is no host "${host}". ${suggest(host, Object.keys(hosts))}` },
  ];
}

function checkVariables({ name, steps }: Component, { space, secrets }: Study): Fault[] {
  const given = [...space.dimensions.map((dimension) => dimension.name), ...secrets];
  return steps.flatMap(({ ports, inputs, env, ready }, index) => {
    const path = ['components', name, 'steps', index];
    const faults = Object.entries({ ports, inputs: Object.keys(inputs), env: Object.keys(env) }).flatMap(
      ([key, variables]) =>
        variables
          .filter((variable) => given.includes(variable))
          .map(
            (variable): Fault => ({
              path: [...path, key],
              message: `"${variable}" would hide the dimension or secret of that name. Rename one`,
            }),
          ),
    );
    const port = ready?.kind === 'run' ? undefined : ready?.port;
    const known = steps.slice(0, index + 1).flatMap((step) => step.ports);
    if (typeof port !== 'string' || known.includes(port)) return faults;
    const message = `"${port}" is not in the ports of this step or an earlier one. ${suggest(port, known)}`;
    return [...faults, { path: [...path, 'ready', 'port'], message }];
  });
}

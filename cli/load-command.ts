interface Commands {
  bottleneck: typeof import('./commands/bottleneck');
  cancel: typeof import('./commands/cancel');
  cleanup: typeof import('./commands/cleanup');
  compare: typeof import('./commands/compare');
  deploy: typeof import('./commands/deploy');
  export: typeof import('./commands/export');
  fit: typeof import('./commands/fit');
  forecast: typeof import('./commands/forecast');
  import: typeof import('./commands/import');
  init: typeof import('./commands/init');
  label: typeof import('./commands/label');
  list: typeof import('./commands/list');
  logs: typeof import('./commands/logs');
  phases: typeof import('./commands/phases');
  plan: typeof import('./commands/plan');
  predict: typeof import('./commands/predict');
  recommend: typeof import('./commands/recommend');
  run: typeof import('./commands/run');
  serve: typeof import('./commands/serve');
  simulate: typeof import('./commands/simulate');
  status: typeof import('./commands/status');
}

/** By `require`, since a first `import()` starts Node's other module loader, which a quick command would notice. */
export function loadCommand<Name extends keyof Commands>(name: Name): Commands[Name] {
  return require(`./commands/${name}`);
}

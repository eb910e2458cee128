/** What a study can be found by in the Web UI, in a namespace that has all of them. */
export const SEARCH_ATTRIBUTES = {
  name: { name: 'SondeStudy', type: 'KEYWORD' },
  stage: { name: 'SondeStage', type: 'KEYWORD' },
  deployments: { name: 'SondeDeployments', type: 'INT' },
  error: { name: 'SondeError', type: 'DOUBLE' },
} as const;

const common = {
  testEnvironment: 'node',
  // Looking up a global inside jest's sandbox is slow, and numerical code does so in every loop.
  sandboxInjectedGlobals: [
    'Math',
    'Number',
    'Boolean',
    'Object',
    'Array',
    'Float64Array',
    'Float32Array',
    'Int32Array',
  ],
  transform: { '\\.[jt]s$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  // These packages are ES modules, which Node can require and jest cannot.
  transformIgnorePatterns: ['/node_modules/(?!(p-[\\w-]+|yocto-queue|get-port|is-network-error)/)', '/dist/'],
  modulePathIgnorePatterns: ['<rootDir>/.sonde'],
};

module.exports = {
  globalSetup: '<rootDir>/test/support/install-server.js',
  testTimeout: 180_000,
  // Most tests wait for a server or a script, so more of them run at once than there are processors.
  maxWorkers: 3,
  projects: [
    {
      ...common,
      displayName: 'core',
      testMatch: ['<rootDir>/test/**/*.test.ts'],
      testPathIgnorePatterns: ['<rootDir>/test/services/', '<rootDir>/test/openstack/'],
    },
    { ...common, displayName: 'services', testMatch: ['<rootDir>/test/services/**/*.test.ts'] },
    // These tests can run only on the network of the cloud that test/openstack/run.sh starts.
    ...(process.env.OPENSTACK_FOLDER
      ? [{ ...common, displayName: 'openstack', testMatch: ['<rootDir>/test/openstack/*.test.ts'] }]
      : []),
  ],
};

// Jest's global set-up: installs the Temporal server if need be, so that no test spends its time limit waiting for that.
const { findTemporal } = require('../../dist/workers/server/binary');
const { readSettings } = require('../../dist/workers/home/settings');

module.exports = () => findTemporal(readSettings(), { tell: console.error });

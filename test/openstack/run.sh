#!/bin/bash
# Starts real OpenStack, and runs this folder's tests on its network. The arguments go to jest.
set -euo pipefail
cd "$(dirname "$0")/../.."

test/services/sandbox/openstack.sh install
# That network has no route out, so the Temporal server is installed first.
node -e "require('./test/support/install-server.js')()"
OPENSTACK_FOLDER=$(mktemp -d)
export OPENSTACK_FOLDER
trap 'rm -rf "$OPENSTACK_FOLDER"' EXIT
test/services/sandbox/openstack.sh run "$OPENSTACK_FOLDER" node_modules/.bin/jest --selectProjects openstack --runInBand "$@"

#!/bin/sh
# Runs one of PostgreSQL's programs, wherever they are installed. The server refuses root, so root runs it as nobody.
# shellcheck disable=SC2086 # $nobody holds several options.
set -eu

# Debian keeps the server's programs off the PATH.
for folder in /usr/lib/postgresql/*/bin; do
  if [ -d "$folder" ]; then PATH=$folder:$PATH; fi
done

case $(id -u):$1 in
  0:initdb) mkdir data && chown nobody data password ;;
  0:postgres | 0:pg_ctl) ;;
  *) exec "$@" ;;
esac

nobody="--reuid=nobody --regid=$(id -g nobody) --clear-groups"
if setpriv $nobody test -x "$PWD"; then exec setpriv $nobody "$@"; fi
# The working directory lies in a closed folder such as /root, so the server needs leave to pass through that.
exec setpriv $nobody --inh-caps=+dac_read_search --ambient-caps=+dac_read_search "$@"

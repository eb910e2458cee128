#!/bin/bash
# Keystone, Glance, Placement, Neutron and Nova with its fake driver. Every server's address reaches one sshd.
# $STATE holds clouds.yaml, with the clouds "test" and "admin", and the SSH keys "key" and "stock-key".
# It needs Debian's python3, postgresql, openssh-server, iproute2, curl and jq.
# shellcheck source=test/services/sandbox/sandbox.sh
. "$(dirname "$0")/sandbox.sh"
export PYTHONPYCACHEPREFIX=$PROGRAMS/bytecode
unset PYTHONDONTWRITEBYTECODE # Unpacked packages have no bytecode, and compiling it at every run is slow.
KEYSTONE=http://127.0.0.1:5000/v3 NOVA=http://127.0.0.1:8774/v2.1 GLANCE=http://127.0.0.1:9292
NEUTRON=http://127.0.0.1:9696 PLACEMENT=http://127.0.0.1:8778 POSTGRES=postgresql://nobody@127.0.0.1

install() {
  unpack keystone glance-api placement-api neutron-server nova-api nova-conductor nova-scheduler rabbitmq-server \
    python3-psycopg2
}

login() {
  TOKEN=$(curl -fsS -o /dev/null -w '%header{x-subject-token}' $KEYSTONE/auth/tokens --json '{"auth": {
    "identity": {"methods": ["password"], "password": {"user": {"name": "'"$1"'", "domain": {"id": "default"}, "password": "secret"}}},
    "scope": {"project": {"name": "'"$1"'", "domain": {"id": "default"}}}}}')
}
api() { curl -sS --fail-with-body -H "X-Auth-Token: $TOKEN" "$@"; }
# create URL KIND OBJECT: prints its id. The object is in jq's syntax, with single quotes for double ones.
create() { api "$1" --json "$(jq -n "{$2: ${3//\'/\"}}")" | jq -er ".$2 | .id // .name"; }
database() {
  python3 -c "import sqlite3; sqlite3.connect('$1.db').execute('pragma journal_mode=wal')"
  echo "connection = sqlite:///$PWD/$1.db?timeout=30"
}

configure() {
  local auth="auth_type = password
auth_url = $KEYSTONE
username = admin
password = secret
project_name = admin
user_domain_id = default
project_domain_id = default"
  local common="[DEFAULT]
transport_url = rabbit://guest:guest@127.0.0.1/
[oslo_concurrency]
lock_path = /run
[keystone_authtoken]
www_authenticate_uri = $KEYSTONE
interface = public
$auth"
  cat >/etc/keystone/keystone.conf <<END
[database]
$(database keystone)
[identity]
password_hash_rounds = 4
END
  mkdir -p /etc/keystone/fernet-keys
  chmod 700 /etc/keystone/fernet-keys
  head -c 32 /dev/urandom | basenc --base64url | tr -d '\n' >/etc/keystone/fernet-keys/0
  cat >/etc/placement/placement.conf <<END
$common
[placement_database]
$(database placement)
sync_on_startup = true
END
  cat >/etc/glance/glance-api.conf <<END
$common
[DEFAULT]
bind_host = 127.0.0.1
workers = 0
[database]
$(database glance)
[paste_deploy]
flavor = keystone
config_file = /usr/share/glance-common/glance-api-paste.ini
[glance_store]
filesystem_store_datadir = $PWD/images
END
  cat >/etc/neutron/neutron.conf <<END
$common
[DEFAULT]
bind_host = 127.0.0.1
api_paste_config = /usr/share/neutron-common/api-paste.ini
api_workers = 0
rpc_workers = 0
rpc_state_report_workers = 0
core_plugin = ml2
dhcp_agent_notification = false
notify_nova_on_port_status_changes = false
notify_nova_on_port_data_changes = false
[database]
$(database neutron)
[ml2]
type_drivers = local
tenant_network_types = local
mechanism_drivers = noop
END
  # Nova fails a server whose port no driver binds.
  mkdir -p python/noop-1.egg-info
  printf '[neutron.ml2.mechanism_drivers]\nnoop = noop:Driver\n' >python/noop-1.egg-info/entry_points.txt
  printf 'Name: noop\nVersion: 1\n' >python/noop-1.egg-info/PKG-INFO
  cat >python/noop.py <<END
from neutron_lib.plugins.ml2 import api
class Driver(api.MechanismDriver):
    connectivity = 'l2'
    def initialize(self): pass
    def bind_port(self, context): context.set_binding(context.segments_to_bind[0]['id'], 'bridge', {}, status='ACTIVE')
END
  # A server whose flavor is named "stubborn-N" fails to be deleted N times.
  cat >compute.py <<END
import collections, itertools
from nova.cmd.compute import main
from nova.virt.fake import FakeDriver
tries, destroy = collections.defaultdict(itertools.count), FakeDriver.destroy
def destroy_reluctantly(self, context, instance, *more, **options):
    if next(tries[instance.uuid]) < int(instance.flavor.name.partition('stubborn-')[2] or 0):
        raise RuntimeError('The hypervisor is busy')
    destroy(self, context, instance, *more, **options)
FakeDriver.destroy = destroy_reluctantly
main()
END
  cat >/etc/nova/nova.conf <<END
$common
[DEFAULT]
my_ip = 127.0.0.1
state_path = $PWD
compute_driver = fake.FakeDriver
enabled_apis = osapi_compute
osapi_compute_listen = 127.0.0.1
osapi_compute_workers = 1
[wsgi]
api_paste_config = /usr/share/nova-common/api-paste.ini
[api_database]
connection = $POSTGRES/api
[database]
connection = $POSTGRES/nova
[conductor]
workers = 1
[scheduler]
workers = 1
[vnc]
enabled = false
[neutron]
$auth
[placement]
$auth
END
}

# Nova's processes write at once, and on SQLite they fail with "database is locked".
nova_schemas() {
  local bin nobody='setpriv --reuid nobody --regid nogroup --clear-groups'
  bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | tail -n 1)
  mkdir /run/db; chown nobody /run/db
  $nobody "$bin/initdb" -A trust -E UTF8 --no-sync /run/db
  $nobody "$bin/pg_ctl" start -D /run/db -l /run/db/log -o '-F -h 127.0.0.1 -k /run/db'
  for name in api nova nova_cell0; do "$bin/createdb" -h 127.0.0.1 -U nobody $name; done
  nova-manage api_db sync
  nova-manage cell_v2 map_cell0
  nova-manage cell_v2 create_cell
  nova-manage db sync
}

other_schemas() {
  glance-manage db sync
  # Neutron's migrations do not run on SQLite, so its tables are made from its models.
  python3 -c "
import sqlalchemy
from neutron.db.migration.models import head
head.get_metadata().create_all(sqlalchemy.create_engine('sqlite:///neutron.db'))"
  keystone-manage db_sync
  keystone-manage bootstrap --bootstrap-password secret --bootstrap-region-id one --bootstrap-public-url $KEYSTONE
}

serve() {
  local node_folder
  node_folder=$(dirname "$(command -v node)")
  # Only Debian's own Python finds these packages.
  PATH=/usr/sbin:/usr/bin:$PATH
  ip address add 10.210.0.1/24 dev lo
  mkdir /run/sshd; mount -t tmpfs none /var/tmp
  for key in key stock-key host-key; do ssh-keygen -q -t ed25519 -N '' -f $key; done
  # The second line is what cloud-init gives root on a stock image.
  cat >authorized_keys <<END
$(cat key.pub)
command="echo 'Please login as the user \"debian\" rather than the user \"root\".';echo;sleep 10;exit 142" $(cat stock-key.pub)
END
  daemon sshd /usr/sbin/sshd -De -f /dev/null -h "$PWD/host-key" -o StrictModes=no -o PasswordAuthentication=no \
    -o PermitUserRC=no -o "AuthorizedKeysFile=$PWD/authorized_keys" -o "SetEnv=HOME=$PWD PATH=$node_folder:/usr/bin:/bin"
  RABBITMQ_NODE_IP_ADDRESS=127.0.0.1 RABBITMQ_LOGS=- RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS='+S 1' \
    daemon rabbitmq /usr/lib/rabbitmq/bin/rabbitmq-server
  configure
  nova_schemas & other_schemas
  wait $!
  daemon keystone keystone-wsgi-public --host 127.0.0.1 --port 5000
  await login admin
  for entry in compute=$NOVA image=$GLANCE network=$NEUTRON placement=$PLACEMENT; do
    id=$(create $KEYSTONE/services service "{name: '${entry%=*}', type: '${entry%=*}'}")
    create $KEYSTONE/endpoints endpoint "{service_id: '$id', interface: 'public', region_id: 'one', url: '${entry#*=}'}"
  done
  project=$(create $KEYSTONE/projects project '{"name": "test", "domain_id": "default"}')
  user=$(create $KEYSTONE/users user '{"name": "test", "domain_id": "default", "password": "secret"}')
  api -X PUT "$KEYSTONE/projects/$project/users/$user/roles/$(api "$KEYSTONE/roles?name=member" | jq -r '.roles[0].id')"
  cat >clouds.yaml <<END
clouds:
  test: {auth: {auth_url: '$KEYSTONE', username: test, password: secret, project_id: '$project'}}
  admin: {auth: {auth_url: '$KEYSTONE', username: admin, password: secret, project_name: admin}}
END
  daemon placement placement-api --host 127.0.0.1 --port 8778
  daemon glance glance-api
  PYTHONPATH=$PWD/python daemon neutron neutron-server --config-file /etc/neutron/neutron.conf
  login admin
  await api $PLACEMENT/resource_providers
  for part in api conductor scheduler; do daemon nova-$part nova-$part; done
  daemon nova-compute python3 compute.py
  for url in $GLANCE/v2/images $NEUTRON/v2.0/networks $NOVA/flavors; do await api "$url"; done
  await has_compute_node
  nova-manage cell_v2 discover_hosts
  login test
  network=$(create $NEUTRON/v2.0/networks network '{"name": "private"}')
  create $NEUTRON/v2.0/subnets subnet "{network_id: '$network', cidr: '10.210.0.0/24', ip_version: 4}"
  create $NOVA/os-keypairs keypair "{name: 'key', public_key: '$(cat key.pub)'}"
}

has_compute_node() { api $PLACEMENT/resource_providers | jq -e '.resource_providers[0].generation > 0'; }

main "$@"

// What the tests do to the cloud of test/services/sandbox/openstack.sh, by other code than Sonde's.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import axios from 'axios';
import { parse } from 'yaml';

export const FOLDER = process.env.OPENSTACK_FOLDER;
export const CLOUDS_FILE = join(FOLDER, 'clouds.yaml');
export const AUTH = parse(readFileSync(CLOUDS_FILE, 'utf8')).clouds.test.auth;
export const KEYSTONE = AUTH.auth_url;
export const NOVA = 'http://127.0.0.1:8774/v2.1';
const GLANCE = 'http://127.0.0.1:9292/v2';

/** An `openstack` host of a study file, without its size. */
export const HOST = {
  ...{ kind: 'openstack', cloud: 'test', image: 'linux', network: 'private' },
  ...{ key_name: 'key', key_file: join(FOLDER, 'key') },
};

/** An HTTP client that is logged in as the user "test" or "admin", to the project of the same name. */
export async function logIn(name) {
  const domain = { id: 'default' };
  const identity = { methods: ['password'], password: { user: { name, domain, password: AUTH.password } } };
  const auth = { identity, scope: { project: { name, domain } } };
  const { headers, data } = await axios.post(`${KEYSTONE}/auth/tokens`, { auth }, { proxy: false });
  const http = axios.create({ headers: { 'X-Auth-Token': headers['x-subject-token'] }, proxy: false });
  return {
    http,
    userId: data.token.user.id,
    /** Nova goes on listing a server for a moment after it has deleted it. */
    servers: async () =>
      (await http.get(`${NOVA}/servers/detail`)).data.servers.filter(({ status }) => status !== 'DELETED'),
    addFlavor: (id, vcpus, ram, disk) => http.post(`${NOVA}/flavors`, { flavor: { id, name: id, vcpus, ram, disk } }),
    async addImage(image, fields = {}) {
      const settings = { name: image, visibility: 'public', disk_format: 'raw', container_format: 'bare', ...fields };
      const { id } = (await http.post(`${GLANCE}/images`, settings)).data;
      await http.put(`${GLANCE}/images/${id}/file`, 'nothing', {
        headers: { 'Content-Type': 'application/octet-stream' },
      });
      return id;
    },
    setQuota: (instances) => http.put(`${NOVA}/os-quota-sets/${AUTH.project_id}`, { quota_set: { instances } }),
  };
}

import type { Kysely } from 'kysely';
import type { Tables } from './database';
import type { Store } from './store';

export function ledgerIn(database: Kysely<Tables>): Store['ledger'] {
  return {
    async put({ deploymentId, resource, studyId, undo }) {
      const json = JSON.stringify(undo);
      await database
        .insertInto('ledger')
        .values({ deployment_id: deploymentId, resource, study_id: studyId, json })
        .onConflict((conflict) => conflict.columns(['deployment_id', 'resource']).doUpdateSet({ json }))
        .execute();
    },
    async list({ deploymentId, studyId } = {}) {
      let query = database.selectFrom('ledger').selectAll().orderBy('position');
      if (deploymentId !== undefined) query = query.where('deployment_id', '=', deploymentId);
      if (studyId !== undefined) query = query.where('study_id', '=', studyId);
      return (await query.execute()).map((row) => ({
        deploymentId: row.deployment_id,
        resource: row.resource,
        studyId: row.study_id,
        undo: JSON.parse(row.json),
      }));
    },
    async remove(deploymentId, resource) {
      await database
        .deleteFrom('ledger')
        .where('deployment_id', '=', deploymentId)
        .where('resource', '=', resource)
        .execute();
    },
    async transfer(fromDeploymentId, toDeploymentId) {
      await database
        .updateTable('ledger')
        .set({ deployment_id: toDeploymentId })
        .where('deployment_id', '=', fromDeploymentId)
        .execute();
    },
  };
}

export function leasesIn(database: Kysely<Tables>): Store['leases'] {
  const heldBy = async (holder: string): Promise<string[]> => {
    const rows = await database.selectFrom('leases').select('resource').where('holder', '=', holder).execute();
    return rows.map(({ resource }) => resource).sort();
  };
  return {
    heldBy,
    async acquire(resource, holder) {
      await database
        .insertInto('leases')
        .values({ resource, holder })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      return (await heldBy(holder)).includes(resource);
    },
    async release(holder) {
      await database.deleteFrom('leases').where('holder', '=', holder).execute();
    },
  };
}

import { type RawBuilder, sql } from 'kysely';
import type { Engine } from './engine';

export type Migration = (engine: Engine) => readonly RawBuilder<unknown>[];

/** Entry n takes the schema from version n to n + 1. Add to the end; never change one that was released. */
export const MIGRATIONS: readonly Migration[] = [
  ({ blobType, serialKeyType }) => [
    sql`create table runs (
      id text primary key, kind text not null, name text not null, execution_id text not null,
      started_at_ms double precision not null, state text not null)`,
    sql`create table samples (
      study_id text not null, number integer not null, json text not null,
      primary key (study_id, number))`,
    sql`create table documents (
      owner text not null, key text not null, json text not null,
      primary key (owner, key))`,
    sql`create table files (
      owner text not null, key text not null, content ${blobType} not null,
      primary key (owner, key))`,
    sql`create table logs (
      study_id text not null, deployment_id text not null, step text not null, attempt integer not null,
      started_at_ms double precision not null, text ${blobType} not null,
      primary key (deployment_id, step, attempt))`,
    sql`create index logs_of_study on logs (study_id)`,
    sql`create table traces (
      study_id text not null, deployment_id text not null, replica text not null, repeat integer not null,
      json text not null, readings ${blobType} not null,
      primary key (deployment_id, replica, repeat))`,
    sql`create index traces_of_study on traces (study_id)`,
    sql`create table ledger (
      position ${serialKeyType}, deployment_id text not null, resource text not null, study_id text not null,
      json text not null,
      unique (deployment_id, resource))`,
    sql`create table leases (resource text primary key, holder text not null)`,
  ],
];

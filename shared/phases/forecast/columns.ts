import { extent } from '../../numerics/statistics';
import type { Journal } from '../journal';
import type { TrainedColumn } from '../model';
import { present, type Readings } from '../readings/readings';
import { trainForecaster } from './forecaster';

/** Shared among the columns, so that training takes as long for dozens as for a few. */
const MOST_LESSONS = 60_000;

/** The range and the forecaster of each column that has readings. */
export function trainColumns(readings: Readings, seed: number, journal: Journal): TrainedColumn[] {
  const columns = readings.columns.filter(({ values }) => values.some(Number.isFinite));
  return journal.run<TrainedColumn[]>({
    name: 'forecasters',
    stage: 'forecast',
    steps: columns.length,
    start: () => [],
    step: (trained, index) => {
      const { name, resource, values } = columns[index];
      const [low, high] = extent(present(values));
      const forecaster = trainForecaster(values, readings.traces, MOST_LESSONS / columns.length, seed);
      return [...trained, { name, ...(resource && { resource }), low, high, ...(forecaster && { forecaster }) }];
    },
  });
}

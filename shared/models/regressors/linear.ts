import { fitLine, type Line, lineAt } from '../../numerics/least-squares';
import { featuresOf } from '../../space/encoding';
import type { Regressor } from '../regressor';
import { aNumber, listOf, objectWith } from '../shape';

export const linear: Regressor<Line> = {
  fit: ({ columns, rows, targets }) =>
    fitLine(
      rows.map((row) => featuresOf(columns, row)),
      targets,
    ).line,
  load: (line, columns) => ({ means: (rows) => rows.map((row) => lineAt(line, featuresOf(columns, row))) }),
  shape: objectWith({ intercept: aNumber, slopes: listOf(aNumber) }),
};

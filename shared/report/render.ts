import { summarisePhases } from '../phases/summary';
import type { ReportInput } from './input';
import { summarise } from './text/summary';

/** The text of `report.html`. */
export function renderReport({ study, phases }: ReportInput): string {
  const text = [study && summarise(study.result), phases && summarisePhases(phases.result)]
    .filter(Boolean)
    .join('\n\n');
  return `<!doctype html><meta charset="utf-8"><title>Sonde report</title><pre>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</pre>\n`;
}

// One round of sampling, as a program for speed.ts to time. Its argument is the number of values of each dimension.
import { explore } from '../../shared/sampling/explore';
import { madeUpStudy } from './made-up-surface';

const { problem, samples } = madeUpStudy(Number(process.argv[2]), 300);
console.log(explore(problem, samples, undefined, problem.budget.deployments - samples.length).choices.length);

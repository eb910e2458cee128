import fs from 'node:fs';
import path from 'node:path';
import { createProgram } from '../dist/cli/program';
import { parseStudyText } from '../shared/study/file/parse';

const ROOT = path.join(__dirname, '..');
const pages = ['README.md', ...fs.readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
);
const textOf = (page) => fs.readFileSync(path.join(ROOT, page), 'utf8');
const blocksOf = (page, language) =>
  [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))].map(([, block]) => block);

test('every whole study in the manual is valid', () => {
  const studies = pages.flatMap((page) =>
    blocksOf(page, 'yaml')
      .filter((block) => /^budget:/m.test(block))
      .map((block) => [block, page]),
  );
  expect(studies.length).toBeGreaterThan(5);
  for (const [block, page] of studies) parseStudyText(block, page);
});

test('every sonde command in the manual exists, with the flags that it is given', () => {
  const { commands } = createProgram();
  const lines = pages
    .flatMap((page) => blocksOf(page, 'sh'))
    .flatMap((block) => [...block.matchAll(/^(?:npx )?sonde (\w+)([^#|\n]*)/gm)]);
  const unknown = lines.filter(([, name, rest]) => {
    const help = commands.find((command) => command.name() === name)?.helpInformation();
    return !help || [...rest.matchAll(/ (--[\w-]+)/g)].some(([, flag]) => !help.includes(flag));
  });
  expect(lines.length).toBeGreaterThan(15);
  expect(unknown.map(([line]) => line)).toEqual([]);
});

test('every link in the manual leads somewhere', () => {
  const anchorsOf = (page) =>
    [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? path.join(path.dirname(page), file) : page;
        return !fs.existsSync(path.join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

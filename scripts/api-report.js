// Checks the committed report of each public entry, and that every export has TSDoc. `--update` rewrites the reports.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const configObjectFullPath = resolve('api-extractor.json');
const base = ExtractorConfig.loadFile(configObjectFullPath);

function checkEntry(projectFolder, name, types) {
  if (!existsSync(resolve(projectFolder, types))) {
    console.error(`${projectFolder}: ${types} is missing. Run \`npm run build\` first.`);
    return false;
  }
  mkdirSync(resolve(projectFolder, 'api'), { recursive: true });
  const config = ExtractorConfig.prepare({
    configObjectFullPath,
    packageJsonFullPath: resolve(projectFolder, 'package.json'),
    configObject: {
      ...base,
      projectFolder,
      mainEntryPointFilePath: resolve(projectFolder, types),
      apiReport: { ...base.apiReport, reportFileName: name },
    },
  });
  const { succeeded } = Extractor.invoke(config, { localBuild: process.argv.includes('--update') });
  const report = readFileSync(resolve(projectFolder, 'temp', `${name}.api.md`), 'utf8');
  const undocumented = [...report.matchAll(/^\/\/ @public \(undocumented\)\n(.*)/gm)].map(
    ([, declaration]) => declaration,
  );
  for (const declaration of undocumented) console.error(`${projectFolder}: no TSDoc on: ${declaration}`);
  if (!succeeded) console.error(`${projectFolder}: if the change is meant, run \`npm run api:update\`.`);
  return succeeded && undocumented.length === 0;
}

for (const workspace of readJson('package.json').workspaces) {
  for (const [entry, { types }] of Object.entries(readJson(`${workspace}/package.json`).exports)) {
    const name = entry === '.' ? 'index' : basename(entry);
    if (types && !checkEntry(resolve(workspace), name, types)) process.exitCode = 1;
  }
}

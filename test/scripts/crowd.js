import { standardTools } from '@genkan/extension-kit';
import { definePageScript, pageScriptTools } from '@genkan/extension-kit/scripts';

function crowd(name, length, path, options) {
  const run = ({ offerTool }) => offerTool({ name: 'here', description: 'Answers.', run: () => location.href });
  const matches = [`http://127.0.0.1${path}`];
  return Array.from({ length }, (_, n) => definePageScript({ name: name + n, matches, run, ...options }));
}

export const tools = [
  ...standardTools,
  ...pageScriptTools([
    ...crowd('main', 13, '/', { world: 'MAIN', grants: { values: 'write' } }),
    ...crowd('plain', 13, '/', {}),
    ...crowd('private', 9, '/*', { grants: { values: 'read' } }),
    ...crowd('surplus', 2, '/next', { grants: { values: 'read' } }),
    ...crowd('framed', 1, '/framed*', { allFrames: true }),
  ]),
];

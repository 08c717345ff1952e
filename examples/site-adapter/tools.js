import { standardTools } from '@genkan/extension-kit';
import { definePageScript, pageScriptTools } from '@genkan/extension-kit/scripts';

const matches = ['http://127.0.0.1/*'];

// The board draws on a canvas, so a snapshot shows nothing. In MAIN a script reaches the app's own JavaScript.
const board = definePageScript({
  name: 'board',
  world: 'MAIN',
  matches,
  run({ offerTool }) {
    if (!window.board?.cards) return;
    offerTool({ name: 'cards', description: 'List the cards and their columns.', run: () => window.board.cards });
    offerTool({
      name: 'move',
      description: 'Move a card to a column.',
      inputSchema: {
        type: 'object',
        properties: { id: { type: 'integer' }, column: { enum: window.board.columns } },
        required: ['id', 'column'],
      },
      run({ id, column }) {
        if (!window.board.columns.includes(column)) throw new Error(`There is no column ${column}.`);
        return window.board.move(id, column);
      },
    });
  },
});

// What the page must not read belongs in the default world, USER_SCRIPT.
const notes = definePageScript({
  name: 'notes',
  matches,
  grants: { values: 'write' },
  run({ offerTool, values }) {
    offerTool({
      name: 'note',
      description: 'Read the private note on a card or, with text, replace it.',
      inputSchema: {
        type: 'object',
        properties: { id: { type: 'integer' }, text: { type: 'string' } },
        required: ['id'],
      },
      async run({ id, text }) {
        const key = `${location.origin} ${id}`;
        if (text !== undefined) await values.set(key, text);
        return values.get(key) ?? null;
      },
    });
  },
});

export const tools = [...standardTools, ...pageScriptTools([board, notes])];
